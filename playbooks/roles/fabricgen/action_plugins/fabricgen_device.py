"""The controller's half of `fabricgen_device`: reads the build, starts a step, and follows it to its end.

One task both applies and confirms, so that no device's timer runs while it waits for a free fork.
"""

from __future__ import annotations

import json
import os
import runpy
import secrets
import shlex
import time
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase

_RETRY_S = 1
_PLACEHOLDER_MAC = "02:00:"
_NEW_CONNECTION = "-o ControlPath=none"


# Ansible does not let a plugin import a role's module_utils.
_DEVICE_CODE = Path(__file__).parent.parent / "module_utils/fabric_device"
_INTENT = runpy.run_path(str(_DEVICE_CODE / "intent.py"))


def read_intent(folder: Path, name: str, kind: str) -> dict[str, Any]:
    files = folder / "configs" / name
    names = _INTENT["FILES"].get(kind)
    if not names:
        # Only what the build wrote: an editor's backup of a server's file names the same place.
        built = json.loads((folder / ".fabricgen-files.json").read_bytes())
        names = [entry.rpartition("/")[2] for entry in built if entry.startswith(f"configs/{name}/")]
    return dict(_INTENT["intent_of"](kind, {file: _INTENT["text_of"](files / file) for file in names}))


def write_private(path: Path, text: str) -> None:
    for folder in (path.parent.parent, path.parent):
        folder.mkdir(0o700, exist_ok=True)
        folder.chmod(0o700)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.write(text)


