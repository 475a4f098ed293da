"""Runs the Batfish check: the gate, the healthy fabric, then one failure of each kind."""

from functools import cached_property
from pathlib import Path
from typing import Any

from fabricgen.batfish.address import parse_address
from fabricgen.batfish.client import connect
from fabricgen.batfish.forwarding import check_loops, check_reachability
from fabricgen.batfish.gate import check_gaps, check_parsing
from fabricgen.batfish.names import link_ends
from fabricgen.batfish.outages import HEALTHY, Outage, islands, one_of_each_kind
from fabricgen.batfish.routes import RouteComparison
from fabricgen.batfish.server import Server
from fabricgen.batfish.snapshot import make_snapshot, without_bgp
from fabricgen.batfish.wiring import check_links, check_sessions
from fabricgen.findings import CheckResult
from fabricgen.plan.model import Plan
from fabricgen.progress import Progress, silent
from fabricgen.readback.folder import load_configs

_BASE = "healthy"


def run_batfish(folder: Path, plan: Plan, address: str, progress: Progress = silent) -> CheckResult:
    """`address` is HOST[:PORT]. Raises UnavailableError if no server answers there."""
    with connect(parse_address(address)) as server:
        return check_with(server, folder, plan, progress)


def check_with(server: Server, folder: Path, plan: Plan, progress: Progress = silent) -> CheckResult:
    return _Check(server, folder, plan, progress).run()


class _Check:
    """Stops at the first stage with an error, since what follows would only repeat it."""

    def __init__(self, server: Server, folder: Path, plan: Plan, progress: Progress) -> None:
        self.server, self.plan, self.progress = server, plan, progress
        self.configs = load_configs(folder, plan)
        self.snapshot = make_snapshot(folder, plan, self.configs)
        self.cases: list[dict[str, Any]] = []
        facts = {"version": server.version, "nodes": len(self.snapshot.nodes), "complete": False, "cases": self.cases}
        self.result = CheckResult(facts={"batfish": facts})

    @cached_property
    def routes(self) -> RouteComparison:
        return RouteComparison(self.plan, self.configs)

    def run(self) -> CheckResult:
        result = self.result
        result.findings += check_gaps(self.snapshot)
        if not result.ok:
            return result
        self.progress(f"Batfish: reading {len(self.snapshot.nodes):,} nodes")
        self.server.load(_BASE, self.snapshot.files)
        result.findings += check_parsing(self.server, self.snapshot)
        for outage in (HEALTHY, *one_of_each_kind(self.plan)):
            if not result.ok:
                return result
            self.progress(f"Batfish: {f'{outage.what} down' if outage.kind else 'the healthy fabric'}")
            self._fail(outage)
            self._examine(outage)
        result.facts["batfish"]["complete"] = True
        return result

    def _fail(self, outage: Outage) -> None:
        if outage.silent:
            self.server.load(outage.kind, without_bgp(self.snapshot, self.configs.switches[outage.silent]))
        elif outage.kind:
            down = [end for place in sorted(outage.links) for end in link_ends(self.plan.links[place])]
            self.server.fork(_BASE, outage.kind, down)

    def _examine(self, outage: Outage) -> None:
        server, plan = self.server, self.plan
        findings = check_links(server, plan, outage) or check_sessions(server, plan, outage)
        wired = not findings
        if wired:
            findings = check_loops(server, plan, outage) or check_reachability(server, plan, outage)
            findings += self.routes.check(server, outage)
        self.result.findings += findings
        self.cases.append(
            {
                "failure": outage.kind or "none",
                "down": outage.what,
                "ok": not findings,
                "links": len(plan.links) - len(outage.links),
                "sessions": sum(not link.nic for link in outage.links_in_use(plan)),
                "routes": self.routes.size(outage) if wired else 0,
                "nic_ports": sum(map(len, islands(plan, outage))),
            }
        )
