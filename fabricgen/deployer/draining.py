"""`drain` and `undrain`."""

from dataclasses import replace
from pathlib import Path

from fabricgen.deployer import journal
from fabricgen.deployer.health import Health, access_findings, session_warnings
from fabricgen.deployer.options import Options, command
from fabricgen.deployer.runner import HostResult
from fabricgen.deployer.spare import Spare
from fabricgen.errors import InputError, suggest
from fabricgen.findings import CheckResult, Finding
from fabricgen.phrases import listed
from fabricgen.plan.model import Plan


def set_service(folder: Path, plan: Plan, name: str, options: Options, drained: bool) -> CheckResult:
    switches = [switch.name for switch in plan.switches]
    if name not in switches:
        raise InputError(f'"{name}" is not a switch of {plan.name}. {suggest(name, switches)}')
    with journal.locked(folder, options.progress) as lock:
        options.progress("Reading the switches.")
        health = Health(plan, options.read_service(folder, switches))
        judge = _drain_findings if drained else _undrain_findings
        findings = _access_findings(name, health.results[name]) or judge(folder, health, name, options)
        if not CheckResult(findings).ok:
            return CheckResult(findings, {"switch": name, "changed": False})
        options.progress(f"{'Draining' if drained else 'Undraining'} {name}.")
        neighbours = health.neighbours(name)
        orders = {
            "peers": sorted(filter(health.speaks_bgp, neighbours)),
            "drained": sorted(neighbours & health.drained),
        }
        playbook = "drain.yml" if drained else "undrain.yml"
        result = options.run(folder, playbook, {"switch": name, "orders": {name: orders}}, lock=lock)[name]
    findings += _access_findings(name, result) + session_warnings(folder, name, result)
    return CheckResult(findings, {"switch": name, "changed": result.state == "ok" and bool(result.data["way"])})


def _access_findings(name: str, result: HostResult) -> list[Finding]:
    return [replace(found, fix="Repair that and run the command again.") for found in access_findings({name: result})]


def _drain_findings(folder: Path, health: Health, name: str, options: Options) -> list[Finding]:
    spare = Spare(folder, health)
    if name in health.out or spare.now([name]):
        return []
    return spare.findings([name], options.force)


def _undrain_findings(folder: Path, health: Health, name: str, options: Options) -> list[Finding]:
    """A switch that can learn no route would swallow what a bond now sends by its other switch."""
    neighbours = health.neighbours(name)
    if name not in health.drained or not neighbours or not neighbours <= health.drained:
        return []
    partners = {switch for found in health.attachments if name in found.values() for switch in found.values()}
    if not (working := sorted(partners - health.out)):
        return []
    message = f"{name} stays drained: its neighbours all are, so it would drop what {listed(working)} can carry."
    return [Finding("no-route", "error", message, [name], f"First run: {command('undrain', folder, min(neighbours))}")]
