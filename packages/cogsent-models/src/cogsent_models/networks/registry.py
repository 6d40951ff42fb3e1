"""The models by name: ours, and those of other installed packages."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from importlib.metadata import entry_points
from typing import Any, TypeVar

from affect_cues import InputError
from pydantic import TypeAdapter, ValidationError

from cogsent_models.networks.head import Head

GROUP = "cogsent.models"
"""The group of entry points. Each has a model's name, and names the module that registers it."""

HeadClass = TypeVar("HeadClass", bound=type[Head])

_heads: dict[str, type[Head]] = {}


def register_model(name: str) -> Callable[[HeadClass], HeadClass]:
    """A decorator that makes a subclass of `Head` trainable and loadable under `name`."""

    def register(head: HeadClass) -> HeadClass:
        taken = _heads.get(name, head)
        # A notebook's cell that runs again defines its class again.
        if (taken.__module__, taken.__qualname__) != (head.__module__, head.__qualname__):
            raise ValueError(f"{taken.__module__} has registered {name!r}. Choose another name.")
        _heads[name] = head
        return head

    return register


def model_names() -> list[str]:
    """Every name that `train` takes as its `model`."""
    return sorted({*_heads, *entry_points(group=GROUP).names})


def model_class(name: str) -> type[Head]:
    """The class registered as `name`. Of other packages, only one that offers it is imported."""
    if name not in _heads:
        for point in entry_points(group=GROUP, name=name):
            try:
                point.load()
            except ImportError as error:
                raise InputError(f"The model {name!r} cannot be imported: {error}.") from error
    if name not in _heads:
        raise InputError(
            f"No model is registered as {name!r}. Install the package that has it, or choose one "
            f"of {', '.join(model_names())}."
        )
    return _heads[name]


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
