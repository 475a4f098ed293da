"""Which switches the fabric can do without, as built and as it stands."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fabricgen.deployer.health import Health
from fabricgen.findings import Finding
from fabricgen.phrases import listed
from fabricgen.verifier.routes import Routes, load_routes


@dataclass
class Spare:
    """`returning` are switches that are out of service now, and will be back before any other is drained."""

    folder: Path
    health: Health
    returning: Set[str] = frozenset()

    @cached_property
    def _routes(self) -> Routes:
        return load_routes(self.folder, self.health.plan)

    @cached_property
    def _out(self) -> set[str]:
        return self.health.out - self.returning

    def _holds(self, names: Sequence[str], down: Set[str]) -> bool:
        for attachment in self.health.attachments:
            alive = {switch for port, switch in attachment.items() if port not in down and switch not in down}
            if alive and alive.issubset(names):
                return False
        return self._routes.can_lose([*sorted(down), *names])

    def now(self, names: Sequence[str]) -> bool:
        return self._holds(names, self._out | set(self.health.dead_ports))

    def findings(self, names: list[str], force: bool) -> list[Finding]:
        """About switches that cannot go down now."""
        never = [name for name in names if not self._holds([name], set())]
        found = []
        if never:
            message = f"NICs are cut off while {listed(never)} {'is' if len(never) == 1 else 'are in turn'} down."
            fix = "They have no other way into the fabric. Move their jobs away first"
            fix += "." if force else ", and pass --force."
            found.append(Finding("outage", "warning" if force else "error", message, never, fix))
        if degraded := [name for name in names if name not in never]:
            down = listed([*sorted(self._out), *self.health.dead_ports])
            message = f"The fabric cannot spare {listed(degraded)} while this is out of service: {down}."
            fix = "Repair or undrain that first, or pass --force to accept the loss."
            found.append(Finding("no-spare", "warning" if force else "error", message, degraded, fix))
        return found
