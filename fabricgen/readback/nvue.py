"""Reads a Cumulus switch from NVUE's `startup.yaml`, in the dialect up to 5.14 or the one from 5.15."""

import re
from typing import Any

from fabricgen.readback.nvue_bgp import read_routing
from fabricgen.readback.nvue_qos import NvueQos
from fabricgen.readback.nvue_words import Words
from fabricgen.readback.switch import Interface, Switch
from fabricgen.readback.tree import Section, load_yaml
from fabricgen.readback.values import Prefix, Remark, parse_address, parse_mac, parse_number, parse_prefix, quoted

FILE = "startup.yaml"
_PORT = re.compile(r"swp\d+(s\d+)?")
_SPEED = re.compile(r"(\d{1,4})([GM])")
_DEFAULT_MTU = 9216
_FEC = {"off": "none", "baser": "fc", "driver-auto": "auto"}
_HARMLESS_SYSTEM = (
    "aaa",
    "api",
    "cli",
    "config",
    "contact",
    "date-time",
    "dns",
    "grpc-tunnel",
    "lldp",
    "location",
    "log",
    "message",
    "ntp",
    "reboot",
    "security",
    "serial-console",
    "sflow",
    "snmp-server",
    "ssh-server",
    "syslog",
    "telemetry",
    "timezone",
    "wjh",
    "ztp",
)


def read_nvue(name: str, text: str) -> Switch:
    """It never raises: see `Switch.remarks`."""
    switch = Switch(name, "cumulus")
    try:
        root = Section(_settings(load_yaml(text)), "", FILE, switch.remarks)
    except ValueError as error:
        switch.remarks.append(Remark("unreadable", FILE, "", str(error)))
        return switch
    words = Words(switch.dialects)
    qos = NvueQos(root["qos"], words)
    switch.pools = qos.pools
    for port, section in root["interface"].sections(str):
        if port == "lo":
            switch.loopbacks = _addresses(section, words)
        elif port == "eth0":
            switch.management = _addresses(section, words)
            switch.management_up = "down" not in section["link"]["state"]
            root["interface"].ignore(port)
        elif _PORT.fullmatch(port):
            _port(switch, port, section, words, qos)
        else:
            root["interface"].ignore(port)
            root["interface"].remark("unknown", "", quoted(port))
        section.ignore("type", "description", "lldp", "telemetry")
    _check_legs(switch, root["interface"])
    switch.routing = read_routing(root, words)
    switch.adaptive = words.enabled(root["router"]["adaptive-routing"], False)
    _system(switch, root)
    root.close()
    return switch


def _settings(document: Any) -> Any:
    if type(document) is not list or not all(type(item) is dict for item in document):
        raise ValueError("it is not a list with a `set` entry")
    entries = [(key, value) for item in document for key, value in item.items() if key != "header"]
    if [key for key, _ in entries] != ["set"]:
        raise ValueError("it must hold one `set` entry, and nothing else but a `header`")
    return entries[0][1]


def _addresses(section: Section, words: Words) -> list[Prefix]:
    found = []
    for key, dialect in (("ip", "old"), ("ipv4", "new")):
        if key in section:
            words.saw(dialect, section, key)
            listed = section[key]["address"]
            listed.ignore("dhcp", *(name for name in listed.names() if ":" in name))
            found += [prefix for prefix, _ in listed.sections(parse_prefix)]
            section[key].choice("vrf", "default", *["mgmt"] * section.path.endswith("eth0"))
    return found


def _speed_mbps(text: str) -> int:
    if text == "auto":
        return 0
    if not (match := _SPEED.fullmatch(text)):
        raise ValueError(f"{quoted(text)} is not a speed such as 400G")
    return int(match[1]) * (1000 if match[2] == "G" else 1)


def _split(text: str) -> int:
    return 0 if text == "disabled" else parse_number(text.removesuffix("x"), 1, 8)


def _port(switch: Switch, name: str, section: Section, words: Words, qos: NvueQos) -> None:
    link = section["link"]
    section.choice("type", "swp")
    for split, _ in link["breakout"].sections(_split):
        switch.breakouts[name] = split
    if switch.breakouts.get(name, 1) != 1:
        return
    up = "down" not in link["state"]
    link["state"].ignore("up", "down")
    link.choice("duplex", "full")
    section.choice("vrf", "default")
    fec = link.choice("fec", "auto", "rs", *_FEC)
    switch.interfaces[name] = Interface(
        name,
        up,
        link.value("speed", _speed_mbps, 0),
        link.number("mtu", _DEFAULT_MTU, 552, _DEFAULT_MTU),
        _FEC.get(fec, fec),
        words.flag(link, "auto-negotiate", True),
        alias=name,
        addresses=tuple(_addresses(section, words)),
        mac=link.value("mac-address", parse_mac, ""),
        routed=True,
        link_local=True,
        adaptive=words.enabled(section["router"]["adaptive-routing"], False),
        qos=qos.of_port(section["qos"]),
    )


def _check_legs(switch: Switch, interfaces: Section) -> None:
    for name in switch.interfaces:
        number, _, leg = name.removeprefix("swp").partition("s")
        split = switch.breakouts.get(f"swp{number}", 1)
        if leg and (split == 1 or len(leg) > 1 or int(leg) >= split):
            interfaces.remark("dangling", name, f"the breakout of swp{number} makes no such port")


def _system(switch: Switch, root: Section) -> None:
    system = root["system"]
    switch.hostname = system.text("hostname")
    system.ignore(*_HARMLESS_SYSTEM)
    trim = system["forwarding"]["packet-trim"]
    profile = trim.choice("profile", "", "packet-trim-default")
    switch.trimming = trim.flag("state") and bool(profile)
    root["service"].ignore("ntp", "dns", "syslog", "lldp", "snmp-server", "telemetry")
    default_route = root["vrf"]["mgmt"]["router"]["static"]["0.0.0.0/0"]
    switch.management_gateways = [via for via, _ in default_route["via"].sections(parse_address)]
    root["vrf"].ignore("mgmt")
    root["router"].ignore("bfd")
    root.ignore("acl")  # it acts only where it is bound, and a binding is remarked on
