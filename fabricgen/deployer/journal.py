"""The build folder's record of rollouts, and the lock that keeps two from running at once."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from fabricgen.errors import UnavailableError
from fabricgen.progress import Progress

BACKUPS = "backups"
_UNFINISHED = "unfinished.json"


@contextmanager
def locked(folder: Path, progress: Progress) -> Iterator[int]:
    try:
        (folder / BACKUPS).mkdir(0o700, exist_ok=True)
        (folder / BACKUPS).chmod(0o700)
        handle = os.open(folder / BACKUPS / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise UnavailableError(f"cannot keep backups in {folder / BACKUPS}: {error.strerror}.") from None
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress(f"Waiting for another run on {folder} to end.")
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield handle
    finally:
        os.close(handle)


def begin_rollout(folder: Path) -> str:
    """A rerun of the same build keeps the name of the rollout that it finishes, so `rollback` undoes both."""
    path = folder / BACKUPS / _UNFINISHED
    digest = sha256()
    for file in sorted(folder.glob("configs/*/*")):
        digest.update(file.read_bytes() if file.is_file() else b"")
    try:
        earlier = json.loads(path.read_bytes())
        if earlier["build"] == digest.hexdigest() and earlier["rollout"].replace("-", "").isalnum():
            return str(earlier["rollout"])
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        pass  # there is none to resume
    name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{digest.hexdigest()[:6]}"
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as out:
        json.dump({"format": 1, "rollout": name, "build": digest.hexdigest()}, out)
    return name


def end_rollout(folder: Path) -> None:
    (folder / BACKUPS / _UNFINISHED).unlink(missing_ok=True)
