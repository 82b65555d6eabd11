"""Finds the columns that identify a row, and those that name it."""

import re

from nearkin.tasks.propose.profile import Column

PRODUCT_CODE = r"(.* )?(sku|isbn|issn|ean|upc|gtin|asin|mpn|doi|barcode|(model|part|serial) ?(no|nr|number))( ?\d+)?"
ID_NAME = rf"(.* )?(id|uuid|guid|key|code|ref|no|nr|handle|slug)|id .*|(user|item|movie|product)id|{PRODUCT_CODE}"
COUNTER_NAME = r"column \d+|unnamed \d+|index|idx|row|row ?(number|num|no)|"
_PERSON = r"(first|given|fore|middle|last|family|sur) ?name|[fl]name"
_NAMES = (rf"(full |product |item )?(name|title)|{_PERSON}", r".* (name|title)|headline|label|model")
LONG_TEXT = 15
"""From this many words on average, a column holds descriptions."""


def guess_id(columns: list[Column]) -> str | None:
    keys = [column for column in columns if column.is_key]
    found = [c for c in keys if c.named("id")] + [c for c in keys if c.named(ID_NAME) and not c.named(".*(zip|post).*")]
    first = columns[0]
    is_word = first.is_text and not first.written and first.length < LONG_TEXT and first.share(r"^[\[({]") < 0.5
    if first.is_key and (is_word or first.named(rf"{COUNTER_NAME}|(.* )?number")):
        found.append(first)
    return found[0].name if found else None


def name_columns(columns: list[Column], id: str | None, label: str | None) -> list[Column]:
    """A name or title, or the parts of one. The best label comes first."""
    texts = [c for c in columns if c.is_text and not c.written and c.share(r"^\w+://") < 0.5]
    varied = [c for c in texts if c.variety > 0.5 or (c.named(_PERSON) and c.distinct > 1)]
    # A table of recipes with a `recipe_id` may well call their names `recipe`.
    thing = re.escape(" ".join(next((c.words[:-1] for c in columns if c.name == id), [])))
    found = [c for c in varied if c.named(_NAMES[0])]
    found = found or [c for pattern in (rf"{thing}( name| title)?", _NAMES[1]) for c in varied if c.named(pattern)][:1]
    # A name that many rows share, as episodes and branches do, is still their name.
    found = found or [c for c in texts if c.named(_NAMES[0]) and c.distinct > 20][:1]
    found = found or [c for c in texts if c.name == label] or [c for c in varied if c.name == id and _is_wordy(c)]
    return sorted(found, key=lambda column: (column.named(_PERSON) and not column.named("(l|s|fam).*"), -column.filled))


def _is_wordy(id: Column) -> bool:
    """Whether ids are names, such as those of packages, and not codes."""
    letters = sum(sum(map(str.isalpha, text)) for text in id.texts)
    return not id.named(ID_NAME) and letters > 0.75 * sum(map(len, id.texts)) and letters > 4 * len(id.texts)
