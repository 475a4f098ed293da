"""`deploy` and `rollback`: survey, plan the batches, ask, push."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from fabricgen.deployer import journal
from fabricgen.deployer.batches import Batch, make_batches
from fabricgen.deployer.health import Health, access_findings, session_warnings
from fabricgen.deployer.options import Options
from fabricgen.deployer.runner import HostResult
from fabricgen.deployer.spare import Spare
from fabricgen.findings import CheckResult, Finding
from fabricgen.phrases import listed
from fabricgen.plan.model import Plan

Ask = Callable[[dict[str, Any]], bool]

_FIXES = {
    "refused": "Nothing was changed on it. Correct the spec, build, and run the command again.",
    "rolled-back": "It runs its old config again. Correct the cause and run the command again, which resumes.",
    "failed": "Check it with `fabricgen status`, and run the command again, which applies its config afresh.",
    "lost": "Its rollback timer has run out by now. Check it on its console, and run the command again.",
    "unreachable": "Nothing is left half done on it. Run the command again when it answers, which resumes.",
}


@dataclass
class Rollout:
    """With `restoring`, the devices' backups take the place of the build."""

    folder: Path
    plan: Plan
    options: Options
    restoring: bool = False
    findings: list[Finding] = field(default_factory=list)
    rows: dict[str, dict[str, Any]] = field(default_factory=dict)
    batches: list[Batch] = field(default_factory=list)

    def run(self, check: bool, ask: Ask) -> CheckResult:
        with nullcontext() if check else journal.locked(self.folder, self.options.progress) as lock:
            self.options.progress("Reading the devices.")
            source = "backup" if self.restoring else "build"
            surveyed = self.options.run(self.folder, "inspect.yml", {"source": source}, limit=self.options.limit)
            self._list_changes(surveyed)
            health = self._plan_batches(surveyed)
            if not check and self.batches and self._result().ok:
                if ask(self._result().to_dict()):
                    self._push(health, lock)
                else:
                    fix = "Run it again and answer yes, or pass --yes."
                    self.findings.append(Finding("declined", "error", "Nothing was changed.", [], fix))
            if not check and self._result().ok:
                journal.end_rollout(self.folder)
        return self._result()

    def _result(self) -> CheckResult:
        facts = {"devices": list(self.rows.values()), "batches": [asdict(batch) for batch in self.batches]}
        return CheckResult(self.findings, facts)

    def _list_changes(self, surveyed: dict[str, HostResult]) -> None:
        self.findings += access_findings(surveyed)
        chosen = self._last_rollout(surveyed) if self.restoring else surveyed
        for name in (device.name for device in self.plan.devices if device.name in surveyed):
            result = surveyed[name]
            data = result.data if name in chosen else {}
            state = {"ok": "pending" if data.get("way") else "unchanged", "failed": "refused"}.get(result.state)
            self.rows[name] = {
                "name": name,
                "state": state or result.state,
                "way": data.get("way", ""),
                "disruptive": data.get("disruptive", False),
                "diff": data.get("diff", []),
                "message": result.message,
            }
        kept = [name for name in self.rows if surveyed[name].data.get("kept")]
        if kept and not self.restoring:
            parts = listed(surveyed[kept[0]].data["kept"])
            message = f"{listed(kept)}: management differs from the plan ({parts}), and is kept as it is."
            fix = "A push never changes management. Set it by hand or by ZTP, or put the real values in the spec."
            self.findings.append(Finding("management-kept", "warning", message, kept, fix))

    def _last_rollout(self, surveyed: dict[str, HostResult]) -> set[str]:
        backups = {name: result.data["backup"] for name, result in surveyed.items() if result.data.get("backup")}
        if not backups and self.findings:
            return set()
        if not backups:
            fix = "A device has a backup once a deploy has changed it."
            self.findings.append(Finding("no-backup", "error", "No device has a backup.", [], fix))
            return set()
        last = max(backups.values())
        return {name for name, rollout in backups.items() if rollout == last}

    def _plan_batches(self, surveyed: dict[str, HostResult]) -> Health:
        changing = [device for device in self.plan.devices if self.rows.get(device.name, {}).get("state") == "pending"]
        others = [switch.name for switch in self.plan.switches if switch.name not in surveyed]
        if others and any(not device.is_server for device in changing):
            self.options.progress("Reading the other switches, to see what the fabric can spare.")
            surveyed = self.options.read_service(self.folder, others) | surveyed
        health = Health(self.plan, surveyed)
        # Idle switches go first, and are in service by the time that any other is drained.
        spare = Spare(self.folder, health, returning={device.name for device in changing} - health.drained)
        self.batches = make_batches(changing, self.plan.devices, health.out, spare.now, self.options.batch_size)
        exposed = [name for batch in self.batches if batch.can_lose is False for name in batch.devices]
        self.findings += spare.findings([name for name in exposed if self.rows[name]["disruptive"]], self.options.force)
        return health

    def _orders(self, health: Health) -> dict[str, Any]:
        """For each device: the change that was shown, and the neighbours that will be configured by its turn."""
        ready = {switch.name for switch in self.plan.switches if switch.name not in health.out}
        ready |= {name for name, row in self.rows.items() if row["state"] == "unchanged"}
        orders = {}
        for batch in self.batches:
            for name in batch.devices:
                peers = health.neighbours(name) & ready - health.drained
                token = health.results[name].data["token"]
                orders[name] = {"token": token, "peers": [] if self.restoring else sorted(peers)}
            ready.update(batch.devices)
        return orders

    def _push(self, health: Health, lock: int | None) -> None:
        names = [name for batch in self.batches for name in batch.devices]
        settings = {
            "hosts": names,
            "batches": [len(batch.devices) for batch in self.batches],
            "orders": self._orders(health),
            "live": len(health.out) < len(self.plan.switches),
            "rollout": "" if self.restoring else journal.begin_rollout(self.folder),
        }
        finished: list[str] = []
        starts = {0: 0}
        for number, batch in enumerate(self.batches, 1):
            starts[max(starts) + len(batch.devices)] = number

        def announce() -> None:
            number = starts.get(len(finished), len(self.batches))
            if number < len(self.batches) and self._result().ok:
                batch = self.batches[number]
                title = f"Batch {number + 1} of {len(self.batches)}{' (canary)' if batch.canary else ''}"
                self.options.progress(f"{title}: {listed(batch.devices)}")

        def record(name: str, result: HostResult) -> None:
            finished.append(name)
            self._record(name, result)
            self.options.progress(f"  [{len(finished)}/{len(names)}] {name}: {self.rows[name]['state']}")
            announce()

        announce()
        playbook = "rollback.yml" if self.restoring else "deploy.yml"
        self.options.run(self.folder, playbook, settings, on_result=record, lock=lock)
        if left := [name for name in names if name not in finished]:
            message = f"The rollout stopped before {listed(left)}."
            self.findings.append(Finding("stopped", "error", message, left, "Run the command again to resume."))

    def _record(self, name: str, result: HostResult) -> None:
        row, data = self.rows[name], result.data
        if result.state == "ok":
            row["state"] = "changed" if data["way"] else "unchanged"
            self.findings += session_warnings(self.folder, name, result)
            return
        row["state"] = data.get("phase") or ("refused" if result.state == "failed" else result.state)
        row["message"] = data.get("message") or result.message
        self.findings.append(Finding(row["state"], "error", f"{name}: {row['message']}", [name], _FIXES[row["state"]]))
