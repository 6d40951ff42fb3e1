"""How much the server takes on."""

from dataclasses import dataclass

FIELD_BYTES = 16 * 2**20
"""Of a form's field that is not a file."""
SILENCE, SLOWEST = 20, 20_000
"""An upload may pause for so many seconds, and must average so many bytes a second."""


@dataclass(frozen=True)
class Limits:
    megabytes: int = 500
    """Of one request's body, and of a table once unpacked. All open requests may hold twice it."""
    megapixels: int = 120
    """Of one picture."""
    posts: int = 10_000
    """In one request."""
    queue: int = 64
    """Requests that are being uploaded, waiting or being scored."""

    @property
    def bytes(self) -> int:
        return self.megabytes * 10**6
