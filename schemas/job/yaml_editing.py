"""Changes keys in YAML text and keeps its comments. All that reaches into ruamel's round-trip classes is here."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.mergevalue import MergeValue
from ruamel.yaml.resolver import VersionedResolver


class _Verbatim(VersionedResolver):
    """Leaves every scalar as text, so that `007`, `No` and `null` are written as they were read."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {"<": [("tag:yaml.org,2002:merge", re.compile("<<$"))]}


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _Verbatim, True, 10**6
    return yaml


def load(text: str) -> CommentedMap:
    keys: CommentedMap = _yaml().load(text)
    return keys


def dump(keys: CommentedMap, inner: CommentedMap, dash: int) -> str:
    """The text, indented as the `inner` mapping was, and with `dash` spaces before the items of a list."""
    yaml, text = _yaml(), io.StringIO()
    yaml.indent(mapping=2 if inner.fa.flow_style() else inner.lc.col, sequence=dash + 2, offset=dash)
    yaml.dump(keys, text)
    return text.getvalue()


def place_of(keys: CommentedMap, key: str) -> tuple[int, int] | None:
    """The line and the column of a key that begins a line of its own."""
    return keys.lc.key(key) if not keys.fa.flow_style() and key in keys.lc.data else None


def put(parent: CommentedMap, name: str, key: str, value: str, shorthand: str) -> None:
    """Sets `parent[name][key]`, and no other mapping's. A scalar there stands for the key `shorthand`."""
    parent[name] = keys = _unshared(parent[name], shorthand)
    own = [own for own, _ in keys.non_merged_items()]
    if key in own or keys.fa.flow_style() or keys.merge:
        keys[key] = value
    else:
        # The comments above the next mapping hang on this one's last key, and must stay below the new one.
        bare = [place for place, k in enumerate(own, 1) if k not in keys.ca.items and isinstance(keys[k], str)]
        keys.insert(max(bare, default=0), key, value)
    # A comment that a longer line pushes along would be left with one space before it.
    for comment in [*parent.ca.items.get(name, [])[2:3], *(keys.ca.comment or [])[:1]]:
        if comment and comment.value.startswith("#") and keys.fa.flow_style():
            comment.value = " " + comment.value


def _unshared(value: Any, shorthand: str) -> CommentedMap:
    """The value as keys that no alias refers to."""
    if isinstance(value, CommentedMap) and not value.anchor.value:
        return value
    own = CommentedMap()
    if isinstance(value, CommentedMap):
        shared = MergeValue()
        shared.append(value)
        shared.merge_pos = 0
        own.add_yaml_merge(shared)
    else:
        own[shorthand] = value
    if not isinstance(value, CommentedMap) or value.fa.flow_style():
        own.fa.set_flow_style()
    return own
