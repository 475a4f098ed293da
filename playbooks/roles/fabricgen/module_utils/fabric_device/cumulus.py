"""Cumulus Linux, through NVUE.

A change goes in as a patch of exactly what differs. `nv config replace` would need the users and their password
hashes written back, and would delete whatever was missed.
"""

from __future__ import annotations

import json
import re
from copy import deepcopy
from itertools import product
from typing import Any

from .device import Level, Way
from .host import STATE, DeviceError, assignments, failure
from .switch import Switch
from .trees import KeyPath, Tree, at, changed_paths, changes, drop, merged, put

_BGP = ("vrf", "default", "router", "bgp")
_GRACEFUL = ("router", "bgp", "graceful-shutdown")
_STAGED = f"{STATE}/staged.yaml"
# Its exit status is not documented, so what it prints counts too.
_COMPLAINT = re.compile(r"Invalid config|Failure during apply|\bfailed\b")
_LIVE_PREFIXES = (
    ("acl",),
    ("service",),
    ("router", "policy"),
    ("qos", "congestion-control"),
    ("qos", "egress-scheduler"),
    ("qos", "pfc-watchdog"),
)

LIVE = Way("apply", False)
DRAINED = Way("drain-apply", True)


class Cumulus(Switch):
    FULL = Way("apply-restart-frr", True)
    FACTORY_NAMES = ("cumulus",)
    _timer_armed = False

    def read(self) -> Tree:
        return settings_of(self.host.json("nv", "config", "show", "-o", "json"))

    def owned(self, config: Tree) -> list[KeyPath]:
        ports = [("interface", name) for name in config.get("interface", {}) if re.match(r"swp|lo$", name)]
        return [("router",), ("qos",), ("vrf", "default"), *ports]

    def kept(self, config: Tree) -> list[KeyPath]:
        ports = [("interface", name) for name in config.get("interface", {}) if name.startswith("eth")]
        return [("vrf", "mgmt"), *ports]

    def release(self) -> tuple[int, ...]:
        return _minor(assignments(self.host.read("/etc/os-release"), "=").get("VERSION_ID", ""))

    def check_fit(self, running: Tree, facts: dict[str, Any]) -> None:
        if self.release() != _minor(facts["release"]):
            found = ".".join(map(str, self.release()))
            raise DeviceError(f"it runs Cumulus {found}, and the build is for {facts['release']}. Make the two agree.")
        model = re.search(r"sn\d+", facts["model"])
        platform = self.host.run("nv", "show", "platform", "-o", "json").lower()
        if model and model[0] not in platform:
            other = re.search(r"sn\d{4}", platform)
            found = f"an {other[0].upper()}" if other else "another model"
            raise DeviceError(f"it is {found}, and the plan has an {model[0].upper()}. Correct the spec.")

    def check_free(self) -> None:
        if self._awaits_confirmation():
            raise DeviceError("an `nv config apply --confirm` is waiting on it. Confirm that, or let it run out.")
        if self.host.attempt("nv", "config", "diff").stdout.strip() not in ("", "{}", "[]"):
            raise DeviceError("root has a pending NVUE change on it. Apply it, or run `sudo nv config detach`.")

    def _awaits_confirmation(self) -> bool:
        revisions = self.host.json("nv", "config", "revision", "-o", "json")
        return any(at(revision, "state") == "confirm" for revision in revisions.values())

    def way(self, running: Tree, target: Tree) -> Way:
        return LIVE if all(_is_live(path, running) for path in changed_paths(running, target)) else DRAINED

    def choose_way(self, running: Tree, target: Tree) -> Way:
        return self.FULL if self.frr_drift(running) else self.way(running, target)

    def validate(self, running: Tree, target: Tree, way: Way) -> None:
        """A patch is checked against the switch's schema as it is staged."""
        if self.host.recall("journal").get("was_unsettled"):  # any other push has passed `check_free`
            self.settle(keep=False)
        try:
            if self._stage(running, target) and self.release() >= (5, 17):
                self._nv("verify")
        finally:
            self.host.attempt("nv", "config", "detach")

    def apply(self, running: Tree, target: Tree, way: Way, timer_s: float) -> None:
        try:
            if self._stage(running, target):
                self._timer_armed = bool(timer_s)
                self._nv("apply", "-y", *(["--confirm", f"{timer_s:.0f}s"] if timer_s else []))
        except DeviceError:
            self.host.attempt("nv", "config", "detach")
            raise
        if way == self.FULL:
            self.host.run("systemctl", "restart", "frr")

    def _stage(self, running: Tree, target: Tree) -> bool:
        """In two patches, since one may both unset and set an object only from 5.16."""
        parts: dict[str, Tree] = {"unset": {}, "set": {}}
        for path, _, after in changes(running, target):
            put(parts["unset" if after is None else "set"], path, after)
        self.host.attempt("nv", "config", "detach")
        for verb, tree in parts.items():
            if tree:
                self.host.write(_STAGED, json.dumps([{verb: tree}], indent=1))
                try:
                    self._nv("patch", _STAGED)
                finally:
                    self.host.write(_STAGED, None)
        return any(parts.values())

    def _nv(self, *words: str) -> None:
        done = self.host.attempt("nv", "config", *words)
        if done.returncode or _COMPLAINT.search(done.stdout + done.stderr):
            raise failure(done)

    def unseen_drift(self, running: Tree) -> list[str]:
        return self.frr_drift(running)

    def settle(self, keep: bool) -> None:
        if self._timer_armed if keep else self._awaits_confirmation():
            self._nv("apply", "--confirm-yes" if keep else "--confirm-no")
        self._timer_armed = False

    def save(self) -> None:
        self._nv("save")

    def peers(self, config: Tree) -> dict[str, str]:
        return {peer: str(row.get("description", "")) for peer, row in (at(config, *_BGP, "neighbor") or {}).items()}

    def addresses(self, config: Tree) -> dict[str, list[str]]:
        return {
            name: [key for key in at(row, "ipv4", "address") or at(row, "ip", "address") or {} if "." in key]
            for name, row in config.get("interface", {}).items()
            if name.startswith("swp") and not _is_down(row) and not at(row, "link", "breakout")
        }

    def routing(self, config: Tree) -> Any:
        return [config.get("router"), config.get("vrf")]

    def held(self, config: Tree, level: Level, ports: list[str]) -> Tree:
        result = _with_ports(config, ports if level >= Level.NIC_PORTS_DOWN else [], "down")
        on = "enabled" if self.release() >= (5, 15) else "on"
        if level and at(config, *_BGP):
            put(result, _GRACEFUL, on)
        for peer in self.peers(config) if level >= Level.SESSIONS_DOWN else ():
            put(result, (*_BGP, "neighbor", peer, "shutdown"), on)
        return result

    def released(self, config: Tree, ports: list[str]) -> Tree:
        result = _with_ports(config, ports, "up")
        for path in (_GRACEFUL, *((*_BGP, "neighbor", peer, "shutdown") for peer in self.peers(config))):
            drop(result, path)
        return result

    def step(self, level: Level, ports: list[str]) -> None:
        running = self.read()
        self.apply(running, self.held(self.released(running, ports), level, ports), LIVE, 0)

    def counters(self, ports: list[str]) -> dict[str, dict[str, int]]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(8) as pool:
            return dict(zip(ports, pool.map(self._port_counters, ports)))  # noqa: B905 (`strict` needs Python 3.10)

    def _port_counters(self, port: str) -> dict[str, int]:
        show = ("nv", "show", "interface", port)
        pfc = self.host.json(*show, "counters", "qos", "pfc-stats", "-o", "json")
        watchdog = self.host.json(*show, "qos", "pfc-watchdog", "status", "-o", "json")
        try:
            return {
                "pause_rx": sum(int(row["rx-pause-frames"]) for row in pfc.values()),
                "pause_tx": sum(int(row["tx-pause-frames"]) for row in pfc.values()),
                "storms": sum(int(row["deadlock-count"]) for row in watchdog.values()),
                "stormed": sum(row["status"].upper() == "DEADLOCK" for row in watchdog.values()),
            }
        except (AttributeError, KeyError, TypeError, ValueError):
            raise DeviceError(f"the PFC counters of {port} are in a form that fabricgen does not know.") from None


