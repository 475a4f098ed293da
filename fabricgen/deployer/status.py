"""`status`: the live fabric against the plan."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fabricgen.deployer.health import Health, access_findings, session_name, shows_ports
from fabricgen.deployer.options import Options, command
from fabricgen.findings import CheckResult, Finding
from fabricgen.phrases import listed
from fabricgen.plan.model import Device, End, Plan

_COUNTERS = ("pause_rx", "pause_tx", "storms")


def read_status(folder: Path, plan: Plan, options: Options) -> CheckResult:
    options.progress("Reading the devices.")
    health = Health(plan, options.run(folder, "status.yml", {}, limit=options.limit))
    return _judge(folder, health, health.drained | _drained_outside(folder, health, options))


def _link_faults(health: Health, device: Device) -> tuple[list[End], list[End], list[End]]:
    """The ends that the device can see, those with no link, and those with no BGP session."""
    data = health.results[device.name].data
    own = health.ends[device.name] if shows_ports(health.plan, device) else []
    dark = [end for end in own if end.port.name not in data["ports_up"]]
    silent = [end for end in own if not end.link.nic and data["sessions"].get(session_name(end)) != "Established"]
    return own, dark, silent


def _drained_outside(folder: Path, health: Health, options: Options) -> set[str]:
    """The switches beyond `--limit` whose drain explains a dead link or session."""
    far = set()
    for device in health.plan.devices:
        if health.seen(device.name) and device.name not in health.drained:
            _, dark, silent = _link_faults(health, device)
            far |= {end.peer.device for end in dark + silent}
    others = [
        switch.name for switch in health.plan.switches if switch.name in far and switch.name not in health.results
    ]
    return Health(health.plan, options.read_service(folder, others)).drained if others else set()


def _judge(folder: Path, health: Health, drained: set[str]) -> CheckResult:
    plan, results = health.plan, health.results
    findings, rows = access_findings(results), []
    reported: set[int] = set()
    for device in (device for device in plan.devices if device.name in results):
        name, result = device.name, results[device.name]
        if result.state != "ok":
            rows.append({"name": name, "state": "unreachable" if result.state == "unreachable" else "refused"})
            continue
        own, dark, silent = _link_faults(health, device)
        uplinks = [end for end in own if not end.link.nic]
        findings += _config_findings(folder, name, result.data)
        findings += _link_findings(dark, silent, drained, reported)
        findings += _counter_findings(name, result.data)
        row = {"name": name, "state": _state(result.data), "diff": result.data["diff"]}
        row |= {"ports": len(own), "ports_up": len(own) - len(dark)}
        row |= {"sessions": len(uplinks), "sessions_up": len(uplinks) - len(silent)}
        if counters := result.data.get("counters"):
            row |= {key: sum(port[key] for port in counters.values()) for key in _COUNTERS} | {"counters": counters}
        rows.append(row)
    findings += [_drained(folder, name) for name in sorted(drained)]
    if uncompared := [name for name, result in results.items() if result.data.get("frr_compared") is False]:
        message = f"{listed(sorted(uncompared))}: an edit made in vtysh would not show."
        fix = "FRR's running config is compared from the first deploy that changes the switch."
        findings.append(Finding("frr-not-compared", "warning", message, sorted(uncompared), fix))
    return CheckResult(findings, {"devices": rows})


def _state(data: dict[str, Any]) -> str:
    return "busy" if data["busy"] else "drift" if data["diff"] else "drained" if data["drained"] else "in-sync"


def _config_findings(folder: Path, name: str, data: dict[str, Any]) -> Iterator[Finding]:
    if data["busy"]:
        yield Finding("busy", "error", f"{name} is being changed.", [name], "Run status again when that has ended.")
    elif data["diff"]:
        edits = [line for line in data["diff"] if not line.startswith(" ")]
        first = "; ".join(" ".join(line.split())[:100] for line in edits[:4]) + "; ..." * (len(edits) > 4)
        message = f"{name} differs from the build. A push would change: {first}"
        check = command("deploy", folder, "--check", "--limit", name)
        fix = f"Deploy to undo it, or add it to `overrides`. To see all of it, run: {check}"
        yield Finding("drift", "error", message, [name], fix, details={"diff": data["diff"]})


def _drained(folder: Path, name: str) -> Finding:
    fix = f"When it is ready, run: {command('undrain', folder, name)}"
    return Finding("drained", "warning", f"{name} is drained.", [name], fix)


def _link_findings(dark: list[End], silent: list[End], drained: set[str], reported: set[int]) -> Iterator[Finding]:
    """A link is reported once, by its first fault, and not if a drain explains it."""
    for code, what, fix, faulty in (
        ("port-down", "no link on", "Check the cables and optics, and the devices at their other ends.", dark),
        ("session-down", "no BGP session on", "Check the neighbours, and the cabling with `cabling collect`.", silent),
    ):
        new = [e for e in faulty if id(e.link) not in reported and not {e.port.device, e.peer.device} & drained]
        reported.update(id(end.link) for end in new)
        if new:
            name = new[0].port.device
            ports = [f"{end.port.name} (to {end.peer.device} {end.peer.name})" for end in new]
            devices = list(dict.fromkeys([name, *(end.peer.device for end in new)]))
            yield Finding(code, "error", f"{name}: {what} {listed(ports, 4)}.", devices, fix, details={"ports": ports})


def _counter_findings(name: str, data: dict[str, Any]) -> Iterator[Finding]:
    if error := data.get("counters_error"):
        yield Finding("counters-unread", "error", f"{name}: {error}", [name], "Run that command on the switch.")
    counters = data.get("counters", {})
    fix = "Find what sends the pauses: the NIC or switch on that port."
    if now := [port for port, row in counters.items() if row["stormed"]]:
        yield Finding("pfc-storm", "error", f"{name}: the PFC watchdog is dropping on {listed(now)}.", [name], fix)
    if past := [port for port, row in counters.items() if row["storms"] and not row["stormed"]]:
        message = f"{name}: the PFC watchdog has fired on {listed(past)} since its counters were cleared."
        yield Finding("pfc-storm-past", "warning", message, [name], fix)
