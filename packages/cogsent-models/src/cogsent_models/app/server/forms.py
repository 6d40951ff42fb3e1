"""Fields of the API's forms. The OpenAPI page would send the word "string" in any other."""

from typing import Annotated, Any

from fastapi import File, Form, UploadFile
from pydantic import BeforeValidator, WithJsonSchema

Upload = Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]
Images = Annotated[
    list[Upload],
    BeforeValidator(lambda given: [own for own in given if own != ""]),  # a field left empty
    File(default_factory=list, description="Pictures and clips.", examples=[[]]),
]


def blank(description: str | None = None) -> Any:
    """A field for a text, which starts empty."""
    return Form(description=description, examples=[""])
