"""What outages do. Only the classes whose routes can change are routed again, many outages at a time.

A class is left alone when every switch keeps one of its next hops: its paths are then some of the healthy ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from fabricgen.verifier.engine import deadlock
from fabricgen.verifier.engine.bits import lowest, packed, rows_of, union, without
from fabricgen.verifier.engine.destinations import Destination
from fabricgen.verifier.engine.forwarding import Case, Fabric, Masks, Traffic, forward, upstream
from fabricgen.verifier.engine.outages import Outage

_BATCH_BITS = 2**29  # rows times arcs, which bounds the memory of one batch
_MOST_ROWS = 2**15


@dataclass(slots=True)
class Impact:
    """`lost` addresses have no port left. Those in `stranded` have no cable path from some switch that sends to them.

    `dropped` holds those that some switch cannot reach although the cables could carry it, and `example` one such
    (switch, address). `loop` is a (switch, address) whose packets circle, and `cycle` the switches of a buffer cycle.
    """

    outage: Outage
    lost: set[int]
    longest: int
    stranded: set[int] = field(default_factory=set)
    dropped: set[int] = field(default_factory=set)
    example: tuple[int, int] | None = None
    loop: tuple[int, int] | None = None
    cycle: list[int] = field(default_factory=list)


@dataclass(slots=True)
class _Job:
    """`replaced` holds the healthy rows that no longer apply, and `members` the addresses of each new row."""

    impact: Impact
    case: Case
    members: list[list[int]]
    replaced: int


class Assessor:
    def __init__(self, fabric: Fabric, healthy: Traffic) -> None:
        self.fabric, self.wiring, self.healthy = fabric, fabric.wiring, healthy
        self._width = len(fabric.destinations.classes)
        self._waiting = deadlock.waiting(self.wiring, healthy.carried)
        # A class that is already broken has no healthy paths to fall back on.
        self._broken = union(healthy.dropped.values()) | union(healthy.looping.values())
        self._batch_rows = min(_BATCH_BITS // max(len(self.wiring.heads), 1), _MOST_ROWS)
        self._islands = lru_cache(maxsize=64)(self._find_islands)

    def assess(self, outages: Iterable[Outage]) -> Iterator[Impact]:
        """In the order given."""
        jobs: list[_Job] = []
        rows = 0
        for outage in outages:
            jobs.append(job := self._job(outage, rows))
            rows += -(-len(job.members) // 8) * 8  # each job starts on a whole byte
            if max(rows, len(jobs)) >= self._batch_rows:
                yield from self._run(jobs, rows)
                jobs, rows = [], 0
        yield from self._run(jobs, rows)

    def _rerouted(self, outage: Outage) -> int:
        """The healthy rows in which a switch that still routes loses all of its next hops."""
        network, rows = self.fabric.network, self._broken
        dead = set(self.fabric.dead_peerings(outage))
        for switch in {network.peerings[number].receiver for number in dead} - outage.switches - outage.bgp_dead:
            for spread in self.healthy.tables.spreads:
                used = spread.used
                if lost := union(used.get(number, 0) for number in network.into[switch] if number in dead):
                    kept = union(used.get(number, 0) for number in network.into[switch] if number not in dead)
                    rows |= without(lost, without(kept, spread.ties.get(switch, 0)))
        for (_, link), routed in self.healthy.tables.static.items():
            if outage.bgp_dead and link in outage.session_links(self.wiring):
                rows |= routed
        return rows

    def _job(self, outage: Outage, first: int) -> _Job:
        destinations = self.fabric.destinations
        lost, touched = outage.lost_addresses(self.wiring), destinations.touched(outage.links)
        replaced, moved = self._rerouted(outage), touched | lost
        members: dict[Destination, list[int]] = {}
        for row in rows_of(replaced):
            stay = [n for n in destinations.members[row] if n not in moved] if moved else destinations.members[row]
            if stay:
                members[destinations.classes[row]] = stay
        for address in sorted(touched - lost):
            members.setdefault(destinations.classify(address, outage.links), []).append(address)
        for row in {destinations.row_of[address] for address in moved}:
            if moved.issuperset(destinations.members[row]):
                replaced |= 1 << row
        return _Job(Impact(outage, lost, 0), Case(outage, list(members), first), list(members.values()), replaced)

    def _run(self, jobs: list[_Job], rows: int) -> Iterator[Impact]:
        traffic = forward(self.fabric, [job.case for job in jobs if job.members])
        failing = upstream(self.wiring, traffic, traffic.dropped)
        any_failing, any_looping = union(failing.values()), union(traffic.looping.values())
        for job in jobs:
            own = job.case.rows
            job.impact.longest = max(self.healthy.longest(~job.replaced), traffic.longest(own))
            if own & any_failing:
                self._losses(job, failing)
            if own & any_looping:
                switch, found = next((s, found & own) for s, found in traffic.looping.items() if found & own)
                job.impact.loop = switch, job.members[lowest(found) - job.case.first][0]
        if self.wiring.plan.roce.pfc:
            self._cycles(jobs, traffic, rows)
        return (job.impact for job in jobs)

    def _find_islands(self, cut: frozenset[int]) -> list[int]:
        """For each switch, the lowest switch that it has a cable path to without the links in `cut`."""
        wiring = self.wiring
        island = [-1] * len(wiring.names)
        for start in range(len(island)):
            stack = [start] if island[start] < 0 else []
            while stack:
                if island[switch := stack.pop()] < 0:
                    island[switch] = start
                    stack += [
                        wiring.heads[arc]
                        for arc in wiring.arcs_from[switch]
                        if island[wiring.heads[arc]] < 0 and not cut.issuperset(wiring.arc_links[arc])
                    ]
        return island

    def _losses(self, job: _Job, failing: Masks) -> None:
        wiring, impact, own = self.wiring, job.impact, job.case.rows
        cut = impact.outage.session_links(wiring)
        island = self._islands(frozenset(link for link in cut if link not in wiring.address_at))
        by_island: dict[int, Masks] = defaultdict(dict)
        for switch, rows in failing.items():
            if mine := rows & own:
                by_island[island[switch]][switch] = mine >> job.case.first
        for number, switches in by_island.items():
            for row in rows_of(union(switches.values())):
                for address in job.members[row]:
                    links = wiring.addresses[address].links
                    if all(link in cut or island[wiring.far[link]] != number for link in links):
                        impact.stranded.add(address)
                        continue
                    impact.dropped.add(address)
                    if impact.example is None:
                        impact.example = next(s for s, rows in switches.items() if rows >> row & 1), address

    def _cycles(self, jobs: list[_Job], traffic: Traffic, rows: int) -> None:
        """If the healthy rows and those of all the jobs together make no cycle, then no one job does."""
        wiring, healthy, width = self.wiring, self.healthy.carried, self._width
        onward = deadlock.waiting(wiring, traffic.carried)
        together = {
            arc: healthy.get(arc, 0) | traffic.carried.get(arc, 0) << width for arc in onward.keys() | self._waiting
        }
        if not (arcs := sorted(deadlock.knot(wiring, together), key=wiring.tails.__getitem__)):
            return
        carried = packed([traffic.carried.get(arc, 0) for arc in arcs], rows)
        starts = [job.case.first // 8 for job in jobs]
        candidates = deadlock.knots(wiring, arcs, healthy, carried, starts)
        for job, start, own_arcs in zip(jobs, starts, candidates, strict=True):
            span = slice(start, start + (len(job.members) + 7) // 8)
            cut, own = job.impact.outage.session_links(wiring), {}
            for place in np.flatnonzero(own_arcs).tolist():
                arc = arcs[place]
                before = 0 if cut.issuperset(wiring.arc_links[arc]) else without(healthy.get(arc, 0), job.replaced)
                own[arc] = before | int.from_bytes(carried[place, span].tobytes(), "little") << width
            job.impact.cycle = deadlock.find_cycle(wiring, own)
