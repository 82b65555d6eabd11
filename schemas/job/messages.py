"""Puts Pydantic's findings about a job into words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from nearkin.schemas.job.inputs import without_secrets
from nearkin.schemas.job.yaml_file import Place
from nearkin.schemas.wording import listed, nearest, quoted

_MAX_FAULTS = 30
_SHOULD = {
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "int_from_float": "a whole number",
    "float_parsing": "a number",
    "float_type": "a number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "string_type": "text",
    "string_pattern_mismatch": "a column's name",
    "list_type": "a list, such as [a, b]",
    "tuple_type": "a list, such as [a, b]",
    "dict_type": "keys and values, such as {a: b}",
    "model_type": "keys and values, such as {a: b}",
    "model_attributes_type": "keys and values, such as {a: b}",
}
_OTHER_WORDS = {"number": "numeric", "category": "categorical", "string": "text", "embedding": "vector", "file": "path"}


def describe(
    error: ValidationError, model: type[BaseModel], keys: Any, name: str, lines: dict[Place, int]
) -> list[str]:
    """One fault for each key. Where a key may take several forms, Pydantic has an error for each."""
    by_place = defaultdict(list)
    for found in error.errors(include_url=False):
        place, models = _follow(found["loc"], found["type"] == "missing", model, keys)
        by_place[place].append((found, models))
    faults = []
    for place, errors in by_place.items():
        # An error inside a value says more than that the value has none of the other forms.
        deeper = any(other[: len(place)] == place != other for other in by_place) if len(by_place) < 500 else False
        if deeper and all(found["type"].endswith("_type") for found, _ in errors):
            continue
        line = next((lines[place[:end]] for end in range(len(place), 0, -1) if place[:end] in lines), None)
        where = f"{name}, line {line}" if line else name
        faults.append((line or 0, f"{where}: {without_secrets(_words(place, errors))}"))
    texts = [text for _, text in sorted(faults, key=lambda fault: fault[0])]
    more = [f"{name} has {len(texts) - _MAX_FAULTS:,} more faults."] if len(texts) > _MAX_FAULTS else []
    return texts[:_MAX_FAULTS] + more


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)


def _follow(location: Place, missing: bool, model: type[BaseModel], node: Any) -> tuple[Place, list[type[BaseModel]]]:
    """The keys of a location, without Pydantic's names for a union's members, and the models that hold the last."""
    place: list[str | int] = []
    holders = models = [model]
    named = False
    for step, part in enumerate(location, 1):
        tagged = [m for m in models if "type" in m.model_fields and part in get_args(m.model_fields["type"].annotation)]
        if len(models) > 1 and named and tagged:
            models = tagged
        elif (
            (isinstance(node, dict) and part in node)
            or (isinstance(node, list | tuple) and isinstance(part, int))
            or (missing and step == len(location))
        ):
            place.append(part)
            holders, named = models, len(models) > 1
            if len(models) == 1:
                field = models[0].model_fields.get(str(part))
                models = list(_models(field.annotation)) if field else []
            try:
                node = node[part]
            except (LookupError, TypeError):
                node = None
    return tuple(place), holders


def _words(place: Place, errors: list[tuple[Any, list[type[BaseModel]]]]) -> str:
    found, models = errors[0]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".") or "the job"
    context = found.get("ctx", {})
    if found["type"] in ("extra_forbidden", "invalid_key"):
        known = [f.alias or name for model in models for name, f in model.model_fields.items() if name != "data"]
        remedy = _suggest(str(place[-1]), known) or f"The keys here are {listed(known, 30, quote=False)}."
        return f"{key} is not a known key. {remedy}"
    if found["type"] == "missing":
        return f"{key} is missing. Add it."
    if found["type"] == "union_tag_not_found" or context.get("tag") == "None":
        return f"{key} has no type. Add one, such as `type: numeric` or `type: categorical`."
    if found["type"] == "union_tag_invalid":
        known = context["expected_tags"].replace("'", "")
        remedy = _suggest(context["tag"], known.split(", ")) or f"The types are {known}."
        return f"{key} has the unknown type {quoted(context['tag'])}. {remedy}"
    if found["type"] == "value_error":
        return f"{key}: {context['error']}." if place else f"{context['error']}."
    if found["type"] in ("too_short", "too_long"):
        bound = (
            f"at least {context['min_length']:,}" if "min_length" in context else f"at most {context['max_length']:,}"
        )
        return f"{key} has {len(found['input']):,} entries, and should have {bound}."
    value = found["input"]
    shown = "empty" if value is None else "a list" if isinstance(value, list) else "a set of keys"
    if isinstance(value, str | int | float):
        shown = quoted(without_secrets(str(value)))
    wishes = dict.fromkeys(_wish(error) for error, _ in errors)
    remedy = (
        _suggest(value, context["expected"].split("'")[1::2]) if "expected" in context and type(value) is str else ""
    )
    return f"{key} is {shown}, and should be {', or '.join(wishes)}. {remedy}".strip()


def _wish(found: Any) -> str:
    wish = _SHOULD.get(found["type"]) or found["msg"].partition(" should ")[2].removeprefix("be ") or found["msg"]
    return str(wish).replace("greater than or equal to", "at least").replace("less than or equal to", "at most")


def _suggest(name: str, known: list[str]) -> str:
    return nearest(_OTHER_WORDS.get(name, name), known)
