"""What the devices' own reports say about the fabric as it stands."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fabricgen.deployer.options import command
from fabricgen.deployer.runner import HostResult
from fabricgen.findings import Finding
from fabricgen.ipv4 import dotted
from fabricgen.phrases import listed
from fabricgen.plan.model import Device, End, Plan, Port


def session_name(end: End) -> str:
    """FRR knows a neighbour by its address, or by the port where links are unnumbered."""
    return dotted(end.peer.ip) if end.peer.ip else end.port.name


def shows_ports(plan: Plan, device: Device) -> bool:
    """An Ascend NPU's ports are not interfaces of the server's kernel, so only their switches report them."""
    return not (device.is_server and plan.nic_models[device.model].driver == "hccn")


def session_warnings(folder: Path, name: str, result: HostResult) -> list[Finding]:
    fix = f"Run: {command('status', folder)}"
    return [
        Finding("session-down", "warning", f"{name}: {text}", [name], fix) for text in result.data.get("warnings", [])
    ]


def access_findings(results: Mapping[str, HostResult]) -> list[Finding]:
    """One finding for all the devices that fail alike."""
    groups: dict[tuple[str, str], list[str]] = {}
    for name, result in sorted(results.items()):
        if result.state != "ok":
            timed_out = result.state == "unreachable" and "connect to host" in result.message
            message = f"SSH cannot connect: {result.message.rpartition(': ')[2]}." if timed_out else result.message
            groups.setdefault((result.state, message), []).append(name)
    return [
        Finding(
            "unreachable" if state == "unreachable" else "refused",
            "error",
            f"{listed(names)}: {message}",
            names,
            "Put the password in a file, and name that file in ANSIBLE_BECOME_PASSWORD_FILE."
            if message.endswith("sudo password")
            else f"Repair that and run the command again, or leave it out with --limit '!{names[0]}'.",
        )
        for (state, message), names in groups.items()
    ]


@dataclass
class Health:
    plan: Plan
    results: Mapping[str, HostResult]

    @cached_property
    def ends(self) -> dict[str, list[End]]:
        return self.plan.ends()

    @cached_property
    def attachments(self) -> list[dict[str, str]]:
        """For each NIC address: its switches by `switch:port`."""
        found = []
        for server in self.plan.servers:
            peers = {end.port.name: end.peer for end in self.ends[server.name]}
            for endpoint in server.endpoints:
                found.append(
                    {f"{peer.device}:{peer.name}": peer.device for peer in map(peers.__getitem__, endpoint.ports)}
                )
        return found

    def neighbours(self, name: str) -> set[str]:
        return {end.peer.device for end in self.ends[name] if not end.link.nic}

    @cached_property
    def drained(self) -> set[str]:
        return {name for name, result in self.results.items() if result.data.get("drained")}

    def speaks_bgp(self, name: str) -> bool:
        """Whether the switch is known to be ready for a neighbour."""
        return self.seen(name) and name not in self.drained and bool(self.results[name].data["sessions"])

    def seen(self, name: str) -> bool:
        return name in self.results and self.results[name].state == "ok"

    def serving(self, name: str) -> bool:
        """Whether the switch may be carrying traffic. One that did not answer is judged by its neighbours."""
        uplinks = [end for end in self.ends[name] if not end.link.nic]
        if self.seen(name):
            data = self.results[name].data
            meshed = "Established" in data["sessions"].values()
            return not data["drained"] and (meshed or (data["routed"] and self._serves_alone(name, uplinks)))
        facing = [End(end.peer, end.port, end.link) for end in uplinks if self.seen(end.peer.device)]
        return not facing or any(map(self._established, facing))

    def _serves_alone(self, name: str, uplinks: list[End]) -> bool:
        """With no session up it still joins its own NICs, unless blank neighbours show a fabric not yet in use."""
        neighbours = [self.results[end.peer.device].data for end in uplinks if self.seen(end.peer.device)]
        if any(not data["sessions"] and not data["drained"] for data in neighbours):
            return False
        return not uplinks or any(end.link.nic and not self._dark(end.port) for end in self.ends[name])

    def _established(self, end: End) -> bool:
        return bool(self.results[end.port.device].data["sessions"].get(session_name(end)) == "Established")

    @cached_property
    def out(self) -> set[str]:
        return {switch.name for switch in self.plan.switches if not self.serving(switch.name)}

    def _dark(self, port: Port) -> bool:
        return port.device in self._ports_up and port.name not in self._ports_up[port.device]

    @cached_property
    def _ports_up(self) -> dict[str, set[str]]:
        names = [
            device.name for device in self.plan.devices if self.seen(device.name) and shows_ports(self.plan, device)
        ]
        return {name: set(self.results[name].data["ports_up"]) for name in names}

    @cached_property
    def dead_ports(self) -> list[str]:
        """`switch:port` of each link that is down although its switches are in service."""
        return [
            f"{link.b.device}:{link.b.name}"
            for link in self.plan.links
            if not {link.a.device, link.b.device} & self.out and (self._dark(link.b) or self._dark(link.a))
        ]
