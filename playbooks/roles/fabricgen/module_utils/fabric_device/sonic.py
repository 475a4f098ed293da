"""Community SONiC. Commands and exit codes follow config/main.py of sonic-utilities."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from copy import deepcopy
from typing import Any

from . import sonic_changes
from .device import Level, Way
from .host import STATE, DeviceError, assignments, failure, wait_for
from .switch import Switch
from .trees import KeyPath, Tree, at, changes, leaves, patched

DB, FRR = "config_db", "frr.conf"
_METADATA = (DB, "DEVICE_METADATA", "localhost")
_FRR_FOLDER = "/etc/sonic/frr"  # the bgp container, where vtysh runs, sees it as /etc/frr
_STAGED_FRR = "fabricgen-staged.conf"
_STAGED_DB = f"{STATE}/staged-golden.json"  # 202411 validates a file only if its name has "golden" in it
_SWSS_SETTLES_S = 120
_YANG = "/usr/local/yang-models"
_YANG_CHECK = (
    "import json, sys, sonic_yang; models = sonic_yang.SonicYang(sys.argv[1]); models.loadYangModel(); "
    "models.loadData(json.load(open(sys.argv[2]))); models.validate_data_tree()"
)
_DRAIN_MARK = "! fabricgen drain\n"
_DRAIN_LINES = {Level.LAST_RESORT: "bgp graceful-shutdown", Level.SESSIONS_DOWN: "bgp shutdown"}

SAVE = Way("save", False)
LIVE = Way("patch", False)
RESTART = Way("restart-bgp", True)


class Sonic(Switch):
    FULL = Way("reload", True)
    FACTORY_NAMES = ("sonic",)

    def read(self) -> Tree:
        tables = self.host.json("sonic-cfggen", "-d", "--print-data")
        return {DB: tables, FRR: self.host.read(f"{_FRR_FOLDER}/{FRR}") or ""}

    def owned(self, config: Tree) -> list[KeyPath]:
        return [(FRR,), *((DB, table) for table in config[DB] if table in sonic_changes.FABRIC_TABLES)]

    def kept(self, config: Tree) -> list[KeyPath]:
        return [(*_METADATA, "mac"), *((DB, table) for table in config[DB] if table.startswith("MGMT_"))]

    def kept_differences(self, running: Tree) -> list[str]:
        return [name for name in super().kept_differences(running) if not name.endswith(" mac")]

    def check_fit(self, running: Tree, facts: dict[str, Any]) -> None:
        found, wanted = at(running, *_METADATA) or {}, at(self.intent, *_METADATA) or {}
        version = assignments(self.host.read("/etc/sonic/sonic_version.yml"), ":")
        stated = " ".join(version.get(key, "") for key in ("release", "branch", "build_version"))
        platform, sku = found.get("platform"), wanted.get("hwsku")
        if not found.get("mac"):
            raise DeviceError("its CONFIG_DB has no MAC. Set DEVICE_METADATA's mac from `show platform syseeprom`.")
        if platform != wanted.get("platform"):
            raise DeviceError(f"it is a {platform}, and the plan has a {wanted.get('platform')}. Correct the spec.")
        if facts["release"] not in stated:
            release = stated.split()[0] if stated.split() else "an unknown release"
            raise DeviceError(f"it runs SONiC {release}, and the build is for {facts['release']}. Make the two agree.")
        if facts.get("mac") and facts["mac"].lower() != found["mac"].lower():
            raise DeviceError(f"its MAC is {found['mac']}, and the spec says {facts['mac']}. Is it the right switch?")
        if sku != found.get("hwsku") and not self.host.path(f"/usr/share/sonic/device/{platform}/{sku}").is_dir():
            raise DeviceError(f"its image has no SKU {sku}. Install an image that has.")
        for name in ("/etc/sonic/minigraph.xml", "/etc/sonic/golden_config_db.json"):
            if self.host.path(name).exists():
                raise DeviceError(f"{name} would reset the routing mode at a reload and delete frr.conf. Move it away.")

    def check_free(self) -> None:
        """SONiC has no pending changes."""

    def way(self, running: Tree, target: Tree) -> Way:
        if not sonic_changes.patchable(running[DB], target[DB]):
            return self.FULL
        if sonic_changes.frr_additions(running[FRR], target[FRR]) is None:
            return RESTART
        return SAVE if running == target else LIVE

    def choose_way(self, running: Tree, target: Tree) -> Way:
        way = self.way(running, target)
        if way == self.FULL or (running[DB] != target[DB] and self._replace(running, target, "-d").returncode):
            return self.FULL
        return RESTART if self.frr_drift(running) else way

    def validate(self, running: Tree, target: Tree, way: Way) -> None:
        if target[FRR] and self.frr_running():  # a switch whose bgp container is down must still be repairable
            self._vtysh_file(target[FRR], "-C")
        # Without the models on the host, `config reload` still validates before it stops anything.
        if way == self.FULL and self.host.path(_YANG).is_dir():
            self.host.write(_STAGED_DB, json.dumps(target[DB]))
            try:
                self.host.run(sys.executable, "-c", _YANG_CHECK, _YANG, _STAGED_DB)
            finally:
                self.host.write(_STAGED_DB, None)
        if way == self.FULL:
            self._await_swss()

    def _await_swss(self) -> None:
        """`config reload` would make the switch wait too, but drained."""
        asked = self.host.attempt("systemctl", "show", "swss", "--property", "ActiveEnterTimestampMonotonic", "--value")
        if (started_us := asked.stdout.strip()).isdecimal():
            time.sleep(max(0, min(_SWSS_SETTLES_S, int(started_us) / 1e6 + _SWSS_SETTLES_S - time.monotonic())))

    def apply(self, running: Tree, target: Tree, way: Way, timer_s: float) -> None:
        self._install_frr(target[FRR])
        if way == self.FULL:
            self._reload(target[DB], force=not timer_s)
            return
        if running[DB] != target[DB] and (done := self._replace(running, target)).returncode:
            raise failure(done)
        if way == RESTART:
            self.host.attempt("systemctl", "reset-failed", "bgp")  # the unit allows three starts in 20 minutes
            self.host.run("systemctl", "restart", "bgp")
        elif added := sonic_changes.frr_additions(running[FRR], target[FRR]):
            self._vtysh_file(added)

    def _install_frr(self, text: str) -> None:
        self.host.write(f"{_FRR_FOLDER}/{FRR}", text or None, 0o644)

    def _vtysh_file(self, text: str, *options: str) -> None:
        self.host.write(f"{_FRR_FOLDER}/{_STAGED_FRR}", text, 0o640)
        try:
            self.host.run("vtysh", *options, "-f", f"/etc/frr/{_STAGED_FRR}")
        finally:
            self.host.write(f"{_FRR_FOLDER}/{_STAGED_FRR}", None)

    def _replace(self, running: Tree, target: Tree, *options: str) -> Any:
        tables = patched(self.read()[DB], changes(running[DB], target[DB]))
        name = f"/run/fabricgen-patch-{os.getpid()}.json"
        self.host.write(name, json.dumps({table: rows for table, rows in tables.items() if rows}))
        try:
            return self.host.attempt("config", "replace", *options, name)
        finally:
            self.host.write(name, None)

    def _reload(self, tables: Tree, force: bool) -> None:
        """A switch that has just started refuses a reload. A push waits for it, and a rollback does not."""
        self.host.write(_STAGED_DB, json.dumps(tables))
        tries = []

        def ran() -> bool:
            tries.append(self.host.attempt("config", "reload", "-y", *(["-f"] if force else []), _STAGED_DB))
            return "Retry later" not in tries[-1].stdout + tries[-1].stderr

        try:
            wait_for(ran, self.host.timeout_s, poll_s=2)
        finally:
            self.host.write(_STAGED_DB, None)
        if tries[-1].returncode:
            raise failure(tries[-1])

    def unseen_drift(self, running: Tree) -> list[str]:
        try:
            saved = json.loads(self.host.read("/etc/sonic/config_db.json") or "{}")
        except ValueError:
            saved = {}
        saved = self.released({DB: saved, FRR: ""}, self.host.recall("drain").get("ports", []))[DB]
        live = (path for path, value in leaves(self.intent[DB]) if at(running[DB], *path) == value)
        unsaved = any(at(saved, *path) != at(running[DB], *path) for path in live)
        return self.frr_drift(running) + ["~ /etc/sonic/config_db.json: a reboot would load another config"] * unsaved

    def settle(self, keep: bool) -> None:
        """SONiC has no timer of its own."""

    def save(self) -> None:
        self.host.run("config", "save", "-y")

    def peers(self, config: Tree) -> dict[str, str]:
        descriptions = dict(re.findall(r"^ neighbor (\S+) description (.*)$", config[FRR], re.M))
        members = re.findall(r"^ neighbor (\S+) (?:interface )?peer-group \S+$", config[FRR], re.M)
        numbered = re.findall(r"^ neighbor ([\d.]+) remote-as ", config[FRR], re.M)
        return {peer: descriptions.get(peer, "") for peer in members + numbered}

    def addresses(self, config: Tree) -> dict[str, list[str]]:
        ports = config[DB].get("PORT", {})
        found: dict[str, list[str]] = {name: [] for name, row in ports.items() if row.get("admin_status") == "up"}
        for port, _, address in (key.partition("|") for key in config[DB].get("INTERFACE", {})):
            if port in found and "." in address:
                found[port].append(address)
        return found

    def routing(self, config: Tree) -> Any:
        return config[FRR]

    def held(self, config: Tree, level: Level, ports: list[str]) -> Tree:
        result = _with_ports(config, ports if level >= Level.NIC_PORTS_DOWN else [], "down")
        if level and (router := sonic_changes.bgp_router(config[FRR])):
            lines = "".join(f" {line}\n" for start, line in _DRAIN_LINES.items() if level >= start)
            result[FRR] += f"{_DRAIN_MARK}{router}\n{lines}exit\n"
        return result

    def released(self, config: Tree, ports: list[str]) -> Tree:
        return {**_with_ports(config, ports, "up"), FRR: config[FRR].partition(_DRAIN_MARK)[0]}

    def step(self, level: Level, ports: list[str]) -> None:
        running = self.read()
        target = self.held(self.released(running, ports), level, ports)
        self._install_frr(target[FRR])
        if (router := sonic_changes.bgp_router(target[FRR])) and self.sessions():
            lines = [line if level >= start else f"no {line}" for start, line in _DRAIN_LINES.items()]
            if (
                level < Level.SESSIONS_DOWN
                and _DRAIN_LINES[Level.SESSIONS_DOWN] in running[FRR].partition(_DRAIN_MARK)[2]
            ):
                # FRR 8.4.4 leaves the sessions idle, so two switches that were both drained would never connect.
                lines += ["end", "clear bgp *"]
            self.host.run("vtysh", *(word for line in ("configure terminal", router, *lines) for word in ("-c", line)))
        if moved := [edit.path[1] for edit in changes(running[DB], target[DB])]:
            verb = "shutdown" if level >= Level.NIC_PORTS_DOWN else "startup"
            self.host.run("config", "interface", verb, ",".join(moved))

    def counters(self, ports: list[str]) -> dict[str, dict[str, int]]:
        return parse_counters(self.host.run("show", "pfc", "counters"), self.host.run("show", "pfcwd", "stats"), ports)


def _with_ports(config: Tree, ports: list[str], status: str) -> Tree:
    result = deepcopy(config)
    for port in ports:
        if (row := at(result, DB, "PORT", port)) is not None:
            row["admin_status"] = status
    return result


def parse_counters(pfc: str, watchdog: str, ports: list[str]) -> dict[str, dict[str, int]]:
    """Reads `show pfc counters` and `show pfcwd stats`. The second lists only queues that have had a storm."""
    found = {port: {"storms": 0, "stormed": 0} for port in ports}
    direction = ""
    for words in map(str.split, pfc.splitlines()):
        if words[:2] in (["Port", "Rx"], ["Port", "Tx"]):
            direction = f"pause_{words[1].lower()}"
        elif direction and words and words[0] in found:
            counts = [word.replace(",", "") for word in words[1:]]
            if counts and all(count.isdecimal() for count in counts):
                found[words[0]][direction] = sum(map(int, counts))
    if unread := [port for port, counters in found.items() if len(counters) < 4]:
        raise DeviceError(f"`show pfc counters` has no figures for {unread[0]}.")
    for port, status, storms in re.findall(r"^\s*(\S+):\d+\s+(\S+)\s+(\d{1,20})/\d+", watchdog, re.M):
        if port in found:
            found[port]["storms"] += int(storms)
            found[port]["stormed"] += status == "stormed"
    return found
