"""The promises under every single failure, or under a given outage, and the blast radius of each kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from fabricgen.phrases import listed
from fabricgen.progress import Progress
from fabricgen.readback.batches import in_batches
from fabricgen.verifier.checks.promises import chain
from fabricgen.verifier.checks.suspects import Suspects
from fabricgen.verifier.engine.impact import Impact
from fabricgen.verifier.engine.outages import Outage, single_failures
from fabricgen.verifier.engine.wiring import Wiring
from fabricgen.verifier.ledger import Ledger
from fabricgen.verifier.routes import Routes

_BATCH_FAILURES = 256
_SWALLOWED = "a bond sees only carrier, so it keeps sending into a switch whose BGP is dead; drain the switch"
_STRANDED = "no cable path is left between some NICs"
_LOST = "an address whose every port is down is lost"
# What is broken, a sentence on it, and the switches at which it shows.
Breach = tuple[str, str, list[int]]


@dataclass(slots=True)
class BlastRadius:
    """The worst of each figure over the failures of one kind.

    A NIC is lost when no port of it works, and degraded when it loses a port or some senders. `broken` counts the
    failures that break a promise. `unavoidable` says what the design itself gives up.
    """

    kind: str
    cases: int = 0
    nics_lost: int = 0
    nics_degraded: int = 0
    addresses_lost: int = 0
    nic_gbps_lost: int = 0
    fabric_gbps_lost: int = 0
    bandwidth_lost_percent: float = 0
    longest_path: int = 0
    broken: int = 0
    worst: str = ""
    unavoidable: list[str] = field(default_factory=list)


class _Meter:
    def __init__(self, wiring: Wiring) -> None:
        self.wiring, self.links = wiring, wiring.plan.links
        self.nic_of = [(address.server, address.endpoint.nic) for address in wiring.addresses]
        self.ports = Counter(self.nic_of[address] for address in wiring.address_at.values())
        self.total_gbps = sum(link.speed_gbps for link in self.links)
        self.rows: dict[str, BlastRadius] = {}
        self._worst: dict[str, tuple[int, ...]] = {}

    def record(self, impact: Impact, broken: bool) -> None:
        outage, address_at = impact.outage, self.wiring.address_at
        cut = outage.session_links(self.wiring)
        hit = Counter(self.nic_of[address_at[link]] for link in cut if link in address_at)
        lost = sum(count == self.ports[nic] for nic, count in hit.items())
        degraded = len(hit.keys() | {self.nic_of[address] for address in impact.stranded | impact.dropped}) - lost
        gbps = sum(self.links[link].speed_gbps for link in cut)
        nic_gbps = sum(self.links[link].speed_gbps for link in cut if link in address_at)
        row = self.rows.get(outage.kind) or self.rows.setdefault(outage.kind, BlastRadius(outage.kind))
        row.cases += 1
        row.broken += broken
        row.nics_lost, row.nics_degraded = max(row.nics_lost, lost), max(row.nics_degraded, degraded)
        row.addresses_lost = max(row.addresses_lost, len(impact.lost))
        row.nic_gbps_lost = max(row.nic_gbps_lost, nic_gbps)
        row.fabric_gbps_lost = max(row.fabric_gbps_lost, gbps - nic_gbps)
        row.bandwidth_lost_percent = max(row.bandwidth_lost_percent, round(100 * gbps / self.total_gbps, 3))
        row.longest_path = max(row.longest_path, impact.longest)
        if (gravity := (broken, lost, degraded, gbps)) > self._worst.get(outage.kind, ()):
            self._worst[outage.kind], row.worst = gravity, outage.name
        swallows = bool(outage.bgp_dead and len(hit) > lost) and self.wiring.plan.design.attachment == "bonded"
        for applies, note in ((impact.lost, _LOST), (impact.stranded, _STRANDED), (swallows, _SWALLOWED)):
            if applies and note not in row.unavoidable:
                row.unavoidable.append(note)


def _breaches(wiring: Wiring, impact: Impact) -> Iterator[Breach]:
    def ends(switch: int, address: int) -> list[int]:
        return [switch, *(wiring.far[link] for link in wiring.addresses[address].links)]

    promised = wiring.plan.design.max_switches_degraded
    if impact.loop:
        switch, address = impact.loop
        yield "loop", f"packets to {wiring.addresses[address]} circle near {wiring.names[switch]}", ends(*impact.loop)
        return
    if impact.example:
        switch, address = impact.example
        more = f" and {len(impact.dropped) - 1:,} more addresses" if len(impact.dropped) > 1 else ""
        text = f"the NICs of {wiring.names[switch]} cannot reach {wiring.addresses[address]}{more}"
        yield "unreachable", text, ends(*impact.example)
    elif impact.longest > promised:
        near = [wiring.far[link] for link in sorted(impact.outage.session_links(wiring))[:1]]
        yield "path-length", f"a path crosses {impact.longest} switches, and the design promises {promised}", near
    if impact.cycle:
        cycle = chain(wiring, [*impact.cycle, impact.cycle[0]])
        yield "deadlock", f"the PFC buffers wait on each other: {cycle}", impact.cycle


def _condition(outage: Outage) -> str:
    return f"with BGP dead on {outage.name}" if outage.bgp_dead else f"with {outage.name} down"


def check_failures(ledger: Ledger, suspects: Suspects, routes: Routes, progress: Progress) -> list[dict[str, Any]]:
    wiring = routes.fabric.wiring
    meter = _Meter(wiring)
    first: dict[str, tuple[Outage, Breach]] = {}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    assessor, outages = routes.assessor, list(single_failures(wiring))
    batches = in_batches(lambda some: list(assessor.assess(some)), outages, _BATCH_FAILURES, progress, "failures tried")
    for impact in (impact for batch in batches for impact in batch):
        breaches = list(_breaches(wiring, impact))
        meter.record(impact, bool(breaches))
        # The promise covers one switch at a time.
        several = len(impact.outage.switches) > 1
        for breach in breaches[:1] if several else breaches:
            code = "rack-failure" if several else f"failure-{breach[0]}"
            first.setdefault(code, (impact.outage, breach))
            counts[code][impact.outage.kind] += 1
    for code, (outage, (_, text, near)) in first.items():
        cases = ", ".join(f"{count:,} {kind}" for kind, count in counts[code].items())
        text = f"{_condition(outage)}, {text} (failures that do this: {cases})"
        if code == "rack-failure":
            names = [wiring.names[switch] for switch in sorted(outage.switches)]
            ledger.add(code, names[0], "", text, others=names, failures=dict(counts[code]))
        else:
            suspects.add(code, text, near, always=True, failures=dict(counts[code]), example=outage.name)
    return [asdict(row) for row in meter.rows.values()]


def check_down(ledger: Ledger, routes: Routes, outage: Outage, several: bool) -> dict[str, Any]:
    """`several` says that the outage is more than the one failure that the design allows for."""
    wiring = routes.fabric.wiring
    impact = next(routes.assessor.assess([outage]))
    breaches = list(_breaches(wiring, impact))
    for kind, text, near in breaches:
        names = [wiring.names[switch] for switch in near]
        ledger.add(f"down-{kind}", names[0], "", f"{_condition(outage)}, {text}", others=names)
    for numbers, code, effect in (
        (impact.stranded, "down-unreachable" if several else "down-loss", "no cable path is left from some NICs to"),
        (impact.lost, "down-loss", "no port is left on"),
    ):
        if addresses := [wiring.addresses[number] for number in sorted(numbers)]:
            text = f"{_condition(outage)}, {effect} {listed(map(str, addresses), 3)}"
            ledger.add(code, addresses[0].server, "", text, others=[address.server for address in addresses])
    meter = _Meter(wiring)
    meter.record(impact, bool(breaches or (several and impact.stranded)))
    return asdict(meter.rows[outage.kind])
