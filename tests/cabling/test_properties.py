"""Plants faults at random, then does what the findings say."""

import random
from collections import Counter, defaultdict

import pytest

from tests.cabling.support import FABRICS, Floor, codes


class Vandal:
    """Each kind of fault returns its moves, as groups of ports, and the codes that may name it."""

    def __init__(self, floor, seed):
        self.floor, self.random = floor, random.Random(seed)
        self.plugs = defaultdict(list)
        devices = floor.plan.by_name()
        for cable in floor.plan.physical.cables:
            for end in (cable.a, cable.b):
                if end.device in devices:
                    self.plugs[end.device, end.cage, end.connector] += [(end.device, p) for p in end.ports.split()]
        self.spares = Counter()

    def alike(self, count):
        """Plugs of one device with as many links each."""
        (device, _, _), first = self.random.choice(list(self.plugs.items()))
        found = [
            sorted(ports, key=lambda end: self.floor.ports[end].leg)
            for plug, ports in self.plugs.items()
            if plug[0] == device and len(ports) == len(first)
        ]
        return self.random.sample(found, count) if len(found) >= count else []

    def swap(self):
        return self.alike(2)

    def rotation(self):
        return self.alike(self.random.randint(3, 5))

    def any_two_ports(self):
        return [[end] for end in self.random.sample(list(self.floor.ports), 2)]

    def crossed_legs(self):
        port = self.random.choice(list(self.floor.ports.values()))
        legs = self.floor.of(port.device, port.cage)
        return [[end] for end in self.random.sample(legs, 2)] if len(legs) > 1 else []

    def devices(self):
        first = self.random.choice(self.floor.plan.devices)
        names = [port for _, port in self.floor.of(first.name)]
        same = [d for d in self.floor.plan.devices if d.role == first.role and d is not first]
        same = [d for d in same if [port for _, port in self.floor.of(d.name)] == names]
        return [self.floor.of(first.name), self.floor.of(self.random.choice(same).name)] if same else []

    def empty_cage(self, switch, like):
        self.spares[switch.name] += 1
        cage = len(self.floor.plan.switch_models[switch.model].cages) + 1 - self.spares[switch.name]
        return self.floor.spare(switch.name, cage, like) if cage > len(switch.breakouts) else []

    def wrong_cage(self):
        switch = self.random.choice(self.floor.plan.switches)
        ports = self.floor.of(switch.name, self.random.choice(switch.breakouts).cage)
        spare = self.empty_cage(switch, ports)
        return [ports, spare] if spare else []

    def plant(self):
        """Returns the ports that the fault touched, and how many plugs it moved."""
        floor, kind = self.floor, self.random.randrange(8)
        if kind == 0:
            end = self.random.choice(list(floor.ports))
            floor.remove(end)
            return {end, floor.planned[end]}, 1
        if kind == 1:
            switches = self.random.sample([s for s in floor.plan.switches if s.role == floor.plan.switches[0].role], 2)
            ends = [end for switch in switches for end in self.empty_cage(switch, floor.of(switch.name)[:1])]
            if len(ends) == 2:
                floor.connect(*ends)
            return set(ends) if len(ends) == 2 else set(), 1
        kinds = (self.swap, self.rotation, self.any_two_ports, self.crossed_legs, self.devices, self.wrong_cage)
        groups = kinds[kind - 2]()
        floor.rotate(*groups)
        return {end for group in groups for end in group}, len(groups)


@pytest.mark.parametrize("name", FABRICS)
def test_a_correct_fabric_has_no_finding(name):
    floor = Floor(name)
    for only in (None, lambda device: not device.is_server):
        result = floor.check(only)
        assert result.findings == []
        assert result.facts["links"]["correct"] == len(floor.plan.links)


@pytest.mark.parametrize("name", FABRICS)
def test_the_moves_restore_the_plan(name):
    for seed, count in enumerate((3, 8, 20, 50)):
        floor = Floor(name)
        vandal = Vandal(floor, seed)
        for _ in range(count):
            vandal.plant()
        result = floor.check()
        assert result.ok == (floor.cables == floor.planned)
        floor.apply(result)
        assert floor.cables == floor.planned, seed


@pytest.mark.parametrize("name", FABRICS)
def test_one_fault_is_one_finding_with_no_more_moves_than_made_it(name):
    for seed in range(10):
        floor = Floor(name)
        _, moved = Vandal(floor, seed).plant()
        result = floor.check()
        assert len(result.findings) == (floor.cables != floor.planned), (seed, codes(result))
        assert sum(len(finding.details["moves"]) for finding in result.findings) <= moved, seed


@pytest.mark.parametrize("name", ["zcube", "rail"])
def test_slips_at_both_ends_of_one_cable_take_no_more_moves_than_made_them(name):
    vandal = Vandal(Floor(name), 1)
    plugs = [sorted(ports, key=lambda end: vandal.floor.ports[end].leg) for ports in vandal.plugs.values()]
    for end in vandal.random.sample(list(vandal.floor.ports), 10):
        floor = Floor(name)
        for side in (end, floor.planned[end]):
            own = next(plug for plug in plugs if side in plug)
            others = [plug for plug in plugs if plug != own and plug[0][0] == side[0] and len(plug) == len(own)]
            floor.rotate(own, vandal.random.choice(others))
        result = floor.check()
        assert 0 < sum(len(finding.details["moves"]) for finding in result.findings) <= 4, end
        floor.apply(result)
        assert floor.cables == floor.planned


def test_faults_that_share_no_cable_are_one_finding_each():
    floor = Floor("panels")
    vandal, touched, planted = Vandal(floor, 1), set(), 0
    while planted < 50:
        before = dict(floor.cables)
        ends, _ = vandal.plant()
        ends |= {floor.planned[end] for end in ends if end in floor.planned}
        if floor.cables == before or ends & touched:
            floor.cables = before
        else:
            touched, planted = touched | ends, planted + 1
    result = floor.check()
    assert len(result.findings) == 50
    floor.apply(result)
    assert floor.cables == floor.planned


@pytest.mark.parametrize("name", ["zcube", "rail"])
def test_with_half_the_dumps_a_wrong_link_is_never_counted_correct(name):
    for seed in range(15):
        floor = Floor(name)
        vandal = Vandal(floor, seed)
        for _ in range(10):
            vandal.plant()
        asked = {device.name for device in floor.plan.devices if vandal.random.random() < 0.5}
        right = [a for a, b in floor.planned.items() if a < b and floor.cables.get(a) == b and {a[0], b[0]} & asked]
        counts = floor.check(lambda device, asked=asked: device.name in asked).facts["links"]
        assert counts["correct"] == len(right)
        assert min(counts.values()) >= 0
