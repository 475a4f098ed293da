import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest

from fabricgen import parallel
from fabricgen.errors import SpecError, refuse
from fabricgen.parallel import parallel_map
from tests.support import ROOT


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 3)
    yield
    assert multiprocessing.active_children() == []


def test_results_come_in_order_from_other_processes(three_cores):
    results = list(parallel_map(lambda n: (os.getpid(), "x" * n * 20_000), range(20)))
    assert [len(text) for _, text in results] == [n * 20_000 for n in range(20)]
    assert len({pid for pid, _ in results} - {os.getpid()}) == 3


def test_work_that_does_not_pay_stays_in_this_process(three_cores):
    assert set(parallel_map(lambda _: os.getpid(), range(5), pays=False)) == {os.getpid()}


def test_the_first_error_is_raised_as_on_one_core(three_cores, capfd):
    def work(n):
        if n >= 4:
            raise refuse("servers.count", f"bad {n}")
        return n

    seen = []
    with pytest.raises(SpecError) as caught:
        seen.extend(parallel_map(work, range(9)))
    assert seen == [0, 1, 2, 3] and caught.value.problems == refuse("servers.count", "bad 4").problems
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("batch", [1, 2])
def test_a_killed_worker_costs_no_result(three_cores, batch):
    parent = os.getpid()

    def work(n):
        if n == 5 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return n * n

    assert list(parallel_map(work, range(9), batch=batch)) == [n * n for n in range(9)]


def test_workers_end_when_the_parent_is_killed():
    script = """
import os, time, fabricgen.parallel as parallel
parallel.cores = lambda: 3
for pid in parallel.parallel_map(lambda n: time.sleep(600 * n or 0.5) or os.getpid(), range(3)):
    print(pid != os.getpid(), flush=True)
    os.kill(os.getpid(), 9)
"""
    # The output ends only once every worker has let go of it.
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (-9, "True\n", "")


def test_a_program_with_threads_is_never_forked():
    seen = []
    thread = threading.Thread(target=lambda: seen.append(parallel.cores()))
    thread.start()
    thread.join()
    assert seen == [1]
