"""From the cells of a table's picture columns to what `read_picture` reads."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .options import ReadOptions, listed
from .picture_cells import Unread, as_cell, pictures_in, stored_picture
from .picture_paths import PicturePaths, is_file, is_web_address

if TYPE_CHECKING:
    from ..web.downloads import Downloads


class PictureSources:
    """Paths start at `folder`. Web addresses stay as they are, until `download` has run."""

    def __init__(self, folder: Path, options: ReadOptions) -> None:
        self.paths, self.options = PicturePaths(folder), options
        self.downloads: Downloads | None = None

    def each(self, cells: Iterable[Any]) -> list[Any]:
        """The pictures in one post's cells."""
        stored = [stored_picture(cell) for cell in cells]
        if not self.options.find_pictures:
            return pictures_in(stored, exists=lambda name: True)
        found = pictures_in(stored, lambda name: is_file(self.paths.resolve(name) or ""))
        found = [self.paths.resolve(own) if isinstance(own, str) else _plain(own) for own in found]
        return [self.downloaded(own) for own in found if own is not None]

    def cell(self, cells: Iterable[Any]) -> Any:
        return as_cell(self.each(cells))

    def download(self, pictures: Iterable[Any]) -> None:
        """Fetch the web addresses among what `each` gave."""
        from ..web.downloads import Downloads

        downloads, addresses = Downloads(), filter(is_web_address, pictures)
        downloads.fetch(addresses, listed(self.options.allow_hosts), self.options.progress)
        self.downloads = downloads

    def downloaded(self, picture: Any) -> Any:
        if not (self.downloads and is_web_address(picture)):
            return picture
        failure = self.downloads.failures.get(picture)
        return Unread(failure, picture) if failure else str(self.downloads.file(picture))


def _plain(picture: Any) -> bytes | Unread:
    is_known = isinstance(picture, bytes | Unread)
    return picture if is_known else Unread("picture cell holds no path, address or bytes")
