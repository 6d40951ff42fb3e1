"""Files from the Hugging Face hub, with the cause of any failure in plain words."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from affect_cues import InputError
from huggingface_hub import scan_cache_dir, snapshot_download

COMMITS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2": (
        "4328cf26390c98c5e3c738b4460a05b95f4911f5"
    ),
}
"""Those that the shipped weights were trained on."""


def on_this_machine(name: str, revision: str | None, patterns: Sequence[str]) -> Path | None:
    """The copy in the hub's cache, which may lack files. With no revision, any copy will do."""
    with suppress(OSError, ValueError):
        copy = snapshot_download(
            name, revision=revision, allow_patterns=list(patterns), local_files_only=True
        )
        return Path(copy)
    if revision is None:
        with suppress(Exception):  # there is no cache yet
            copies = [
                own for r in scan_cache_dir().repos if r.repo_id == name for own in r.revisions
            ]
            return max(copies, key=lambda own: own.last_modified).snapshot_path
    return None


def download(name: str, revision: str | None, patterns: Sequence[str], problem: str) -> Path:
    """Fetch the files that this machine lacks. `problem` starts the message if that fails."""
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except Exception as error:  # the hub, its HTTP client and the disk share no class
        cause = str(error.__cause__ or error).partition("\n")[0][:300].rstrip(".")
        if getattr(error, "errno", None) and getattr(error, "filename", None):
            raise InputError(
                f"{name} could not be stored ({cause}). Name a writable folder in HF_HOME."
            ) from error
        raise InputError(f"{problem} The cause: {cause or type(error).__name__}.") from error
