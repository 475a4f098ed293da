"""Spreads work over the cores. Workers are forked, so that a plan of a million ports is never sent to them.

The standard pools share one result pipe, and hang when a worker dies in the middle of a write. Here each has its own.
"""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")
_PR_SET_PDEATHSIG = 1  # prctl(2): the signal that a process gets when its parent dies


def cores() -> int:
    """How many workers to run: a core each, and no more copies of this process than fit in half the memory."""
    import multiprocessing

    # A fork is unsafe on macOS and beside other threads. A daemonic process, as a worker is, may have no children.
    if sys.platform != "linux" or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return 1
    try:
        with open("/proc/self/statm") as sizes:
            resident_pages = max(1, int(sizes.read().split()[1]))
    except OSError:
        return 1
    return max(1, min(len(os.sched_getaffinity(0)), os.sysconf("SC_PHYS_PAGES") // 2 // resident_pages))


def parallel_map(
    work: Callable[[Item], Result], items: Sequence[Item], *, pays: bool = True, batch: int = 1
) -> Iterator[Result]:
    """`map(work, items)`, in order. `work` may be a closure, but only what it returns comes back, pickled.

    A worker takes `batch` items at a time, which should be worth some tens of milliseconds. Once a worker fails, this
    process does the rest itself, so an error is raised as on one core, and a worker that was killed costs only time.
    An item may therefore run twice.
    """
    done, starts = 0, range(0, len(items), batch)
    if pays and len(starts) > 1 and (count := min(cores(), len(starts))) > 1:
        with suppress(EOFError, OSError):
            for results in _from_workers(lambda start: list(map(work, items[start : start + batch])), starts, count):
                done += len(results)
                yield from results
    yield from map(work, items[done:])


def _from_workers(work: Callable[[Item], Result], items: Sequence[Item], count: int) -> Iterator[Result]:
    from multiprocessing import connection, get_context

    context, waiting = get_context("fork"), iter(range(len(items)))
    pipes: list[Any] = []
    workers = []
    results: dict[int, Result] = {}

    def feed(pipe: Any) -> None:
        if (index := next(waiting, None)) is not None:
            pipe.send(index)

    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            worker = context.Process(target=_serve, args=(work, items, theirs, pipes), daemon=True)
            worker.start()
            workers.append(worker)
            theirs.close()
            feed(ours)
        for index in range(len(items)):
            while ready := connection.wait(pipes, 0 if index in results else None):
                for pipe in (pipe for pipe in pipes if pipe in ready):
                    results.update(pipe.recv())
                    feed(pipe)
            yield results.pop(index)
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
        for pipe in pipes:
            pipe.close()


def _serve(work: Callable[[Any], Any], items: Sequence[Any], pipe: "Connection", others: list["Connection"]) -> None:
    """Works until its item fails or the parent is gone. Either way it says nothing: the parent does the telling."""
    try:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for other in others:
            other.close()
        while True:
            index = pipe.recv()
            pipe.send({index: work(items[index])})
    finally:
        os._exit(0)
