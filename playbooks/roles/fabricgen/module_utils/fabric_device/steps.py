"""The module's steps. Each takes the request and returns plain data."""

from __future__ import annotations

import json
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from .device import Device, Level, Way
from .display import diff_lines, hide
from .drain import Drain
from .guard import Orders, Push, detach, note
from .host import DeviceError, Host, wait_for
from .switch import Switch
from .trees import Tree, changes, digest, merged

Request = dict[str, Any]


def device_of(kind: str, host: Host, intent: Tree) -> Device:
    """Each kind is a module with a class of its name. A device compiles only its own."""
    device: Device = getattr(import_module(f".{kind}", __package__), kind.title())(host, intent)
    return device


class Survey(NamedTuple):
    """A device against its intent. `way` is None when there is nothing to do."""

    device: Device
    running: Tree
    target: Tree
    way: Way | None
    diff: list[str]

    @property
    def token(self) -> str:
        """Names the change, so that a push does only what the user was shown."""
        return digest([self.way, self.diff])


def _unsettled(host: Host) -> bool:
    """Whether the last push neither went through nor rolled back."""
    return bool(host.recall("journal").get("unsettled"))


def _backup(host: Host) -> dict[str, Any]:
    return host.recall("pending" if _unsettled(host) else "backup")


def _survey(host: Host, request: Request, plan_way: bool = True) -> Survey:
    backup = _backup(host)
    restoring = request["source"] == "backup"
    device = device_of(request["kind"], host, backup["intent"] if restoring and backup else request["intent"])
    device.check_name(request["name"], request["adopt"])
    running = device.view()
    unsettled = _unsettled(host)
    device.check_fit(running, request)
    if isinstance(device, Switch) and not unsettled and plan_way:
        device.check_free()
    if restoring and not backup:
        return Survey(device, running, running, None, [])
    target = device.target(running)
    diff = diff_lines(changes(running, target)) + device.unseen_drift(running)
    if unsettled:
        return Survey(device, running, target, device.FULL, [*diff, "~ an earlier push did not finish"])
    return Survey(device, running, target, device.choose_way(running, target) if diff and plan_way else None, diff)


def _report(survey: Survey) -> dict[str, Any]:
    device, host = survey.device, survey.device.host
    backup = _backup(host)
    return {
        "way": survey.way.name if survey.way else "",
        "disruptive": bool(survey.way and survey.way.disruptive),
        "diff": survey.diff,
        "token": survey.token,
        "kept": device.kept_differences(survey.running),
        "backup": backup.get("rollout", ""),
        **_service(device, survey.running),
    }


def _service(device: Device, running: Tree) -> dict[str, Any]:
    host = device.host
    report: dict[str, Any] = {
        "drained": bool(host.recall("drain").get("by_user")),
        "ports_up": sorted(name for name, link in host.links().items() if link["up"]),
    }
    if isinstance(device, Switch):
        report["sessions"] = {name: session["state"] for name, session in device.sessions().items()}
        report["routed"] = bool(device.nic_ports(running))
    return report


def inspect(host: Host, request: Request) -> dict[str, Any]:
    """Changes nothing. A push that a dead controller left behind ends by its timer, so this waits for it."""
    if not wait_for(lambda: not host.busy(), request["confirm_s"] + 2 * host.timeout_s):
        raise DeviceError("another push is still running on it. Try again when that has ended.")
    if request["source"] == "none":
        device = device_of(request["kind"], host, {})
        return _service(device, device.view())
    return _report(_survey(host, request))


def status(host: Host, request: Request) -> dict[str, Any]:
    survey = _survey(host, request, plan_way=False)
    report = {**_report(survey), "busy": host.busy()}
    if isinstance(switch := survey.device, Switch):
        report["frr_compared"] = report["drained"] or switch.frr_recorded(survey.running)
        planned = switch.addresses(switch.intent).keys() & switch.addresses(survey.running).keys()
        try:
            report["counters"] = switch.counters(sorted(planned)) if request["pfc"] else {}
        except DeviceError as error:
            report["counters_error"] = str(error)
    return report


