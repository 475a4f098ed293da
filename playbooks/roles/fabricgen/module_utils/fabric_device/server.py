"""A GPU server. Its config is a map from each file's place to its text."""

from __future__ import annotations

import shutil
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from .device import Device, Way
from .host import STATE, DeviceError
from .trees import KeyPath, Tree, at

try:
    import yaml
except ImportError:  # it comes with netplan, and servers without netplan need neither
    yaml = None  # type: ignore[assignment]

NETPLAN = "/etc/netplan/60-fabricgen.yaml"
_QOS_UNIT = "fabricgen-roce-qos.service"

FILES = Way("files", False)


class Server(Device):
    FULL = Way("files-and-nics", True)

    def read(self) -> Tree:
        names = {*self.intent, *self.last_intent()}
        return {name: text for name in sorted(names) if (text := self.host.read(name)) is not None}

    def owned(self, config: Tree) -> list[KeyPath]:
        return [(name,) for name in config]

    def kept(self, config: Tree) -> list[KeyPath]:
        return []

    def check_fit(self, running: Tree, facts: dict[str, Any]) -> None:
        links, network = self.host.links(), _network(self.intent)
        named = _interfaces(network)
        default = {route.get("dev") for route in self.host.json("ip", "-j", "route", "show", "default")}
        for name, link in links.items():
            reached = facts.get("address") in [address.partition("/")[0] for address in link["addresses"]]
            if name in named and (reached or name in default):
                raise DeviceError(f"the build would configure {name}, which carries its management. Correct the spec.")
        absent = [
            name for name, row in network.get("ethernets", {}).items() if name not in links and "match" not in row
        ]
        if absent:
            raise DeviceError(f"it has no interface {absent[0]}. Name its ports as the plan does, or change the spec.")

    def way(self, running: Tree, target: Tree) -> Way:
        changed = _changed(running, target)
        resets = NETPLAN in changed or _QOS_UNIT in _units_of(changed)
        return self.FULL if resets else FILES

    def choose_way(self, running: Tree, target: Tree) -> Way:
        return self.FULL if self.unseen_drift(running) else self.way(running, target)

    def validate(self, running: Tree, target: Tree, way: Way) -> None:
        if NETPLAN not in _changed(running, target):
            return
        stage = f"{STATE}/stage"
        try:
            for path in self.host.path("/etc/netplan").glob("*.yaml"):
                self.host.write(f"{stage}/etc/netplan/{path.name}", self.host.read(f"/etc/netplan/{path.name}"))
            self.host.write(stage + NETPLAN, target.get(NETPLAN))
            self.host.run("netplan", "generate", "--root-dir", stage)
        finally:
            shutil.rmtree(self.host.path(stage), ignore_errors=True)

    def apply(self, running: Tree, target: Tree, way: Way, timer_s: float) -> None:
        changed = {*running, *target} if way == self.FULL else _changed(running, target)
        network_changed = NETPLAN in _changed(running, target) or bool(self._missing_addresses(target))
        for unit in _units(running) - _units(target):
            self.host.attempt("systemctl", "stop", unit)
            self.host.attempt("systemctl", "disable", unit)
        for name in _changed(running, target):
            text = target.get(name)
            self.host.write(name, text, 0o600 if name == NETPLAN else 0o755 if (text or "")[:2] == "#!" else 0o644)
        if network_changed:
            self._apply_netplan(running, target)
        for name in sorted(changed & target.keys()):
            if name.startswith("/etc/sysctl.d/"):
                self.host.run("sysctl", "-p", name)
        if any(name.startswith("/etc/lldpd.d/") for name in changed):
            self.host.attempt("systemctl", "try-restart", "lldpd")
        if units := _units_of(changed):
            self.host.run("systemctl", "daemon-reload")
            if wanted := sorted(units & _units(target)):
                self.host.run("systemctl", "enable", *wanted)
                self.host.run("systemctl", "restart", *wanted)

    def _apply_netplan(self, running: Tree, target: Tree) -> None:
        """netplan leaves behind a bond that its files no longer name."""
        links = self.host.links()
        for bond in _network(running).get("bonds", {}).keys() - _network(target).get("bonds", {}).keys():
            if at(links, bond, "kind") == "bond":
                self.host.run("ip", "link", "delete", bond)
        self.host.run("netplan", "apply")

    def _missing_addresses(self, config: Tree) -> list[str]:
        """networkd sets no address on a link without carrier."""
        links = self.host.links()
        return [
            f"{name} lacks {address}"
            for name, row in _interfaces(_network(config)).items()
            for address in row.get("addresses", [])
            if name not in links or (links[name]["up"] and address not in links[name]["addresses"])
        ]

    def _stopped(self, config: Tree) -> list[str]:
        units = sorted(_units(config))
        states = self.host.attempt("systemctl", "is-active", *units).stdout.split() if units else []
        return [
            f"{unit} is not running" for number, unit in enumerate(units) if states[number : number + 1] != ["active"]
        ]

    def unseen_drift(self, running: Tree) -> list[str]:
        same = {name: text for name, text in running.items() if self.intent.get(name) == text}
        return [f"~ {fault}" for fault in self._missing_addresses(same) + self._stopped(same)]

    def faults(self, target: Tree) -> list[str]:
        return self._missing_addresses(target) + self._stopped(target)

    def settle(self, keep: bool) -> None:
        """A server has no timer of its own."""

    def save(self) -> None:
        """The files are the saved config."""


def _changed(running: Tree, target: Tree) -> set[str]:
    return {name for name in {*running, *target} if running.get(name) != target.get(name)}


def _units(config: Tree) -> set[str]:
    return {PurePosixPath(name).name for name in config if name.endswith(".service")}


def _units_of(names: set[str]) -> set[str]:
    """A unit and the program that it runs share a name."""
    return {
        f"{PurePosixPath(name).stem}.service" for name in names if PurePosixPath(name).name.startswith("fabricgen-")
    }


def _network(config: Tree) -> Tree:
    return _parsed(config[NETPLAN]) if NETPLAN in config else {}


@cache
def _parsed(netplan: str) -> Tree:
    if yaml is None:
        raise DeviceError("its Python has no yaml module, which comes with netplan. Install netplan.io.")
    try:
        network = at(yaml.load(netplan, getattr(yaml, "CSafeLoader", yaml.SafeLoader)), "network")
    except yaml.YAMLError:
        return {}  # a hand edit; `netplan generate` judges the new file
    return network if isinstance(network, dict) else {}


def _interfaces(network: Tree) -> Tree:
    kinds = ("ethernets", "bonds", "vlans", "bridges")
    return {name: row or {} for kind in kinds for name, row in (network.get(kind) or {}).items()}
