"""What the readers could not use, and the settings that the route model cannot prove."""

from collections.abc import Iterable, Iterator

from fabricgen.hardware.model import release_number
from fabricgen.ipv4 import dotted
from fabricgen.plan.model import Device
from fabricgen.readback import nic_script
from fabricgen.readback.switch import Switch
from fabricgen.readback.values import Remark, quoted
from fabricgen.verifier.ledger import Ledger

_CODES = {
    "missing": "file-missing",
    "unreadable": "file-unreadable",
    "unknown": "not-understood",
    "invalid": "invalid-value",
    "dangling": "dangling-reference",
}
_NEW_DIALECT_FROM = (5, 15)
_DEFAULT_PREFERENCE = 100


def check_remarks(ledger: Ledger, device: str, remarks: Iterable[Remark]) -> None:
    for remark in remarks:
        text = f"{remark.text} is not understood" if remark.kind == "unknown" else remark.text
        where = f"{remark.where[:200]}: " if remark.where.isprintable() and remark.where else ""
        ledger.add(_CODES[remark.kind], device, remark.file, where + text, topic=text)
        # A line of the script that is not understood may be the one that sets what seems to be missing.
        if remark.kind != "unknown" or remark.file == nic_script.FILE:
            ledger.file_is_broken(device, remark.file)


def check_switch_files(ledger: Ledger, device: Device, switch: Switch) -> None:
    check_remarks(ledger, device.name, switch.remarks)
    check_remarks(ledger, device.name, _dangling(switch))
    for text in _unprovable(switch):
        ledger.add("not-understood", device.name, switch.routing_file, f"{text} is not modelled")
    if switch.dialects:
        new = release_number(device.release) >= _NEW_DIALECT_FROM
        if where := switch.dialects.get("old" if new else "new"):
            text = (
                f"{where} is spelt as {'before' if new else 'from'} Cumulus 5.15, and the release is {device.release}"
            )
            ledger.add("wrong-dialect", device.name, switch.port_file, text)


def _dangling(switch: Switch) -> Iterator[Remark]:
    routing = switch.routing
    rules = [rule for found in routing.route_maps.values() for rule in found]
    prefix_lists, maps = {rule.prefix_list for rule in rules}, set()
    if bgp := routing.bgp:
        maps = {*bgp.redistribute.values(), *bgp.networks.values()}
        for peer in {id(neighbor.settings): neighbor.settings for neighbor in bgp.neighbors}.values():
            maps |= {peer.map_in, peer.map_out}
            prefix_lists |= {peer.prefix_list_in, peer.prefix_list_out}
    for kind, missing in (
        ("route map", maps - routing.route_maps.keys()),
        ("prefix list", prefix_lists - routing.prefix_lists.keys()),
        ("community list", {rule.community_list for rule in rules} - routing.community_lists.keys()),
    ):
        for name in sorted(missing - {""}):
            yield Remark("dangling", switch.routing_file, "", f"the {kind} {quoted(name)} is not defined")


def first_doubt(switch: Switch) -> Remark | None:
    """What makes the switch's routes a guess, if anything does."""
    unread = [remark for remark in switch.remarks if remark.kind != "dangling"]
    return next(
        iter(unread or (Remark("unknown", switch.routing_file, "", text) for text in _unprovable(switch))), None
    )


def _unprovable(switch: Switch) -> Iterator[str]:
    """Settings that are read, but that the route model leaves out."""
    routing = switch.routing
    for name, rules in routing.route_maps.items():
        if any(rule.local_preference not in (None, _DEFAULT_PREFERENCE) for rule in rules):
            yield f"the local preference in route map {quoted(name)}"
    for route in routing.static_routes:
        ports = switch.interfaces.values()
        if route.via and not any(address.holds(route.via) for port in ports for address in port.addresses):
            yield f"the static route to {route.prefix} through the indirect next hop {dotted(route.via)}"
