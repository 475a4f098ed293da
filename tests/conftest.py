import fcntl
import os

import pytest
from hypothesis import HealthCheck, settings

import fabricgen
from tests.support import shared

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# These take longest and wait most, so the short tests can fill the time beside and after them.
FIRST = (
    "deployer/test_live_fabric",
    "deployer/test_bring_up",
    "lab/test_fabrics",
    "lab/test_faults",
    "test_docs",
    "lab/",
    "test_in_lab",
    "test_playbooks",
    "test_installed",
    "test_outside_checkers",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: next((n for n, part in enumerate(FIRST) if part in item.location[0]), len(FIRST)))


@pytest.fixture(scope="session")
def shared_build(tmp_path_factory):
    """The build folder of a spec in ../shared/specs, made once for all workers. Copy it before changing it."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def built(name):
        with open(base / f"{name}.building", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (base / name).exists():
                fabricgen.build(shared(f"specs/{name}.yaml"), base / name)
        return base / name

    return built
