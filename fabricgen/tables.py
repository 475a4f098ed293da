"""Reads sheets as people save them: CSV or XLSX, with a title above the header, blank rows and stray spaces."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fabricgen.errors import InputError
from fabricgen.textio import decode, read_bytes

# A column's name, and the other headings that it may have.
Columns = Mapping[str, Sequence[str]]

LIMIT_BYTES = 256 * 2**20
_UNPACKED_LIMIT_BYTES = 2 * 2**30
HEADER_WITHIN_ROWS = 30
_DELIMITERS = ",;\t|"
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff"))
_GROUPED = r"[1-9]\d{0,2}(?:%s\d{3})+"


@dataclass(slots=True)
class Row:
    """`number` is the row that a spreadsheet shows. `row["name"]` is "" for an empty cell or an absent column."""

    source: str
    number: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def where(self) -> str:
        return f"{self.source} row {self.number}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.where}: {message}")

    def decimal(self, column: str) -> float:
        """A number with a decimal point or comma. `1,234` and `1.234` are refused: each has two readings."""
        text = re.sub(r"[ ']", "", self[column])
        if re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text):
            whole = re.sub("[.,]", "", text)
            raise self.error(f'{column} "{text}" may be a fraction or {whole}. Write {whole}, or a fourth decimal.')
        for group, point in (",.", ".,"):
            if re.fullmatch(rf"[+-]?{_GROUPED % re.escape(group)}(?:{re.escape(point)}\d+)?", text):
                text = text.replace(group, "")
        if not re.fullmatch(r"[+-]?(?:\d{1,30}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,2})?", text):
            raise self.error(f'{column} must be a number, not "{self[column][:40]}".')
        return float(text.replace(",", "."))

    def integer(self, column: str) -> int:
        value = self.decimal(column)
        if not value.is_integer():
            raise self.error(f'{column} must be a whole number, not "{self[column][:40]}".')
        return int(value)


@dataclass(slots=True)
class Table:
    """The rows under one header. `columns` are those that the header has."""

    source: str
    columns: list[str]
    rows: list[Row]


@dataclass(slots=True)
class Sheet:
    """A worksheet's `grid`, or the `text` of a CSV file, whose delimiter is the one that yields the header."""

    source: str
    text: str = ""
    grid: list[list[str]] | None = None

    def readings(self) -> Iterator[Iterator[tuple[int, list[str]]]]:
        """For each way to split the sheet, its rows that are not blank, with their numbers."""
        if self.grid is not None:
            yield _filled(iter(self.grid))
        else:
            for delimiter in _DELIMITERS:
                yield _filled(self._split(delimiter))

    def _split(self, delimiter: str) -> Iterator[list[str]]:
        reader = csv.reader(io.StringIO(self.text), delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                if any(cell.count("\n") > 1 and cell.count(delimiter) >= cell.count("\n") for cell in cells):
                    raise csv.Error("a quoted cell holds whole rows")
                yield cells
        except csv.Error as error:
            raise InputError(
                f"{self.source}: cannot read the rows up to line {reader.line_num} ({error}). Close the open quote."
            ) from None


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def sheets_of(data: bytes, name: str) -> list[Sheet]:
    """Each visible worksheet of an XLSX file, or the one sheet of a CSV file."""
    if data.startswith(_OLD_EXCEL):
        raise InputError(f"{name}: this is an old .xls file, or has a password. Save it as plain XLSX or CSV.")
    return _worksheets(data, name) if data.startswith(_ZIP) else [Sheet(name, text=decode(data, name))]


def find_table(sheet: Sheet, columns: Columns, required: Collection[str]) -> Table | None:
    """The table under the first row that has every required heading. Other columns are left out."""
    names = _names_by_heading(columns)
    for rows in sheet.readings():
        for _, (number, cells) in zip(range(HEADER_WITHIN_ROWS), rows, strict=False):
            places = _places(cells, names)
            if all(name in places for name in required):
                return _table(sheet.source, number, cells, places, rows)
    return None


def read_table(path: Path, columns: Columns, required: Collection[str] | None = None) -> Table:
    """The file's one table that has the required columns, which are all of them unless given."""
    needed = list(columns if required is None else required)
    sheets = sheets_of(read_bytes(path, LIMIT_BYTES), str(path))
    tables = [table for sheet in sheets if (table := find_table(sheet, columns, needed))]
    if not tables:
        raise InputError(f"{path}: {why_no_table(sheets, columns, needed)}")
    if len(tables) > 1:
        raise InputError(f"{tables[0].source} and {tables[1].source} both have these columns. Keep one of the sheets.")
    return tables[0]


def why_no_table(sheets: Sequence[Sheet], columns: Columns, required: Collection[str]) -> str:
    """Names what the row that is most like a header lacks."""
    names = _names_by_heading(columns)
    best: tuple[int, list[str]] = (0, list(required))
    for rows in (rows for sheet in sheets for rows in sheet.readings()):
        for _, (number, cells) in zip(range(HEADER_WITHIN_ROWS), rows, strict=False):
            places = _places(cells, names)
            absent = [name for name in required if name not in places]
            if len(absent) < len(best[1]):
                best = (number, absent)
    if not best[0]:
        return f"found no header row. Put one above the rows, with the columns {', '.join(required)}."
    return f"the header in row {best[0]} has no column {' or '.join(best[1])}. It needs {', '.join(required)}."


def heading_key(heading: str) -> str:
    """`A-Node Name`, `a_node_name` and `A node name:` are one heading."""
    return re.sub(r"[\W_]+", "", heading).casefold()


def _names_by_heading(columns: Columns) -> dict[str, str]:
    return {heading_key(heading): name for name, others in columns.items() for heading in (name, *others)}


def _places(cells: list[str], names: dict[str, str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, cell in enumerate(cells):
        if name := names.get(heading_key(cell)):
            places.setdefault(name, []).append(place)
    return places


def _table(
    source: str, number: int, header: list[str], places: dict[str, list[int]], rows: Iterator[tuple[int, list[str]]]
) -> Table:
    for name, (first, *others) in places.items():
        if others:
            raise InputError(
                f'{source} row {number}: the columns "{header[first]}" and "{header[others[0]]}" both mean {name}. '
                "Remove or rename one."
            )
    wanted = [(name, place) for name, (place,) in places.items()]
    table = Table(source, list(places), [])
    for row_number, cells in rows:
        if cells == header:  # printed sheets repeat it on each page
            continue
        cells += [""] * (len(header) - len(cells))
        row = Row(source, row_number, {name: cells[place] for name, place in wanted})
        if any(cells[len(header) :]):
            raise row.error(
                f"the row has more cells than the header's {len(header)}. "
                "Quote a cell that holds the delimiter, or give the last column a heading."
            )
        if any(row.cells.values()):
            table.rows.append(row)
    return table


def _filled(rows: Iterator[list[str]]) -> Iterator[tuple[int, list[str]]]:
    for number, raw in enumerate(rows, 1):
        cells = [cell.strip() if cell.isascii() and "'" not in cell else _clean(cell) for cell in raw]
        if any(cells) and not cells[0].startswith("# "):
            yield number, cells


def _clean(cell: str) -> str:
    """Folds full-width letters and odd spaces, and undoes the apostrophe that keeps a formula text."""
    text = unicodedata.normalize("NFKC", cell).translate(_INVISIBLE).strip()
    return text[1:] if re.match(r"'[=+@\d-]", text) else text


def _worksheets(data: bytes, name: str) -> list[Sheet]:
    import openpyxl

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _UNPACKED_LIMIT_BYTES:
            raise ValueError("it unpacks to more than 2 GiB")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = []
            for page in book.worksheets:
                if page.sheet_state == "visible":
                    page.reset_dimensions()  # some writers state a size that cuts rows off
                    grid = [[_cell_text(value) for value in row] for row in page.iter_rows(values_only=True)]
                    width = max(map(len, grid), default=0)
                    grid = [row and row + [""] * (width - len(row)) for row in grid]
                    sheets.append(Sheet(f'{name} sheet "{page.title}"', grid=grid))
    except MemoryError:
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise
        raise InputError(f"{name}: cannot read it as an XLSX workbook ({error}). Save it as XLSX or CSV.") from None
    return sheets


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # A numeric cell has one reading, so it must not look like a group of thousands.
        return str(int(value)) if value.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value))
    return "" if value is None else str(value)
