"""CSV files as people and spreadsheets save them."""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from gaze_ros.core.errors import InputError
from gaze_ros.core.files import read_text


@dataclass(frozen=True)
class Row:
    """One line of a table, by lower-case column name."""

    path: Path
    line: int
    cells: dict[str, str]

    def text(self, column: str) -> str:
        """The cell, or "" if it is blank or there is no such column."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        """The cell, or NaN if it is blank. A decimal comma is read as a point."""
        cell = self.text(column)
        try:
            number = float(cell.replace(",", ".") or "nan")
        except ValueError:
            number = math.inf
        if math.isinf(number):
            raise self.error(f"{column} is {cell!r}: write a plain number, or leave it blank")
        return number

    def error(self, message: str) -> InputError:
        """An error that names this line."""
        return InputError(f"{self.path}, line {self.line}: {message}")


def read_table(path: Path, key: str) -> Iterator[Row]:
    """The rows below the header, which is the first line that names the column `key`."""
    lines = read_text(path).splitlines(keepends=True)
    start, delimiter, header = _find_header(path, lines, key)
    named = [name for name in header if name]
    if len(set(named)) < len(named):
        raise InputError(f"{path}, line {start}: two columns have one name: rename or remove one")
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        row = Row(path, start + reader.line_num, dict(zip_longest(header, cells, fillvalue="")))
        if any(cells[len(header) :]):
            raise row.error(f"{len(cells)} cells under {len(header)} columns: quote the commas")
        if any(cells):
            yield row


def as_text(cell: str) -> str:
    """A cell that no spreadsheet will run as a formula. For a path it names the same file."""
    return f"./{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _find_header(path: Path, lines: list[str], key: str) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:20], start=1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = [name.strip().lower().replace(" ", "_") for name in cells]
            if key in header:
                return number, delimiter, header
    raise InputError(f"{path} has no column `{key}`: start it with a line of column names")