def _last_line(printed: str) -> str:
    """A login script may print before it."""
    return printed.strip().rpartition("\n")[2]


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset(("step", "source"))
    _supports_check_mode = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self._variables = task_vars or {}
        step = self._task.args["step"]
        if self._task.check_mode and step in ("drain", "undrain"):
            return {"skipped": True, "msg": f"{step} has no check mode"}
        self._set_ssh_options()
        request = self._request("inspect" if self._task.check_mode and step == "push" else step)
        answer = self._call(request)
        if step == "lldp":
            return self._save_lldp(answer["lldp"])
        try:
            self._save_backup(request, answer.pop("backup_copy", None))
        except OSError as error:
            raise AnsibleActionFail(f"cannot write its backup, so the change will roll back: {error}") from None
        if answer.pop("started", False):
            answer |= self._follow(request)
        result = {"changed": step not in ("inspect", "status") and bool(answer["way"]), "fabricgen": answer}
        if self._task.diff and answer.get("diff"):
            how = f"{answer['way']}, {'disruptive' if answer['disruptive'] else 'not disruptive'}"
            result["diff"] = {"prepared": "\n".join([f"{request['name']}: {how}", *answer["diff"]])}
        if answer.get("phase", "done") != "done":
            result |= {"failed": True, "changed": False, "msg": f"{answer['phase']}: {answer['message']}"}
        return result

    def _setting(self, name: str, default: Any = None) -> Any:
        value = self._variables.get(name, default)
        return self._templar.template(value) if isinstance(value, str) else value

    def _set_ssh_options(self) -> None:
        """ssh takes the first value that it meets, so these outrank a config file that trusts any host."""
        policy = "accept-new" if boolean(self._setting("fabricgen_accept_new_host_keys")) else "yes"
        own = f"-o StrictHostKeyChecking={policy} -o ServerAliveInterval=3 -o ServerAliveCountMax=5"
        self._ssh_args = f"{own} {self._connection.get_option('ssh_args')}"
        self._connection.set_option("ssh_args", self._ssh_args)

    def _request(self, step: str) -> dict[str, Any]:
        name = str(self._variables["inventory_hostname"])
        kind = next((nos for nos in ("sonic", "cumulus") if nos in self._variables["group_names"]), "server")
        self._folder = Path(self._setting("fabricgen_build") or Path(self._variables["inventory_dir"]).parent)
        source = self._task.args.get("source", "build")
        try:
            intent = {} if step == "lldp" or source == "none" else read_intent(self._folder, name, kind)
        except (OSError, ValueError, TypeError) as error:
            raise AnsibleActionFail(f"cannot read its files in {self._folder}: {error}. Build it again.") from None
        mac = intent.get("config_db", {}).get("DEVICE_METADATA", {}).get("localhost", {}).get("mac", "")
        orders = self._variables.get("fabricgen_orders", {}).get(name, {})
        return {
            "step": step,
            "source": source,
            "name": name,
            "kind": kind,
            "intent": intent,
            "mac": "" if mac.startswith(_PLACEHOLDER_MAC) else mac,
            "job": secrets.token_hex(8),
            "token": orders.get("token", ""),
            **{key: list(orders.get(key, [])) for key in ("peers", "drained")},
            "rollout": str(self._setting("fabricgen_rollout") or time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())),
            "address": str(self._setting("ansible_host", "")),
            "pfc": boolean(self._setting("fabric_pfc", True)),
            **{key: str(self._setting(f"fabric_{key}", "")) for key in ("model", "release")},
            **{key: boolean(self._setting(f"fabricgen_{key}")) for key in ("adopt", "live", "links_may_drop")},
            **{key: float(self._setting(f"fabricgen_{key}")) for key in ("confirm_s", "timeout_s", "quiet_s")},
        }

    def _python(self) -> str:
        named = str(self._setting("ansible_python_interpreter", "auto"))
        return "python3" if named.startswith("auto") else named

    def _call(self, request: dict[str, Any]) -> dict[str, Any]:
        """The request may hold a user's secrets, so it is never on a command line, which sudo logs."""
        sources = {path.stem: path.read_text("utf-8") for path in _DEVICE_CODE.glob("*.py")}
        script = f"{sources.pop('serve')}\nserve({json.dumps([sources, request])!r})\n"
        command = f"{self._compute_environment_string()} {self._python()} -I"
        if self._is_pipelining_enabled("new"):
            done = self._low_level_execute_command(f"{command} -", in_data=script.encode())
        else:
            folder = self._make_tmp_path()
            path = self._transfer_data(f"{folder.rstrip('/')}/step.py", script)
            self._fixup_perms2([folder, path])
            done = self._low_level_execute_command(f"{command} {shlex.quote(path)}")
        try:
            reply = dict(json.loads(_last_line(done["stdout"])))
        except (ValueError, TypeError):
            said = _last_line(done["stdout"]) or _last_line(done["stderr"])
            raise AnsibleActionFail(f"its Python ended with status {done['rc']}: {said}") from None
        if "answer" not in reply:
            raise AnsibleActionFail(reply["error"])
        return dict(reply["answer"])

    def _follow(self, request: dict[str, Any]) -> dict[str, Any]:
        """Only a new connection proves that the device still lets one in."""
        patience_s = request["confirm_s"] + 4 * request["timeout_s"]
        script = [
            *shlex.split(self._python()),
            "-IS",
            "-c",
            (_DEVICE_CODE / "follow.py").read_text("utf-8"),
            request["job"],
        ]
        heard, ticket = time.monotonic(), ""
        while True:
            fresh = ticket or time.monotonic() - heard > _RETRY_S
            self._connection.set_option("ssh_args", f"{_NEW_CONNECTION if fresh else ''} {self._ssh_args}")
            try:
                printed = self._low_level_execute_command(shlex.join([*script, ticket]))["stdout"]
                journal = json.loads(_last_line(printed))
            except (AnsibleError, ValueError):
                if time.monotonic() - heard > patience_s:
                    return {"phase": "lost", "message": f"it has not answered for {patience_s:g} s."}
                time.sleep(_RETRY_S)
                continue
            if journal["ended"]:
                return {key: journal[key] for key in ("phase", "message", "warnings") if key in journal}
            heard, ticket = time.monotonic(), journal.get("ticket", "")

    def _save_backup(self, request: dict[str, Any], copy: dict[str, Any] | None) -> None:
        if copy:
            path = self._folder / "backups" / request["rollout"] / f"{request['name']}.json"
            document = {"format": 1, "device": request["name"], "config": copy}
            write_private(path, json.dumps(document, indent=1) + "\n")

    def _save_lldp(self, text: str) -> dict[str, Any]:
        folder = Path(self._setting("fabricgen_observed") or self._folder / "observed")
        path = folder / f"{self._variables['inventory_hostname']}.json"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n", "utf-8")
        except OSError as error:
            raise AnsibleActionFail(f"cannot write {path}: {error.strerror}.") from None
        return {"changed": False, "fabricgen": {"file": str(path)}}
