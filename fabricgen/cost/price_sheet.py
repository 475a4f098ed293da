"""Reads a user's prices, and puts them on the bill of materials."""

import re
from dataclasses import dataclass
from pathlib import Path

from fabricgen.errors import InputError
from fabricgen.plan.costs import BomLine, Costs
from fabricgen.tables import Row, read_table

_COLUMNS = {
    "part": ("model", "part id"),
    "unit_price": ("price", "price each", "unit cost"),
    "unit_power_w": ("power_w", "power", "watts"),
    "currency": (),
    "source": (),
}
_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN",
    "US$": "USD",
    "€": "EUR",
    "£": "GBP",
    "¥": "CNY JPY",
    "元": "CNY",
    "RMB": "CNY",
    "₹": "INR",
}
_MARK = "|".join([*map(re.escape, _SIGNS), "[A-Z]{3}"])
_MONEY = re.compile(rf"({_MARK})? ?([\d.,' eE+-]+?) ?({_MARK})?")
_LARGEST = 1e15
_TOTAL = re.compile(r"(?:grand |sub[ -]?)?(?:totals?|sum|合计|总计|小计)\W*")


@dataclass(frozen=True, slots=True)
class Quote:
    unit_price: float | None
    unit_power_w: float | None
    source: str


def read_price_sheet(path: Path, currency: str) -> dict[str, Quote]:
    """Quotes by part or family, in lower case. An empty cell changes nothing, so bom.csv can be filled in."""
    quotes: dict[str, Quote] = {}
    first_rows: dict[str, int] = {}
    for row in read_table(path, _COLUMNS, required=["part", "unit_price"]).rows:
        part = row["part"].lower()
        if _TOTAL.fullmatch(part) or not (part or row["unit_price"] or row["unit_power_w"]):
            continue
        if not part:
            raise row.error("the row names no part. Fill in the part from bom.csv, or remove the row.")
        source = " ".join(row["source"].split()) or path.name
        quote = Quote(_price(row, currency), _amount(row, "unit_power_w"), source)
        earlier = quotes.setdefault(part, quote)
        if (earlier.unit_price, earlier.unit_power_w) != (quote.unit_price, quote.unit_power_w):
            raise row.error(f"{row['part']} has other figures in row {first_rows[part]}. Keep one of the rows.")
        first_rows.setdefault(part, row.number)
    if not quotes:
        raise InputError(f"{path}: the sheet has no rows. Add one for each part that you price.")
    return quotes


def _price(row: Row, currency: str) -> float | None:
    marks = [row["currency"].upper()]
    if match := _MONEY.fullmatch(row["unit_price"]):
        row.cells["unit_price"] = match[2]
        marks += [match[1], match[3]]
    for mark in filter(None, marks if row["unit_price"] else ()):
        if currency not in _SIGNS.get(mark, mark).split():
            raise row.error(f'the price is in "{mark[:20]}" and costs.currency is {currency}. Make the two agree.')
    return _amount(row, "unit_price")


def _amount(row: Row, column: str) -> float | None:
    if not row[column]:
        return None
    if not 0 <= (value := row.decimal(column)) <= _LARGEST:
        raise row.error(f'{column} must be from 0 to 1e15, not "{row[column]}".')
    return value


def add_price_sheet(costs: Costs, path: Path) -> None:
    apply_quotes(costs, read_price_sheet(path, costs.currency), path.name)


def apply_quotes(costs: Costs, quotes: dict[str, Quote], origin: str) -> bool:
    """A part's own quote comes before its family's. Returns whether any quote was for a part of this fabric."""
    used = set()
    for line in costs.lines:
        for name in dict.fromkeys((line.family.lower(), line.part.lower())):
            if name in quotes:
                used.add(name)
                _apply(line, quotes[name], origin)
    if unused := [name for name in quotes if name not in used]:
        more = f" and {len(unused) - 5:,} more" if len(unused) > 5 else ""
        names = ", ".join(repr(name[:60])[1:-1] for name in unused[:5])
        costs.notes.append(f"{origin} prices parts that this fabric does not have: {names}{more}.")
    return bool(used)


def _apply(line: BomLine, quote: Quote, origin: str) -> None:
    """In a copy of bom.csv, a list price that is left alone is no quote, and one that is changed is not the list's."""
    copied = line.basis == "list" and quote.source == line.source
    if quote.unit_price is not None and not (copied and quote.unit_price == line.unit_price):
        line.unit_price, line.basis, line.source = quote.unit_price, "yours", origin if copied else quote.source
    if quote.unit_power_w is not None:
        line.unit_power_w = quote.unit_power_w
