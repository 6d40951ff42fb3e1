"""Classes by name: ours, and those of other installed packages."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Generic, TypeVar

from affect_cues import InputError

Class = TypeVar("Class", bound=type)


class Registry(Generic[Class]):
    """An entry point in `cogsent.<kind>s` has a class's name, and names the module that adds it."""

    def __init__(self, kind: str) -> None:
        self.kind, self.group = kind, f"cogsent.{kind}s"
        self.classes: dict[str, Class] = {}

    def register(self, name: str) -> Callable[[Class], Class]:
        def add(new: Class) -> Class:
            taken = self.classes.get(name, new)
            # A notebook's cell that runs again defines its class again.
            if (taken.__module__, taken.__qualname__) != (new.__module__, new.__qualname__):
                raise ValueError(
                    f"{taken.__module__} has registered {name!r}. Choose another name."
                )
            self.classes[name] = new
            return new

        return add

    def names(self) -> list[str]:
        return sorted({*self.classes, *entry_points(group=self.group).names})

    def __getitem__(self, name: str) -> Class:
        """Of other packages, only one that offers `name` is imported."""
        if name not in self.classes:
            for point in entry_points(group=self.group, name=name):
                try:
                    point.load()
                except ImportError as error:
                    message = f"The {self.kind} {name!r} cannot be imported: {error}."
                    raise InputError(message) from error
        if name not in self.classes:
            raise InputError(
                f"No {self.kind} is registered as {name!r}. Install the package that has it, "
                f"register your class under that name, or choose one of {', '.join(self.names())}."
            )
        return self.classes[name]
