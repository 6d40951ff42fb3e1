"""The scripts that a report holds, and the hashes by which a page's policy allows only those."""

import hashlib
from base64 import b64encode
from functools import cache
from pathlib import Path

SHARED = Path(__file__).parents[1] / "views/static/elements.js"
PARTS = ("selection", "charts", "topics", "list", "main")
"""They are joined into one script, so each may use the names of those before it."""


@cache
def scripts() -> tuple[str, str]:
    from plotly.offline import get_plotlyjs

    files = SHARED, *(Path(__file__).parent / "page" / f"{own}.js" for own in PARTS)
    return get_plotlyjs(), "\n".join(own.read_text("utf-8") for own in files)


def hashes() -> str:
    digests = (b64encode(hashlib.sha256(own.encode()).digest()).decode() for own in scripts())
    return " ".join(f"'sha256-{own}'" for own in digests)
