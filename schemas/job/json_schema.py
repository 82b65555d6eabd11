"""The job file's JSON Schema, for editors."""

from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from nearkin.schemas.job import Job


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def job_schema() -> dict[str, Any]:
    """Pydantic's schema of a job, with the two shorthands: a table as its path, and an attribute as its type."""
    schema = TypeAdapter(Job).json_schema(schema_generator=_Untitled)
    for name, model in schema["$defs"].items():
        keys = model.get("properties", {})
        if "attributes" in keys:
            spelled_out = keys["attributes"]["additionalProperties"]
            types = list(spelled_out.pop("discriminator")["mapping"])
            keys["attributes"]["additionalProperties"] = {"anyOf": [{"enum": types}, *spelled_out["oneOf"]]}
        if "path" in keys:
            keys["delimiter"]["anyOf"].insert(0, {"const": "tab"})
            schema["$defs"][name] = {"anyOf": [{"type": "string"}, model | {"required": ["path"]}]}
    return {"$schema": _Untitled.schema_dialect, "title": "A nearkin job", **schema}
