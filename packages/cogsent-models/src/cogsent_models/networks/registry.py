"""The models by name, and their settings."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from affect_cues import InputError
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from cogsent_models.networks.head import Head
from cogsent_models.recipes import Recipe, find_recipe
from cogsent_models.registry import Registry

MODELS = Registry[type[Head]]("model")


def register_model(name: str) -> Callable[[Any], Any]:
    """A decorator that makes a subclass of `Head` trainable and loadable under `name`."""
    return MODELS.register(name)


def model_names() -> list[str]:
    """Every name that `train` takes as its `model`."""
    return MODELS.names()


def model_class(name: str) -> type[Head]:
    """The class registered as `name`. Of other packages, only one that offers it is imported."""
    return MODELS[name]


def model_settings(
    model: str, recipe: str | Recipe = "default", settings: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """All the settings that `train` would give the model, as JSON has them."""
    return to_jsonable_python(checked_settings(model, settings or {}, find_recipe(recipe).settings))


def checked_settings(name: str, given: Mapping[str, Any], usual: Mapping[str, Any] = {}) -> Any:
    """A model's checked settings: those `given`, else the `usual` ones, else its defaults."""
    kind = model_class(name).settings_class
    known = [field.name for field in fields(kind)]
    for key in given:
        if key not in known:
            raise InputError(
                f"The model {name} has no setting {key!r}. It has {', '.join(known) or 'none'}."
            )
    try:
        return TypeAdapter(kind).validate_python(
            {key: value for key, value in {**usual, **given}.items() if key in known}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        why = ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
        why = why.removeprefix("Value error, ")
        raise InputError(f"The settings of {name} do not fit: {why}.") from error
