"""Each switch's ports against its model's cages, and against the legs that the cables are in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from fabricgen.hardware.model import Cage, SwitchModel
from fabricgen.plan.model import Port
from fabricgen.readback.switch import Interface, Switch
from fabricgen.readback.values import quoted
from fabricgen.verifier.engine.wiring import Wiring
from fabricgen.verifier.ledger import Ledger

_SMALL_PORTS = 2  # Cumulus numbers them after the cages
# A code, a port, a text, and the topic under which unlike texts are one finding.
Fault = tuple[str, str, str, str]


def check_front_panels(ledger: Ledger, wiring: Wiring) -> None:
    for number, (device, switch) in enumerate(zip(wiring.devices, wiring.switches, strict=True)):
        model = wiring.plan.switch_models[device.model]
        cabled = {name: wiring.port_at(link, number) for name, link in wiring.links_of[device.name].items()}
        faults = _sonic_faults if switch.nos == "sonic" else _cumulus_faults
        for code, port, text, topic in faults(model, switch, cabled):
            if not ledger.has_fault(device.name, port):
                ledger.add(code, device.name, switch.port_file, text, port, topic=topic)


def _cumulus_faults(model: SwitchModel, switch: Switch, cabled: dict[str, Port]) -> Iterator[Fault]:
    for name in switch.interfaces:
        if port := cabled.get(name):
            if (split := switch.breakouts.get(f"swp{port.cage}", 1)) != port.split:
                text = f"its cage is split {split} ways, and the cable {port.split}"
                yield "port-lanes", name, text, ""
        elif len(cage := name[3:].partition("s")[0]) > 4 or not 0 < int(cage) <= len(model.cages) + _SMALL_PORTS:
            yield "dangling-reference", name, f"{model.name} has no such port", ""


def _sonic_faults(model: SwitchModel, switch: Switch, cabled: dict[str, Port]) -> Iterator[Fault]:
    """A port is placed in its cage by its lanes, so they must be right first."""
    if faults := list(_lane_faults(model, switch, cabled)):
        yield from faults
        return
    places = {lane: place for place, cage in enumerate(model.cages) for lane in cage.lanes}
    legs: dict[int, list[Interface]] = defaultdict(list)
    for port in switch.interfaces.values():
        if port.lanes and (place := places.get(port.lanes[0])) is not None and places.get(port.lanes[-1]) == place:
            legs[place].append(port)
        elif not places.keys().isdisjoint(port.lanes):
            yield "port-lanes", port.name, "the port's lanes are not all in one cage", ""
    for place, ports in legs.items():
        cage = model.cages[place]
        yield from _leg_faults(cage, ports, cabled)
        mode = switch.breakout_modes.get(name := f"Ethernet{cage.base}")  # the table is optional
        if mode is not None and not _fits(mode, len(cage.lanes), *[(len(p.lanes), p.speed_mbps) for p in ports]):
            yield (
                "port-cage",
                name,
                f"BREAKOUT_CFG has {quoted(mode)}, which is not how the cage's ports are set",
                "mode",
            )


def _lane_faults(model: SwitchModel, switch: Switch, cabled: dict[str, Port]) -> Iterator[Fault]:
    misplaced = set()
    for name, end in cabled.items():
        lanes = model.cages[end.cage - 1].lanes
        width = len(lanes) // end.split
        if (port := switch.interfaces.get(name)) and list(port.lanes) != lanes[end.leg * width : (end.leg + 1) * width]:
            misplaced.add(name)
            yield "port-lanes", name, "the port's lanes are not those of its cable's cage and leg", ""
    ports = switch.interfaces.values()
    used = [lane for port in ports for lane in port.lanes]
    owners: dict[int, str] = {}
    for port in sorted(ports, key=lambda port: port.name not in cabled) if len(set(used)) < len(used) else ():
        for lane in port.lanes:
            if (owner := owners.setdefault(lane, port.name)) != port.name and owner not in misplaced:
                yield "port-lanes", port.name, f"lane {lane} also belongs to {owner}", "shared lane"
    for port in ports:
        if port.name not in cabled and not 1000 <= port.speed_mbps <= len(port.lanes) * model.lane_gbps * 1000:
            yield "link-speed", port.name, f"the port's lanes cannot run at {port.speed_mbps:,} Mb/s", ""


def _leg_faults(cage: Cage, ports: list[Interface], cabled: dict[str, Port]) -> Iterator[Fault]:
    """The rules are those of sonic-config-engine/portconfig.py."""
    for port in ports:
        if port.index != str(cage.number):
            text = f"its index is {quoted(port.index)}, and its lanes are in cage {cage.number}"
            yield "port-cage", port.name, text, "index"
        if end := cabled.get(port.name):
            if port.subport != str(subport := end.leg + 1 if end.split > 1 else 0):
                text = f"its subport is {quoted(port.subport)}, and its lanes are those of {subport}"
                yield "port-cage", port.name, text, "subport"
            if port.alias != end.alias:
                text = f"it sends {quoted(port.alias)} in LLDP, and the cabling check expects {quoted(end.alias)}"
                yield "plan-drift", port.name, text, "alias"


@lru_cache(maxsize=256)
def _fits(mode: str, lanes: int, *ports: tuple[int, int]) -> bool:
    """A mode such as `2x400G[200G]` gives the number of ports and their speeds. A port is its lanes and Mb/s."""
    count = sum(map(int, re.findall(r"(\d{1,2})x", mode)))
    speeds_mbps = {int(speed) * 1000 for speed in re.findall(r"(\d{1,4})[G,\]]", mode)}
    widths = {width for width, _ in ports}
    return (len(widths) > 1 or count * min(widths) == lanes) and any(speed in speeds_mbps for _, speed in ports)
