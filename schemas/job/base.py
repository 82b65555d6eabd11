"""What every part of a job file has in common."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """A part of a job. An unknown key is an error, and each field's docstring goes into the JSON Schema."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )
