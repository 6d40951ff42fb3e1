"""Text in Excel's cells. What one cannot hold goes on in a second sheet, so none is lost."""

import re
from typing import Any

from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

SHEET = "long cells"
MAX_LENGTH = 32_767  # in UTF-16, where an emoji counts twice
PART = 4_000  # characters, which fit even if each needs an escape
NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
POINTER = re.compile(rf" \[goes on as entry (\d+) of the sheet '{SHEET}'\]\Z")


def text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"  # never a formula
    return cell


def _escaped(text: str) -> str:
    return NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


class Overflow:
    """The second sheet, which is made when a text first needs it. A row has a number and a part."""

    def __init__(self, workbook: Any) -> None:
        self.workbook, self.entries = workbook, 0

    def start_of(self, text: str) -> str:
        """All of a text that fits into a cell. Of another, the start and a pointer to the rest."""
        fits = len(_escaped(text).encode("utf-16-le", "replace")) <= 2 * MAX_LENGTH
        if fits and not POINTER.search(text):
            return text
        self.entries += 1
        sheet = self.workbook[SHEET] if self.entries > 1 else self.workbook.create_sheet(SHEET)
        for first in range(PART, max(len(text), PART + 1), PART):
            sheet.append([self.entries, text_cell(sheet, text[first : first + PART])])
        return f"{text[:PART]} [goes on as entry {self.entries} of the sheet '{SHEET}']"


def overflow_of(workbook: Any) -> dict[str, list[str]]:
    """The parts of each entry, by its number."""
    rests: dict[str, list[str]] = {}
    if SHEET in workbook:
        for entry, part in workbook[SHEET].iter_rows(max_col=2, values_only=True):
            rests.setdefault(str(entry), []).append(unescape(str(part or "")))
    return rests


def whole(value: Any, rests: dict[str, list[str]]) -> Any:
    """A cell's value, with the entry that it points to."""
    if rests and isinstance(value, str) and (found := POINTER.search(value)) and found[1] in rests:
        return "".join([value[: found.start()], *rests[found[1]]])
    return value
