"""The converted encoders in the cache folder, so that each is converted only once."""

import logging
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from affect_cues import cache_folder
from filelock import FileLock

from cogsent_models.encoders.converted import Converted

KEPT = 12
"""Those that were used last. The shipped models have five between them."""

log = logging.getLogger(__name__)


def converted(key: str, name: str, write: Callable[[Path], None]) -> Converted:
    """The one with this key. If it is missing or damaged, `write` makes it in a new folder."""
    try:
        return _kept(_shelf() / key, name, write)
    except OSError as error:
        log.warning(f"The converted {name} is not kept ({error}). COGSENT_CACHE names the folder.")
        return _kept(Path(_until_exit().name, key), name, write)


def conversions() -> list[Path]:
    """The folders, from the one that was used last."""
    return sorted(_shelf().glob("[0-9a-f]" * 32), key=os.path.getmtime, reverse=True)


def _kept(folder: Path, name: str, write: Callable[[Path], None]) -> Converted:
    if not (found := Converted(folder, partial(_kept, folder, name, write))).is_whole():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name("lock")):  # other processes may be starting too
            if not found.is_whole():
                log.warning(f"Converting {name} to run faster. This is done once for each model.")
                shutil.rmtree(draft := folder.with_name("draft"), ignore_errors=True)
                write(draft)
                for old in (folder, *conversions()[KEPT - 1 :]):
                    shutil.rmtree(old, ignore_errors=True)
                draft.rename(folder)
    with suppress(OSError):
        os.utime(folder)
    return found


def _shelf() -> Path:
    return cache_folder() / "encoders"


@cache
def _until_exit() -> TemporaryDirectory[str]:
    return TemporaryDirectory(ignore_cleanup_errors=True)