def push(host: Host, request: Request) -> dict[str, Any]:
    """Starts the change and returns at once, since the connection may not survive it."""
    lock = host.lock()
    survey = _survey(host, request)
    if survey.way is None:
        return _report(survey)
    if request["token"] not in ("", survey.token):
        raise DeviceError("it, or the build, has changed since the diff was shown. Run the command again.")
    device, report = survey.device, _report(survey)
    orders = Orders(
        *(request[key] for key in ("name", "rollout", "confirm_s", "quiet_s", "peers", "live", "links_may_drop"))
    )
    established = [name for name, state in report.get("sessions", {}).items() if state == "Established"]
    job = Push(device, orders, survey.running, survey.target, survey.way, established)
    unsettled = _unsettled(host)
    restoring = request["source"] == "backup"
    # After a push that did not finish, the config from before that push is the one worth keeping.
    backup = (_backup(host) if unsettled or restoring else {}) or {
        "intent": device.as_intent(survey.running),
        "earlier_intent": host.recall("pushed").get("intent", {}),
        "running": survey.running,
        "rollout": orders.rollout,
    }
    host.remember("pending", {**backup, "tried": merged(device.last_intent(), device.intent)})

    def record() -> None:
        intent = backup["earlier_intent"] if restoring else device.intent
        host.remember("pushed", {"name": orders.name, "intent": intent, "added": job.added_by_device()})
        host.remember("backup", backup)
        if isinstance(device, Switch):
            host.remember("frr", None)
            if not host.recall("drain"):
                device.record_frr(survey.target)

    _begin(host, request, lock, lambda: job.run(record))
    return {**report, "started": True, "backup_copy": {} if restoring else hide(backup["intent"])}


def _begin(host: Host, request: Request, lock: int, work: Callable[[], object]) -> None:
    unsettled = _unsettled(host)
    journal = {"job": request["job"], "phase": "starting", "unsettled": unsettled, "was_unsettled": unsettled}
    host.remember("journal", journal)
    detach(host, lock, work)


def _drain_of(host: Host, request: Request) -> Drain:
    switch = device_of(request["kind"], host, request["intent"])
    if not isinstance(switch, Switch):
        raise DeviceError("it is a server, and only switches can be drained.")
    switch.check_name(request["name"], request["adopt"])
    if _unsettled(host):
        raise DeviceError("an earlier push to it did not finish. Run deploy first.")
    switch.check_free()
    return Drain(switch, request["quiet_s"])


def drain(host: Host, request: Request) -> dict[str, Any]:
    lock = host.lock()
    job = _drain_of(host, request)
    already = bool(host.recall("drain"))

    def work() -> None:
        job.start(Level.SESSIONS_DOWN, by_user=True)
        job.switch.save()
        note(host, phase="done")

    _begin(host, request, lock, work)
    return {"started": True, "way": "" if already else "drain"}


def undrain(host: Host, request: Request) -> dict[str, Any]:
    lock = host.lock()
    job, marker = _drain_of(host, request), host.recall("drain")
    if not marker:
        return {"way": ""}

    def work() -> None:
        job.switch.step(Level.NIC_PORTS_DOWN, marker["ports"])
        config = job.switch.view()
        earlier = set(marker["sessions"]) & job.switch.peers(config).keys()
        ready, held = (set(job.switch.sessions_to(config, request[key])) for key in ("peers", "drained"))
        hoped = (earlier | ready) - held
        try:
            down = job.converge((), hoped, one_needed=bool(hoped))
        except DeviceError as error:
            job.switch.step(Level.SESSIONS_DOWN, marker["ports"])
            raise DeviceError(f"it stays drained, since {error}") from None
        job.end()
        job.switch.save()
        if not job.switch.frr_recorded(config):
            job.switch.record_frr(config)
        note(host, phase="done", warnings=[f"BGP sessions that stayed down: {', '.join(down[:8])}."] if down else [])

    _begin(host, request, lock, work)
    return {"started": True, "way": "undrain"}


def lldp(host: Host, request: Request) -> dict[str, Any]:
    return {"lldp": json.dumps(host.json("lldpctl", "-f", "json0"), indent=1)}


STEPS = {step.__name__: step for step in (inspect, status, push, drain, undrain, lldp)}
