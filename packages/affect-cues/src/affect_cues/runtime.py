"""What the machine gives: cores, with one thread for each post, and a folder for the cache."""

import os
from pathlib import Path
from typing import Any

from joblib import cpu_count
from platformdirs import user_cache_path

from .errors import InputError


def thread_count() -> int:
    """All cores, unless OMP_NUM_THREADS sets a number, as joblib does in its workers."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() and int(limit) else cpu_count()


def cache_folder() -> Path:
    """The folder that COGSENT_CACHE names, or else the platform's usual one."""
    return Path(os.environ.get("COGSENT_CACHE") or user_cache_path("cogsent"))


def open_model(path: Path) -> Any:
    """An onnxruntime session of a model that ships in this package or in a dependency."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower class
        raise InputError(f"{path} is missing or damaged. Reinstall affect-cues.") from error
