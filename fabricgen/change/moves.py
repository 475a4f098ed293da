"""What a new plan fails to keep of a lock."""

from collections.abc import Iterator

from fabricgen.plan.pins import DevicePin, Leg, LinkPin, Pins

_DEVICE_FIELDS = {
    "name": "name",
    "asn": "ASN",
    "loopback": "loopback",
    "mgmt_ip": "management address",
    "rack": "rack",
    "unit": "unit",
}


def moves(old: Pins, new: Pins) -> list[str]:
    """A device may come or go with its links. A link that goes from between two that stay is a move."""
    found = [] if old.kind == new.kind else [f"topology: {old.kind} -> {new.kind}"]
    gone, come = sorted(old.places.keys() - new.places.keys()), sorted(new.places.keys() - old.places.keys())
    if gone and come:
        # A server's key holds its group's name, so a renamed group looks like other servers in the same places.
        found.append(f"server groups: {', '.join(gone)} -> {', '.join(come)} (for other host names, use naming.server)")
    for key, device in old.devices.items():
        if key in new.devices and (changes := list(_device_changes(device, new.devices[key]))):
            found.append(f"{device.name}: {', '.join(changes)}")
    for key, link in old.links.items():
        if key in new.links:
            if changes := list(_link_changes(link, new.links[key])):
                found.append(f"{key}: {', '.join(changes)}")
        elif link.a in new.devices and link.b in new.devices:
            found.append(f"{key}: removed (cable {link.cables})")
    return found


def _device_changes(old: DevicePin, new: DevicePin) -> Iterator[str]:
    for field, title in _DEVICE_FIELDS.items():
        if (before := getattr(old, field)) != (after := getattr(new, field)):
            yield f"{title} {before or 'none'} -> {after or 'none'}"


def _link_changes(old: LinkPin, new: LinkPin) -> Iterator[str]:
    for before, after in (
        (_end(old.a, old.a_leg), _end(new.a, new.a_leg)),
        (_end(old.b, old.b_leg), _end(new.b, new.b_leg)),
        (f"{old.speed_gbps}G", f"{new.speed_gbps}G"),
        (old.subnet or "unnumbered", new.subnet or "unnumbered"),
        (f"cable {old.cables} ({old.parts})", f"cable {new.cables} ({new.parts})"),
    ):
        if before != after:
            yield f"{before} -> {after}"


def _end(device: str, leg: Leg) -> str:
    return f"{device} cage {leg[0]}" + (f" leg {leg[1] + 1}/{leg[2]}" if leg[2] > 1 else "")
