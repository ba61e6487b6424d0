"""Bodies for PATCH, made from the settings themselves so that the two cannot drift apart."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model


def change_to(model: type[BaseModel]) -> type[BaseModel]:
    """Every field may be left out. A misspelt one is refused, since ignoring it would leave a switch on."""
    fields: dict[str, Any] = {
        name: Annotated[
            field.annotation, *field.metadata, Field(default_factory=lambda: None, description=field.description)
        ]
        for name, field in model.model_fields.items()
    }
    return create_model(f"{model.__name__}Change", __config__=ConfigDict(extra="forbid"), **fields)


def changes_in(body: BaseModel) -> dict[str, Any]:
    return body.model_dump(mode="json", exclude_unset=True)