def _minor(release: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", release)[:2])


def _is_down(interface: Any) -> bool:
    return at(interface, "link", "state", "down") is not None


def _with_ports(config: Tree, ports: list[str], state: str) -> Tree:
    result = deepcopy(config)
    for port in ports:
        if at(result, "interface", port) is not None:
            put(result, ("interface", port, "link", "state"), {state: {}})
    return result


def _is_live(path: KeyPath, running: Tree) -> bool:
    """Only what is known to leave ports and sessions up."""
    if path[0] == "interface" and len(path) > 2:
        interface = at(running, *path[:2])
        return path[2] == "description" or (_is_down(interface) and "breakout" not in path)
    if path[:5] == (*_BGP, "neighbor"):
        return path[-1] == "description" or at(running, *path[:6]) is None
    if path[0] == "system":
        return path[1:2] not in (("forwarding",), ("global",))
    return any(path[: len(prefix)] == prefix for prefix in _LIVE_PREFIXES)


def settings_of(document: Any) -> Tree:
    """The `set` part of `nv config show`, with one key for each port or number."""
    settings: Tree = {}
    for item in document if isinstance(document, list) else [document]:
        settings = merged(settings, _unfolded(at(item, "set") or {}, ""))
    return settings


def _unfolded(value: Any, parent: str) -> Any:
    if not isinstance(value, dict):
        return ("off", "on")[value] if isinstance(value, bool) else {} if value is None else value
    result: Tree = {}
    for key, item in value.items():
        inner = _unfolded(item, str(key))
        folds = re.fullmatch(r"[\d,-]+", str(key)) or (parent in ("interface", "neighbor") and "swp" in key)
        for name in unfold(str(key)) if folds else [str(key)]:
            both = isinstance(result.get(name), dict) and isinstance(inner, dict)
            result[name] = merged(result[name], inner) if both else deepcopy(inner)
    return result


def unfold(key: str) -> list[str]:
    """`swp1-2,7,swp9s0-1` is swp1, swp2, swp7, swp9s0 and swp9s1. A bare number takes the stem before it."""
    names: list[str] = []
    stem = ""
    for part in key.split(","):
        part = stem + part if re.fullmatch(r"[\d-]+", part) else "swp" + part if part[:1].isdigit() else part
        stem = re.sub(r"[\d-]+$", "", part)
        pieces = re.split(r"(\d{1,3})-(\d{1,3})", part, maxsplit=2)
        choices: list[list[str]] = [[pieces[0]]]
        for index in range(1, len(pieces), 3):
            first, last, text = pieces[index : index + 3]
            choices += [[str(number) for number in range(int(first), int(last) + 1)], [text]]
        names += ["".join(choice) for choice in product(*choices)]
    return names
