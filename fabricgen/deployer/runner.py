"""Runs a playbook against a build folder, and returns each device's result."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml

from fabricgen.deployer import FORKS
from fabricgen.errors import InputError, UnavailableError
from fabricgen.progress import Progress, silent
from fabricgen.resources import PLAYBOOKS

_ENVIRONMENT = {
    "ANSIBLE_STDOUT_CALLBACK": "fabricgen_events",
    "ANSIBLE_HOST_KEY_CHECKING": "True",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "error",
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "True",
    "ANSIBLE_RETRY_FILES_ENABLED": "False",
    "ANSIBLE_STRATEGY": "linear",
    "ANSIBLE_NOCOLOR": "True",
}
_DEFAULTS = {"ANSIBLE_TIMEOUT": "20", "ANSIBLE_INTERNAL_POLL_INTERVAL": "0.02"}
_WRAPPING = re.compile(r"^(Task failed: |Action failed: |Module failed: |Failed to connect to the host via ssh: )+")


@dataclass(slots=True)
class HostResult:
    state: Literal["ok", "failed", "unreachable"]
    message: str = ""
    data: dict[str, Any] = field(default_factory=dict)


def run_playbook(
    folder: Path,
    playbook: str,
    *,
    variables: Mapping[str, Any] | None = None,
    limit: str = "",
    forks: int = FORKS,
    progress: Progress = silent,
    on_result: Callable[[str, HostResult], None] | None = None,
    lock: int | None = None,
) -> dict[str, HostResult]:
    """Devices that the playbook never came to have no result. Ansible keeps the file `lock` open until it ends.

    If this process is killed or interrupted, Ansible finishes the devices that it is changing, and stops.
    """
    inventory = folder.resolve() / "inventory"
    if not (inventory / "hosts.yaml").is_file():
        raise InputError(f"{folder} has no inventory/hosts.yaml. Build the folder again from its spec.")
    with tempfile.TemporaryDirectory(prefix="fabricgen-") as scratch, tempfile.TemporaryFile("w+") as errors:
        extra = Path(scratch, "variables.yaml")
        extra.write_text(_variables_text(variables or {}), "utf-8")
        command = [_ansible(), str(PLAYBOOKS / playbook), "-i", str(inventory), "-e", f"@{extra}", f"--forks={forks}"]
        process = subprocess.Popen(
            command + ([f"--limit={limit}"] if limit else []),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            env={**_DEFAULTS, **os.environ, **_ENVIRONMENT},
            start_new_session=True,
            pass_fds=() if lock is None else (lock,),
        )
        assert process.stdout
        try:
            results = _read_results(process.stdout, on_result or _counter(progress))
        except KeyboardInterrupt:
            progress("Stopping when the devices in hand are finished. Run the command again to resume.")
            raise
        finally:
            process.stdout.close()
            process.wait()
        if not results or (process.returncode and all(result.state == "ok" for result in results.values())):
            errors.seek(0)
            raise _stopped(errors.read(), limit)
    return results


def _ansible() -> str:
    beside = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    if not (program := shutil.which("ansible-playbook", path=beside)):
        raise UnavailableError("ansible-playbook is not installed. Run: pip install ansible-core")
    if not shutil.which("ssh"):
        raise UnavailableError("ssh is not installed. Install openssh-client.")
    return program


def _variables_text(variables: Mapping[str, Any]) -> str:
    """A string that looks like a template, such as a user's path, is tagged so that it stays text."""

    class Dumper(yaml.SafeDumper):
        pass

    def text(dumper: yaml.SafeDumper, value: str) -> yaml.Node:
        return dumper.represent_scalar("!unsafe", value, style='"') if "{" in value else dumper.represent_str(value)

    Dumper.add_representer(str, text)
    return yaml.dump(dict(variables), Dumper=Dumper)


def _read_results(lines: Iterable[str], on_result: Callable[[str, HostResult], None]) -> dict[str, HostResult]:
    results = {}
    for line in lines:
        if line.startswith('{"event": "result"'):
            event = json.loads(line)
            result = results[event["host"]] = HostResult(event["state"], _plain(event["message"]), event["data"])
            on_result(event["host"], result)
    return results


def _counter(progress: Progress) -> Callable[[str, HostResult], None]:
    seen = []

    def count(name: str, result: HostResult) -> None:
        seen.append(name)
        if len(seen) % 50 == 0:
            progress(f"  {len(seen):,} devices so far")

    return count


def _plain(message: str) -> str:
    if "REMOTE HOST IDENTIFICATION HAS CHANGED" in message:
        return "its SSH host key has changed. If the device was replaced, remove the old key with `ssh-keygen -R`."
    if "Host key verification failed" in message:
        return "its SSH host key is not in known_hosts. Add it, or pass --accept-new-host-keys."
    return " ".join(_WRAPPING.sub("", message).split())


def _stopped(errors: str, limit: str) -> InputError | UnavailableError:
    if limit and re.search("Could not match supplied host pattern|no hosts to target|Invalid host list", errors):
        return InputError(f'--limit "{limit}" names no device, or one that is not in the inventory. See devices.csv.')
    said = " ".join(errors[max(errors.find("ERROR"), 0) :].split())[:600]
    if not said:
        return InputError("no device matches. See --limit and the inventory.")
    return (InputError if "inventory" in said else UnavailableError)(f"ansible-playbook stopped: {said}")
