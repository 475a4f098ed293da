"""Labs for tests. Each ends with its block, or with the test process."""

import sys
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

from fabricgen.errors import UnavailableError
from fabricgen.folder.plan_file import load_plan
from fabricgen.lab.probes import Prober
from fabricgen.lab.requirements import require_machine
from fabricgen.lab.running import Lab
from fabricgen.lab.start import started
from fabricgen.progress import silent
from tests.support import ROOT, missing

# A ZCube of two SONiC switches, two Cumulus switches and two servers, for `build_in`.
TINY = {
    "kind": "zcube",
    "count": 2,
    "servers": {"gpus": 2},
    "topology": {"gpus_per_switch": 2},
    "switches": {"roles": {"even": {"nos": "cumulus"}}},
}


class HandyLab(Lab):
    def fabricgen(self, *argv):
        """Runs this checkout's command line on the management host."""
        return self.run("mgmt", "env", f"PYTHONPATH={ROOT}", sys.executable, "-m", "fabricgen", *argv, check=False)

    def read(self, node, path):
        return self.run(node, "cat", path).stdout

    def write(self, node, path, text):
        self.run(node, "sh", "-c", 'mkdir -p "$(dirname "$0")" && cat > "$0"', path, input=text)


def require_lab(folder):
    """The folder's plan, on a machine that can run it."""
    plan = load_plan(Path(folder))
    try:
        require_machine(plan)
    except UnavailableError as error:
        missing(str(error))
    return plan


@contextmanager
def running_lab(folder, blank=False):
    plan = require_lab(folder)
    with started(Path(folder), plan, blank=blank, stay=False, progress=silent):
        yield HandyLab(Path(folder))


def wait_for(condition, timeout=180):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {timeout} s"
        time.sleep(0.2)
    return value


@contextmanager
def background_traffic(lab, folder, pause_s=0.2):
    """Probes all NIC pairs, round after round. The last round starts after the block."""
    seen = SimpleNamespace(rounds=0, sent=0, lost=0, longest_outage_s=0.0, last_round_lost=0)
    finish, lost_since = threading.Event(), {}

    def probe(prober, flows):
        began = time.monotonic()
        lost = set(flows) - prober.send(flows).keys()
        for flow in lost_since.keys() | lost:
            seen.longest_outage_s = max(seen.longest_outage_s, began - lost_since.setdefault(flow, began))
            if flow not in lost:
                del lost_since[flow]
        seen.rounds, seen.sent, seen.lost = seen.rounds + 1, seen.sent + len(flows), seen.lost + len(lost)
        seen.last_round_lost = len(lost)

    def keep_probing(prober, flows):
        while not finish.wait(pause_s):
            probe(prober, flows)

    with closing(Prober(lab, load_plan(Path(folder)))) as prober:
        thread = threading.Thread(target=keep_probing, args=(prober, prober.flows()))
        thread.start()
        try:
            yield seen
        finally:
            finish.set()
            thread.join()
        probe(prober, prober.flows())
