"""The allocations of a plan that a later plan should keep. A lock file is these classes, field for field."""

from dataclasses import dataclass, field

from fabricgen.ipv4 import cidr, dotted
from fabricgen.plan.model import Device, Link, Plan, Port

FORMAT = 1

Leg = tuple[int, int, int]  # cage, leg, split


@dataclass(slots=True)
class DevicePin:
    name: str
    role: str
    place: str
    index: int
    asn: int
    loopback: str
    mgmt_ip: str
    aggregate: str
    rack: str
    unit: int


@dataclass(slots=True)
class LinkPin:
    """`a` and `b` are device keys. `ports` is there for the reader. `parts` has one entry for each of `cables`."""

    a: str
    b: str
    ports: str
    a_leg: Leg
    b_leg: Leg
    speed_gbps: int
    subnet: str
    cables: str
    parts: str


@dataclass(slots=True)
class Pins:
    """`places` is each server group's capacity. `devices` goes by key and `links` by `link_key`.

    The last three fields are the room's, and `physical.keep.Keep` describes them.
    """

    format: int = FORMAT
    kind: str = ""
    shape: dict[str, int] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)
    devices: dict[str, DevicePin] = field(default_factory=dict)
    links: dict[str, LinkPin] = field(default_factory=dict)
    rack_places: dict[str, str] = field(default_factory=dict)
    panel_ports: dict[str, dict[str, str]] = field(default_factory=dict)
    cable_numbers: dict[str, dict[str, int]] = field(default_factory=dict)


def link_key(link: Link, keys: dict[str, str]) -> str:
    """Names a link by its part in the topology, whatever ports it has. `keys` maps device names to keys."""
    if link.nic:
        return f"{keys[link.a.device]} NIC {link.nic} port {link.nic_port}"
    return f"{keys[link.a.device]} to {keys[link.b.device]} link {link.lane + 1}"


def leg_of(port: Port) -> Leg:
    return port.cage, port.leg, port.split


def pins_of(plan: Plan) -> Pins:
    """All but the room's three fields."""
    keys = {device.name: device.key for device in plan.devices}
    parts = {cable.name: cable.part for cable in plan.physical.cables}
    links = {
        link_key(link, keys): LinkPin(
            keys[link.a.device],
            keys[link.b.device],
            f"{link.a.name} {link.b.name}",
            leg_of(link.a),
            leg_of(link.b),
            link.speed_gbps,
            cidr(link.a.ip, 31) if link.a.ip else "",
            " ".join(link.cables),
            " ".join([parts[name] for name in link.cables]),
        )
        for link in plan.links
    }
    devices = {device.key: _device_pin(device) for device in plan.devices}
    return Pins(FORMAT, plan.design.kind, plan.design.shape, plan.design.places, devices, links)


def _device_pin(device: Device) -> DevicePin:
    return DevicePin(
        device.name,
        device.role,
        device.place,
        device.index,
        device.asn,
        dotted(device.loopback) if device.loopback else "",
        dotted(device.mgmt_ip),
        device.routing.aggregate if device.routing else "",
        device.rack,
        device.unit,
    )
