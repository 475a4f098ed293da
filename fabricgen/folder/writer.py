"""Writes a build folder so that it is whole or untouched, and so that nothing of the user's is lost."""

import errno
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from zlib import crc32

import orjson

from fabricgen.errors import InputError
from fabricgen.folder import swap
from fabricgen.folder.plan_file import PLAN_FILE
from fabricgen.textio import write_error

MANIFEST = ".fabricgen-files.json"
_STAGE = ".fabricgen-stage-"


def write_build(folder: Path, files: Iterable[tuple[str, str | bytes]]) -> list[str]:
    """Writes (relative path, content) pairs. Returns the copies that it kept of files edited by hand."""
    try:
        target = folder.resolve()
        if target.exists() and not target.is_dir():
            raise InputError(f"{folder} is a file. Name a folder to build into.")
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "the folder is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        with _staging(target) as stage:
            digests = _fill(stage, files)
            with _locked(target.parent):
                return _commit(stage, target, digests)
    except OSError as error:
        raise write_error(folder, error) from None


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(handle)


@contextmanager
def _staging(target: Path) -> Iterator[Path]:
    """A new folder on the target's file system. It is locked while in use, so an unlocked one is a dead build's."""
    # A mount point cannot be renamed, and a shell inside a swapped folder would be left in a deleted one.
    inside = target.exists() and (
        target.is_mount() or Path.cwd().is_relative_to(target) or not os.access(target.parent, os.W_OK)
    )
    home = target if inside else target.parent
    with ExitStack() as stack:
        with _locked(target.parent):
            for left in home.glob(f"{_STAGE}*"):
                try:
                    with _locked(left, fcntl.LOCK_NB):
                        shutil.rmtree(left)
                except OSError:
                    continue
            work = Path(tempfile.mkdtemp(prefix=_STAGE, dir=home))
            stack.callback(shutil.rmtree, work, ignore_errors=True)
            stack.enter_context(_locked(work))
        (work / "build").mkdir()
        yield work / "build"


def _digest(data: bytes) -> str:
    """Enough to notice an edit; it guards against accidents only."""
    return f"{len(data)}-{crc32(data):08x}"


def _fill(stage: Path, files: Iterable[tuple[str, str | bytes]]) -> dict[str, str]:
    digests: dict[str, str] = {}
    made, root = {""}, str(stage)
    for name, content in files:
        data = content.encode() if isinstance(content, str) else content
        parent = name.rpartition("/")[0]
        if parent not in made:
            try:
                os.mkdir(f"{root}/{parent}")
            except OSError:
                os.makedirs(f"{root}/{parent}", exist_ok=True)
            made.add(parent)
        _create(f"{root}/{name}", data)
        digests[name] = _digest(data)
    (stage / MANIFEST).write_bytes(orjson.dumps(digests, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return digests


def _create(path: str, data: bytes) -> None:
    """Three system calls a file, where `open` makes twice as many."""
    handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o777 if data.startswith(b"#!") else 0o666)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(handle, rest) :]
    finally:
        os.close(handle)


def _read_manifest(folder: Path) -> dict[str, str]:
    try:
        found = orjson.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, orjson.JSONDecodeError):
        return {}
    if not isinstance(found, dict):
        return {}
    return {name: digest for name, digest in found.items() if not name.startswith("/") and ".." not in name.split("/")}


def _commit(stage: Path, folder: Path, digests: dict[str, str]) -> list[str]:
    if not folder.exists():
        stage.rename(folder)
        return []
    written = _read_manifest(folder)
    edited = _edited_files(folder, written, digests)
    with swap.uninterrupted():
        kept = [_keep_copy(folder, name) for name in edited]
        if stage.is_relative_to(folder) or not swap.exchange(stage, folder, {*written, *digests, MANIFEST}):
            # Until the last file is in place the manifest claims both builds' files, so a rerun can finish.
            (folder / MANIFEST).write_bytes(orjson.dumps(written | digests))
            swap.replace_files(stage, folder, [*digests, MANIFEST], written.keys() - digests.keys(), PLAN_FILE)
    return kept


def _edited_files(folder: Path, written: dict[str, str], digests: dict[str, str]) -> list[str]:
    """The generated files that someone has changed. Refuses to put a file where one of the user's stands."""
    for parent in swap.folders_of(written | digests):
        path = folder / parent
        if path.is_symlink() or (path.exists() and not path.is_dir()):
            raise InputError(f"{path} is a link or a file, and the build needs a folder there. Move it away.")
    edited = []
    for name in written | digests:
        try:
            with open(f"{folder}/{name}", "rb") as file:
                found = _digest(file.read())
        except FileNotFoundError:
            continue
        if found in (written.get(name), digests.get(name)):
            continue
        if name not in written:
            raise InputError(
                f"{folder / name} was not written by a build, and this build needs its name. "
                "Move it away, or build into another folder."
            )
        edited.append(name)
    return edited


def _keep_copy(folder: Path, name: str) -> str:
    number = 1
    while (copy := folder / "edited" / f"{name}.{number}").exists():
        number += 1
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(folder / name, copy)
    return str(copy.relative_to(folder))


def export_folder(folder: Path, format: str, output: str | os.PathLike[str] | None) -> Path:
    """Where an export goes. It replaces what it wrote before, so it must not be pointed at a build."""
    target = folder / "export" / format if output is None else Path(output)
    if (target / PLAN_FILE).exists():
        raise InputError(f"{target} is a build folder, and the export would replace it. Name another folder.")
    return target


def plan_digest(folder: Path) -> str:
    """Changes when a build changes the folder's plan, and is "" where there is none."""
    try:
        return _read_manifest(folder).get(PLAN_FILE, "")
    except OSError:
        return ""


def derived_files(folder: Path) -> list[str]:
    """What `export` and `report` have made from the folder's plan, in their default places."""
    return [str(path) for pattern in ("export/*", "report.html") for path in sorted(folder.glob(pattern))]
