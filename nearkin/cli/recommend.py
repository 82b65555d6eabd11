import sys
import warnings
from collections import Counter
from pathlib import Path

from nearkin.cli.output import Format, print_list
from nearkin.display.cells import text
from nearkin.schemas.errors import JobError
from nearkin.schemas.wording import quoted


def recommend(
    result: Path, /, *items: str, k: int | None = None, where: str | None = None, format: Format = "table"
) -> None:
    """Recommend items for a basket or a new user, from a ratings result.

    Parameters
    ----------
    result
        The result of a ratings job.
    items
        Each item's id or label, as ITEM or ITEM=RATING. End it with = if it has that sign itself.
    k
        How many items to list. Default: as the job.
    where
        An SQL condition on the columns of the table items. Only items that meet it are listed.
    format
        A table to read, or JSON or CSV.
    """
    from nearkin.result import Result

    basket = _basket(items)
    with Result(result) as opened, warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UserWarning)
        found = opened.recommend(basket, k=k, where=where)
    for note in notes:
        print(text(note.message), file=sys.stderr)
    print_list(found, format)


def _basket(words: tuple[str, ...]) -> dict[str, str | None] | list[str]:
    if not words:
        raise JobError("Name the items, each with its rating if it has one, such as 260=5 1196=4.")
    if not any("=" in word for word in words):
        return list(words)
    pairs = [word.rsplit("=", 1) if "=" in word else [word, ""] for word in words]
    [(item, count)] = Counter(item for item, _ in pairs).most_common(1)
    if count > 1:
        raise JobError(f"{quoted(item)} is given {count} times. Give it once.")
    return {item: rating or None for item, rating in pairs}
