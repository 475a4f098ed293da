"""Reads the files and folders that the user names into one body of evidence."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from fabricgen.cabling.evidence import Evidence, Note
from fabricgen.cabling.formats.detect import read_text_formats
from fabricgen.cabling.formats.records import Dump, Listing
from fabricgen.cabling.formats.sheet import LINK_COLUMNS, read_links, read_segments
from fabricgen.cabling.listings import Listings
from fabricgen.cabling.neighbours import Neighbours
from fabricgen.cabling.ports import Ports
from fabricgen.cabling.segments import Segments
from fabricgen.errors import InputError
from fabricgen.parallel import parallel_map
from fabricgen.progress import Progress
from fabricgen.tables import LIMIT_BYTES, Sheet, is_workbook, sheets_of, why_no_table
from fabricgen.textio import decode, read_bytes

_LITTER = re.compile(r"\..*|~\$.*|thumbs\.db|desktop\.ini|__MACOSX", re.IGNORECASE)
_PROGRESS_FILES = 1000
_BATCH_FILES = 32
_PARALLEL_FROM_FILES = 512


class _NotOursError(InputError):
    """A file in no known format, or from a device that the fabric does not have."""


# What one file holds: records in a text format, sheets, no text at all, or why it cannot be read.
_Content = tuple[list[Dump | Listing], list[Sheet]] | InputError | None


class Sources:
    """`formats` counts the files of each format."""

    def __init__(self, ports: Ports) -> None:
        self._ports = ports
        self.evidence = Evidence()
        self.formats: Counter[str] = Counter()
        self._neighbours = Neighbours(ports, self.evidence)
        self._listings = Listings(ports, self.evidence)
        self._segments = Segments(ports, self.evidence)
        self._a_dump: Path | None = None
        self._a_plan: Path | None = None

    def read(self, paths: Sequence[Path], progress: Progress) -> None:
        asked_for, files = set(paths), list(dict.fromkeys(file for path in paths for file in _files(path)))
        skipped = []
        for count, (file, content) in enumerate(zip(files, _contents(files), strict=True), 1):
            try:
                self.formats.update(self._add(file, content))
            except _NotOursError as error:
                if file in asked_for or self._device_in(file.name):
                    raise
                skipped.append(str(error))
            if count % _PROGRESS_FILES == 0:
                progress(f"read {count:,} of {len(files):,} files")
        if not self.formats:
            raise InputError(
                skipped[0] if skipped else "there is no file to check. Run: fabricgen cabling collect DIR -o OBSERVED"
            )
        if self._a_dump and self._a_plan:
            raise InputError(
                f"{self._a_plan} is a cabling plan and {self._a_dump} is a dump. Read together, the plan's rows would "
                "hide missing cables. Check them in separate runs, and keep plans out of the dumps' folder."
            )
        self.evidence.on_paper = self._a_plan is not None
        self.evidence.notes += [Note("skipped-file", "", text.rstrip(".")) for text in skipped]
        self._listings.add(self._segments.panel_links())
        self._listings.finish()
        self._neighbours.finish()

    def _add(self, path: Path, content: _Content) -> set[str]:
        """Returns the file's formats."""
        if isinstance(content, InputError):
            raise content
        if content is None and not self._named_by(path):
            raise _NotOursError(f"{path}: the file is empty.")
        records, sheets = content or (read_text_formats("", str(path)), [])
        if not records:
            return self._read_sheets(path, sheets)
        dumps = [record for record in records if isinstance(record, Dump)]
        for dump in dumps:
            if device := self._device_of(dump, path, alone=len({tuple(other.own_names) for other in dumps[:9]}) == 1):
                self._neighbours.add(device, dump.neighbours, dump.complete)
                self._a_dump = self._a_dump or path
        for record in records:
            if isinstance(record, Listing):
                self._listings.add(record)
                self._a_plan = self._a_plan or path
        return {record.format for record in records}

    def _read_sheets(self, path: Path, sheets: list[Sheet]) -> set[str]:
        """A workbook that lists the segments may list the links as well, which would hide an edit of the segments."""
        listings = [self._segments.direct_links(table) for sheet in sheets if (table := read_segments(sheet))]
        listings = listings or [listing for sheet in sheets if (listing := read_links(sheet))]
        for listing in listings:
            self._listings.add(listing)
        formats = {listing.format for listing in listings}
        if not formats:
            raise _NotOursError(
                f"{path}: this is not output of lldpctl, `show lldp table`, NVUE or ibnetdiscover, nor a DOT graph. "
                f"If it is a sheet: {why_no_table(sheets, LINK_COLUMNS, LINK_COLUMNS)}"
            )
        self._a_plan = self._a_plan or path
        return formats

    def _device_of(self, dump: Dump, path: Path, alone: bool) -> str | None:
        """A scan of a whole subnet also lists strangers, whose links show from their other ends."""
        device = next(filter(None, map(self._ports.device, dump.own_names)), None)
        if device or dump.format == "ibnetdiscover":
            return device
        if alone and (device := self._named_by(path)):
            return device
        own = f', and the fabric has no "{dump.own_names[0]}"' if dump.own_names else ""
        example = self._ports.plan.switches[0].name
        raise _NotOursError(
            f"{path}: cannot tell which device this dump is from{own}. "
            f"Give each device a file of its own name, such as {example}{path.suffix or '.json'}."
        )

    def _named_by(self, path: Path) -> str | None:
        return self._device_in(path.name) or self._ports.device(path.absolute().parent.name)

    def _device_in(self, file_name: str) -> str | None:
        """The one device in a name such as `leaf001.json`, `leaf001.example.net.txt` or `lldp-leaf001_1200.json`."""
        if device := self._ports.device(file_name):
            return device
        words = list(re.finditer(r"[A-Za-z0-9]+", file_name))
        runs = (file_name[first.start() : last.end()] for n, first in enumerate(words) for last in words[n:])
        found = {device for run in runs if (device := self._ports.device(run))}
        longest = [device for device in found if not any(device != other and device in other for other in found)]
        return longest[0] if len(longest) == 1 else None


def _contents(files: list[Path]) -> Iterator[_Content]:
    return parallel_map(_content, files, pays=len(files) >= _PARALLEL_FROM_FILES, batch=_BATCH_FILES)


def _content(path: Path) -> _Content:
    try:
        data = read_bytes(path, LIMIT_BYTES)
        if is_workbook(data):
            return [], sheets_of(data, str(path))
        try:
            text = decode(data, path)
        except InputError as error:
            return _NotOursError(str(error))
        if not text.strip():
            return None
        records = read_text_formats(text, str(path))
        return records, [] if records else [Sheet(str(path), text)]
    except InputError as error:
        return error


def _files(path: Path) -> Iterator[Path]:
    if not os.path.isdir(path):
        yield path
        return
    if os.path.isfile(path / "plan.json"):
        raise InputError(
            f"{path} is a build folder, which would only be compared with itself. Name the dumps or a sheet."
        )

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot read it: {error.strerror}.")

    for folder, folders, names in os.walk(path, onerror=refuse):
        folders[:] = sorted(name for name in folders if not _LITTER.fullmatch(name))
        files = (Path(folder, name) for name in sorted(names) if not _LITTER.fullmatch(name))
        yield from filter(Path.is_file, files)
