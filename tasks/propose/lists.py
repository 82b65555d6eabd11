"""Recognises cells that hold several values: tags, paths, vectors and points."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from nearkin.schemas.wording import quoted
from nearkin.tasks.ingest import read_values
from nearkin.tasks.ingest.cells import is_list, is_number
from nearkin.tasks.ingest.parsing.lists import printed_lists
from nearkin.tasks.propose.guess import Guess
from nearkin.tasks.propose.profile import Column

_LIST_NAME = (
    r"(.* )?((author|actor|director|writer|artist|creator|genre|tag|keyword|skill|language|ingredient|topic)s?"
    r"|cast|starring|categories|countries|amenities|features|labels|ids|list)( names?)?"
)
_POINT_NAME = r"(.* )?(point|location|position|coord(inate)?s?|geo(m|metry)?|gps|lat ?(lon|lng|long))"


def guess_list(column: Column) -> Guess | None:
    """For a list column, or text that is printed as lists, vectors or points."""
    cells = column.sample.drop_null()
    if _are_points(column, cells):
        return Guess.of(column, "location", "a point in each cell")
    lists = printed_lists(cells) if column.is_text else cells
    printed = column.is_text and column.share(r"^([\w.]*[\[({]|\w+\(\[)") > 0.9
    if (printed or is_list(cells.type)) and _are_vectors(column, cells):
        return Guess.of(column, "vector")
    if printed and column.share(r"\d\.\d*(e[-+]?\d+)?[,\s]*(\.\.\.|…)") > 0.5:
        return Guess.of(column, "vector").unreadable("its lists were cut short when they were printed. Save them whole")
    if not is_list(lists.type) or pa.types.is_nested(lists.type.value_type) or lists.null_count > len(lists) / 2:
        return None
    if pa.types.is_floating(lists.type.value_type):
        return Guess.of(column, "vector").unreadable("its lists of numbers differ in length")
    return Guess.of(column, "tags", "a list in each cell", **{"separator": ","} if column.is_text else {})


def _are_points(column: Column, cells: pa.Array) -> bool:
    # Two numbers in square brackets are more often a vector.
    likely = column.share(r"(?i)^(srid=\d+;)?point\b|^[^\[]{0,40}\d\.\d+\D+\d+\.\d") > 0.9
    possible = column.is_text or (is_list(cells.type) and pa.types.is_floating(cells.type.value_type))
    if not (possible and (likely or (column.named(_POINT_NAME) and not column.written))):
        return False
    points = read_values(cells, "point")
    if points.null_count > len(points) * 0.05:
        return False
    return all(abs(lat) <= 90 and abs(lon) <= 180 for lat, lon in points.drop_null().to_pylist())


def _are_vectors(column: Column, cells: pa.Array) -> bool:
    """Lists of numbers, all of one length. Whole numbers that never repeat within a list may be tags instead."""
    if is_list(cells.type) and not is_number(cells.type.value_type):
        return False
    vectors = read_values(cells, "vector").drop_null()
    lengths = pc.min_max(pc.list_value_length(vectors)).as_py()
    if len(vectors) < len(cells) / 2 or lengths["min"] != lengths["max"] or lengths["min"] in (None, 1):
        return False
    are_sets = all(
        len(set(own)) == len(own) and not any(x % 1 or x < 0 for x in own) for own in vectors[:50].to_pylist()
    )
    return not (are_sets and column.named(_LIST_NAME) and not column.named(".*features"))


def guess_separated(column: Column) -> Guess | None:
    """For text with a separator between its tags, or between the parts of a path."""
    texts = column.texts
    example = quoted(max(texts[:5], key=len))
    listing = column.named(_LIST_NAME)
    for separator in (">", "»", "→", "::", "/"):
        if _are_paths(texts, separator):
            if between := next((mark for mark in "|;," if _are_several_paths(texts, separator, mark)), None):
                return Guess.of(column, "tags", "several paths in a cell", separator=between, path_separator=separator)
            return Guess.of(column, "hierarchy", f"a taxonomy, so it leads: {example}", separator=separator)
    for separator in "|;," + "/" * listing:
        if _are_tags(texts, separator, listing):
            return Guess.of(column, "tags", example, separator=separator)
    return None


def _are_paths(texts: list[str], separator: str) -> bool:
    paths = [[part.strip() for part in text.strip("/").split(separator)] for text in set(texts) if "</" not in text]
    deep = [path for path in paths if len(path) > 1 and all(path) and max(len(part.split()) for part in path) < 12]
    if separator != "/":
        return len(deep) >= len(set(texts)) * 0.4
    # A slash has many uses, so it must also branch as a tree does.
    return len(deep) >= max(len(set(texts)) * 0.8, 3) and len({path[0] for path in deep}) <= len(deep) / 2


def _are_several_paths(texts: list[str], separator: str, between: str) -> bool:
    """A comma may also be part of a name. But then what follows it begins no path, and follows nothing else."""
    cells = [[piece.strip() for piece in re.split(rf"(?<!\\){re.escape(between)}", text)] for text in set(texts)]
    tops = {pieces[0].split(separator)[0].strip() for pieces in cells}
    # For each later piece that is a path: its top, and the end of the piece that the cell begins with.
    later = [
        (piece.split(separator)[0].strip(), first.split(separator)[-1])
        for first, *others in cells
        for piece in others
        if separator in piece
    ]
    followed = Counter(top for top, _ in set(later))
    new_paths = sum(top in tops or followed[top] > 1 for top, _ in later)
    return new_paths > max(len(later) / 2, len(cells) / 100)


def _are_tags(texts: list[str], separator: str, listing: bool) -> bool:
    """`listing` says that the column's name suggests a list."""
    cells = [[tag.strip() for tag in text.split(separator) if tag.strip()] for text in texts]
    tags = [tag for cell in cells for tag in cell]
    several = [cell for cell in cells if len(cell) > 1]
    words = sum(len(tag.split()) for tag in tags) / max(len(tags), 1)
    if not several or words > 4:
        return False
    if separator == "|":
        return len(several) >= 0.05 * len(cells) or listing
    # "Austin, Texas" and "Austen, Jane" always have two parts, and the parts of a sentence don't recur.
    if set(map(len, cells)) == {2} and not (listing and (words >= 1.8 or _swap_places(cells))):
        return False
    alone = {cell[0] for cell in cells if len(cell) == 1}
    also_alone = sum(any(tag in alone for tag in cell[1:]) for cell in several) / len(several)
    recur = len(several) >= 0.3 * len(cells) and len(set(tags)) <= 0.7 * len(tags)
    return listing or recur or (also_alone >= 0.15 and len(several) >= 0.03 * len(cells))


def _swap_places(pairs: list[list[str]]) -> bool:
    """Whether many values stand first in one cell and second in another, as the members of a set do."""
    firsts, seconds = (set(values) for values in zip(*pairs, strict=True))
    return len(firsts & seconds) >= 0.25 * min(len(firsts), len(seconds))
