"""Models that the command line names as `my_file:MyHead`. No record or saved model can name one."""

import inspect
import pkgutil
import sys
from modulefinder import ModuleFinder
from pathlib import Path

from affect_cues import InputError
from cogsent_models import Head, register_model


def registered(given: str) -> str:
    """The model's name in the registry. Its file may be given with a folder, and with `.py`."""
    file, _, head = given.rpartition(":")
    if not file:
        return given
    sys.path.insert(0, str(Path(file).parent.resolve()))  # worker processes inherit it
    register(name := f"{Path(file).name.removesuffix('.py')}:{head}")
    return name


def register(name: str) -> None:
    """Import and register `module:Class`. Any other name is left alone."""
    if ":" not in name:
        return
    try:
        head = pkgutil.resolve_name(name)
    except Exception as error:  # a user's file may raise anything
        raise InputError(f"Cannot import {name}. {type(error).__name__}: {error}") from error
    if not (isinstance(head, type) and issubclass(head, Head)):
        raise InputError(f"{name} is not a subclass of cogsent_models.Head.")
    register_model(name)(head)


def sources_beside(head: type[Head]) -> list[str]:
    """The bytes of the class's file, and of all that it imports from the same folder."""
    file = inspect.getfile(head)
    finder = ModuleFinder([str(Path(file).parents[head.__module__.count(".")])])
    finder.run_script(file)
    files = sorted(filter(None, (vars(own)["__file__"] for own in finder.modules.values())))
    return [Path(own).read_bytes().hex() for own in files]
