"""Runs the checks in order, and says which of them ran."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fabricgen.findings import CheckResult, Finding
from fabricgen.plan.model import Device, Plan
from fabricgen.progress import Progress, silent
from fabricgen.readback.batches import in_batches
from fabricgen.readback.folder import load_server, load_switches
from fabricgen.verifier.checks import bgp, failures, files, front_panel, identity, limits, links, nics, roce
from fabricgen.verifier.checks.promises import Promises, count_pairs
from fabricgen.verifier.checks.server_network import ServerNetwork, domain_spans
from fabricgen.verifier.checks.suspects import Suspects
from fabricgen.verifier.codes import CHECKS, CODES
from fabricgen.verifier.engine.outages import Outage, named_outage
from fabricgen.verifier.engine.wiring import Wiring
from fabricgen.verifier.ledger import Ledger
from fabricgen.verifier.routes import Routes

_LARGE_DEVICES = 1000
_BATCH_SERVERS = 32


@dataclass(slots=True)
class Proof:
    """`routes` is None when a switch's file could not be read."""

    result: CheckResult
    routes: Routes | None


def prove(
    folder: Path,
    plan: Plan,
    failures: bool = False,
    down: Sequence[str] = (),
    progress: Progress = silent,
) -> Proof:
    step = progress if len(plan.devices) >= _LARGE_DEVICES else silent
    step(f"Reading {len(plan.switches):,} switches")
    routes = Routes(plan, load_switches(folder, plan, step))
    wiring = routes.fabric.wiring
    run = _Run(routes, named_outage(wiring, down), len(set(down)) > 1)
    step(f"Reading {len(plan.servers):,} servers")
    run.check_devices(folder, step)
    step("Computing the routes")
    read = not any(remark.kind in ("missing", "unreadable") for switch in wiring.switches for remark in switch.remarks)
    if read:
        run.check_routes(failures, progress)
    else:
        run.skipped |= dict.fromkeys(("routes", "deadlock", "failures", "down"), "a switch's file could not be read")
    left_out = {"failures": not failures, "down": not down, "deadlock": not plan.roce.pfc}
    return Proof(run.result([check for check in CHECKS if not left_out.get(check)]), routes if read else None)


class _Run:
    def __init__(self, routes: Routes, outage: Outage, several: bool) -> None:
        self.routes, self.wiring, self.outage, self.several = routes, routes.fabric.wiring, outage, several
        self.ledger = Ledger()
        self.skipped: dict[str, str] = {}
        self.broken: set[str] = set()
        self.notes: list[str] = []
        self.facts: dict[str, Any] = {}

    def check_devices(self, folder: Path, progress: Progress) -> None:
        ledger, wiring = self.ledger, self.wiring
        for device, switch in zip(wiring.devices, wiring.switches, strict=True):
            files.check_switch_files(ledger, device, switch)
        identity.check_identities(ledger, wiring, _check_servers(ledger, folder, wiring, progress))
        progress("Checking the switches")
        front_panel.check_front_panels(ledger, wiring)
        links.check_links(ledger, wiring)
        bgp.check_bgp(ledger, self.routes.fabric)
        limits.check_limits(ledger, wiring)
        roce.check_roce(ledger, wiring)

    def check_routes(self, single_failures: bool, progress: Progress) -> None:
        ledger, wiring, traffic = self.ledger, self.wiring, self.routes.healthy.traffic
        suspects = Suspects(ledger, wiring)
        promises = Promises(ledger, suspects, self.routes)
        if not promises.check_routes():
            self.broken.add("routes")
        if traffic.looping:
            self.skipped["deadlock"] = "packets loop"
        elif wiring.plan.roce.pfc and not promises.check_deadlock():
            self.broken.add("deadlock")
        if unknown := limits.check_tables(ledger, self.routes):
            self.notes.append(
                f"The route table's size is not checked: no vendor file gives it for {', '.join(unknown)}."
            )
        self.facts |= {"pairs": count_pairs(wiring), "longest_path": None if traffic.looping else len(traffic.longer)}
        if self.broken:
            self.skipped |= dict.fromkeys(("failures", "down"), "the routes are wrong with nothing down")
            return
        if single_failures:
            progress("Trying every single failure")
            self.facts["failures"] = failures.check_failures(ledger, suspects, self.routes, progress)
        if self.outage.name:
            self.facts["down"] = failures.check_down(ledger, self.routes, self.outage, self.several)

    def result(self, checks: list[str]) -> CheckResult:
        findings = sorted(self.ledger.findings(), key=_place)
        failed = self.broken | self.ledger.at_fault.keys()
        if "files" in failed:
            # Routes computed without a setting prove nothing about the fabric that has it.
            unproved = [name for name in ("routes", "deadlock", "failures", "down") if name not in failed]
            self.skipped = dict.fromkeys(unproved, "a file is not understood") | self.skipped
        rows = [
            {
                "name": name,
                "title": CHECKS[name],
                "status": "failed" if name in failed else "skipped" if name in self.skipped else "passed",
                "reason": "" if name in failed else self.skipped.get(name, ""),
            }
            for name in checks
        ]
        plan = self.wiring.plan
        size = {"switches": len(plan.switches), "servers": len(plan.servers), "addresses": len(self.wiring.addresses)}
        return CheckResult(findings, {"name": plan.name, **size, "checks": rows, **self.facts, "notes": self.notes})


def _place(finding: Finding) -> int:
    return list(CHECKS).index(CODES[finding.code].check)


def _check_servers(ledger: Ledger, folder: Path, wiring: Wiring, progress: Progress) -> identity.Claims:
    """Each is dropped once it is checked, so that they are never all in memory. Returns their addresses."""
    plan, addresses = wiring.plan, identity.Claims()
    spans = domain_spans(plan)

    def check(devices: Sequence[Device]) -> tuple[Ledger, list[tuple[int, identity.Claim]]]:
        found, claims = Ledger(), []
        for device in devices:
            server = load_server(folder, plan, device)
            files.check_remarks(found, device.name, server.remarks)
            lengths_m = {port: plan.links[link].length_m for port, link in wiring.links_of[device.name].items()}
            nics.check_nics(found, plan, device, server, lengths_m)
            network = ServerNetwork(found, plan, device, server)
            network.check(spans)
            claims += network.claims()
        return found, claims

    for found, claims in in_batches(check, plan.servers, _BATCH_SERVERS, progress, "servers checked"):
        ledger.merge(found)
        for address, claim in claims:
            addresses.add(address, claim)
    return addresses
