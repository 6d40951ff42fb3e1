"""How to read a table."""

from dataclasses import dataclass
from os import PathLike


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `read_posts` and `count_posts`.

    Attributes:
        text_column: The column of texts, or None to read none.
        image_column: The column of picture paths, or None to read none.
        label_column: The column of labels, or None to read none.
        other_columns: Further columns to read into `Posts.inputs`, if the table has them.
        picture_folder: Where relative picture paths start. The default is the table's folder.
        encoding: The encoding of a CSV, TSV or JSON Lines file.
        separator: The character between cells. The default is the one that the header uses.
        quotes: Whether double quotes enclose cells in a CSV or TSV file.
        sheet: The worksheet of an Excel file. The default is the one that has the columns.
        find_pictures: Whether to look for the pictures on disk. If not, no path that the table
            names is touched, and `Posts.images` holds the cells as they were written.
    """

    text_column: str | None = "text"
    image_column: str | None = "image"
    label_column: str | None = None
    picture_folder: str | PathLike[str] | None = None
    encoding: str = "utf-8-sig"
    separator: str | None = None
    quotes: bool = True
    sheet: str | None = None
    find_pictures: bool = True
    other_columns: tuple[str, ...] = ()

    @property
    def inputs(self) -> dict[str, str | None]:
        """The column that holds each input of a post."""
        others = {name: name for name in self.other_columns}
        return {"text": self.text_column, "image": self.image_column, **others}

    @property
    def wanted(self) -> list[str]:
        return [name for name in (self.text_column, self.image_column, self.label_column) if name]
