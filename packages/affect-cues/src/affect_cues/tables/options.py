"""How to read a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

CONVERSATION = "conversation"

Columns = str | Sequence[str] | None


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `read_posts` and `count_posts`.

    A column may be named by a dotted path into its cells, such as "post.record.text".

    Attributes:
        text_column: The column of texts, several to join, or None to read none.
        image_column: The column of pictures, several, or None to read none.
        video_column: The column of video or sound files, or None to read none.
        label_column: The column of labels, or None to read none.
        conversation_column: The column that names each post's conversation, or None to read none.
            `Posts.inputs` then has a `Turn` for each post.
        other_columns: Further columns to read into `Posts.inputs`, if the table has them.
        picture_folder: Where relative paths start. The default is the table's folder.
        encoding: The encoding of a CSV, TSV or JSON file.
        separator: The character between cells. The default is the one that the header uses.
        quotes: Whether double quotes enclose cells in a CSV or TSV file.
        sheet: The worksheet of an Excel file. The default is the one that has the columns.
        find_pictures: Whether to look for the pictures on disk. If not, no path that the table
            names is touched, and `Posts.images` holds the cells as they were written.
        header: Whether a row names the columns. If not, they are called "1", "2" and so on.
        posts_key: The dotted path of the list of posts in a JSON file, or "." for the top. The
            default is the list that has the columns.
        download: Whether to fetch the pictures that are named by web address.
        allow_hosts: Hosts to fetch from even if their address is not public.
        keep_blank: Whether a picture column counts if every cell of it is blank.
        insist: Whether it is an error, and not a warning, to leave likely pictures unread.
        progress: Whether downloading shows a progress bar.
    """

    text_column: Columns = "text"
    image_column: Columns = "image"
    label_column: str | None = None
    picture_folder: str | PathLike[str] | None = None
    encoding: str = "utf-8-sig"
    separator: str | None = None
    quotes: bool = True
    sheet: str | None = None
    find_pictures: bool = True
    other_columns: tuple[str, ...] = ()
    header: bool = True
    posts_key: str | None = None
    download: bool = False
    allow_hosts: Sequence[str] = ()
    keep_blank: bool = True
    insist: bool = False
    progress: bool = False
    video_column: str | None = "video"
    conversation_column: str | None = None

    @property
    def inputs(self) -> dict[str, list[str]]:
        """The columns that hold each input of a post."""
        ours = {"text": self.text_column, "image": self.image_column, "video": self.video_column}
        others = {name: name for name in self.other_columns}
        others |= {CONVERSATION: self.conversation_column} if self.conversation_column else {}
        return {role: listed(names) for role, names in (ours | others).items()}

    @property
    def wanted(self) -> list[str]:
        """The names that a header may have for them, with that of the texts first."""
        video = None if self.video_column == "video" else self.video_column  # a common word
        columns = self.text_column, self.image_column, video, self.label_column
        names = [name for own in columns for name in listed(own)]
        parts = [part.strip() for name in names for part in name.split(",")]
        return [*(part.split(".")[0] for part in parts), *parts, *names]

    @property
    def posts_keys(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.posts_key or "").split(".")))


def listed(names: Columns) -> list[str]:
    return [name for name in ([names] if isinstance(names, str) else names or []) if name]
