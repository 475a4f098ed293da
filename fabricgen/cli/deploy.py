"""`deploy`, `rollback`, `status`, `drain` and `undrain`."""

from collections import Counter
from typing import Annotated, Any

import typer

from fabricgen.api import deploying
from fabricgen.cli.app import FolderArgument, JsonOption, app, progress
from fabricgen.cli.checks import finish_check
from fabricgen.deployer import FORKS
from fabricgen.errors import InputError
from fabricgen.findings import CheckResult, Finding


def _seconds(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="SECONDS", help=text, show_default=False)


Switch = Annotated[str, typer.Argument(metavar="SWITCH", help="The switch's name.", show_default=False)]
Check = Annotated[bool, typer.Option("--check", help="Show each device's diff, and change nothing.")]
Limit = Annotated[str, typer.Option(metavar="X", help="An Ansible pattern, such as odd001, servers or '!gpu0007'.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
Force = Annotated[bool, typer.Option("--force", help="Go on although NICs will be cut off.")]
Adopt = Annotated[bool, typer.Option("--adopt", help="Take over devices whose host names are not the plan's.")]
MayDrop = Annotated[bool, typer.Option("--links-may-drop", help="Keep a change that takes links down, as a new speed.")]
NewKeys = Annotated[bool, typer.Option("--accept-new-host-keys", help="Trust an SSH host key on first sight.")]
Forks = Annotated[int, typer.Option(metavar="N", help="Devices to talk to at once.")]
BatchSize = Annotated[int | None, typer.Option(metavar="N", help="The largest batch. Default: a quarter of a role.")]
Confirm = Annotated[float | None, _seconds("--confirm-within", "Roll back if not confirmed by then. Default: 180.")]
Timeout = Annotated[float | None, _seconds("--timeout", "The longest wait for a command or for health. Default: 600.")]
Quiet = Annotated[float | None, _seconds("--quiet-time", "Let routes stand still before moving traffic. Default: 5.")]


def _rollout_command(name: str, help_text: str) -> None:
    @app.command(name, help=help_text)
    def command(
        folder: FolderArgument,
        check: Check = False,
        limit: Limit = "",
        yes: Yes = False,
        force: Force = False,
        adopt: Adopt = False,
        links_may_drop: MayDrop = False,
        accept_new_host_keys: NewKeys = False,
        batch_size: BatchSize = None,
        forks: Forks = FORKS,
        confirm_s: Confirm = None,
        timeout_s: Timeout = None,
        quiet_s: Quiet = None,
        as_json: JsonOption = False,
    ) -> None:
        result = getattr(deploying, name)(
            folder,
            check=check,
            yes=yes or _ask,
            limit=limit,
            force=force,
            adopt=adopt,
            links_may_drop=links_may_drop,
            accept_new_host_keys=accept_new_host_keys,
            batch_size=batch_size,
            forks=forks,
            confirm_s=confirm_s,
            timeout_s=timeout_s,
            quiet_s=quiet_s,
            progress=progress,
        )
        if not as_json and result["devices"]:
            print("\n".join(_device_lines(result, diffs=check) + (_batch_lines(result) if check else [])))
        _finish(result, as_json, _tally(result))


_rollout_command("deploy", "Verify the build and push it: one canary, then batches that the fabric can lose.")
_rollout_command("rollback", "Restore the backups that the last deploy made.")


@app.command()
def status(
    folder: FolderArgument,
    limit: Limit = "",
    accept_new_host_keys: NewKeys = False,
    forks: Forks = FORKS,
    timeout_s: Timeout = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the live fabric with the plan: drift, ports, BGP sessions, PFC and watchdog counters."""
    result = deploying.status(
        folder,
        limit=limit,
        accept_new_host_keys=accept_new_host_keys,
        forks=forks,
        timeout_s=timeout_s,
        progress=progress,
    )
    if not as_json:
        header = ["device", "config", "ports up", "BGP up", "pauses in", "pauses out", "storms"]
        print("\n".join(_table([header, *map(_status_cells, result["devices"])])))
    _finish(result, as_json, _tally(result))


@app.command()
def drain(
    folder: FolderArgument,
    switch: Switch,
    force: Force = False,
    accept_new_host_keys: NewKeys = False,
    timeout_s: Timeout = None,
    quiet_s: Quiet = None,
    as_json: JsonOption = False,
) -> None:
    """Move all traffic off a switch. It stays drained through a reboot or a deploy."""
    result = deploying.drain(
        folder,
        switch,
        force=force,
        accept_new_host_keys=accept_new_host_keys,
        timeout_s=timeout_s,
        quiet_s=quiet_s,
        progress=progress,
    )
    _finish(result, as_json, f"{switch} {'is' if result['changed'] else 'was already'} drained." * result["ok"])


@app.command()
def undrain(
    folder: FolderArgument,
    switch: Switch,
    accept_new_host_keys: NewKeys = False,
    timeout_s: Timeout = None,
    quiet_s: Quiet = None,
    as_json: JsonOption = False,
) -> None:
    """Put a drained switch back in service: routes first, NIC ports last."""
    result = deploying.undrain(
        folder,
        switch,
        accept_new_host_keys=accept_new_host_keys,
        timeout_s=timeout_s,
        quiet_s=quiet_s,
        progress=progress,
    )
    closing = f"{switch} {'is in service' if result['changed'] else 'was not drained'}."
    _finish(result, as_json, closing * result["ok"])


def _ask(preview: dict[str, Any]) -> bool:
    warnings = [f"warning: {finding['message']}" for finding in preview["findings"]]
    progress("\n".join(_device_lines(preview, diffs=False) + _batch_lines(preview) + warnings))
    typer.echo(f"{_tally(preview)} Go on? [y/N] ", err=True, nl=False)
    try:
        return input().strip().lower() in ("y", "yes")
    except (EOFError, RuntimeError, UnicodeDecodeError):
        raise InputError("\nno answer was given, so nothing was changed. Pass --yes to go on unasked.") from None


def _device_lines(result: dict[str, Any], diffs: bool) -> list[str]:
    rows = [row for row in result["devices"] if row["state"] != "unchanged"]
    cells = [
        [
            row["name"],
            row["state"],
            row["way"],
            ("disruptive" if row["disruptive"] else "not disruptive") * bool(row["way"]),
        ]
        for row in rows
    ]
    lines = []
    for row, line in zip(rows, _table(cells), strict=True):
        lines += [line, *(f"    {text}" for text in row["diff"] if diffs)]
    return lines


def _batch_lines(result: dict[str, Any]) -> list[str]:
    return [
        f"batch {number}{' (canary)' * batch['canary']}: {' '.join(batch['devices'])}"
        for number, batch in enumerate(result["batches"], 1)
    ]


def _status_cells(row: dict[str, Any]) -> list[str]:
    shares = [f"{row[f'{key}_up']}/{row[key]}" if row.get(key) else "-" for key in ("ports", "sessions")]
    counts = [f"{row[key]:,}" if key in row else "-" for key in ("pause_rx", "pause_tx", "storms")]
    return [row["name"], row["state"], *shares, *counts]


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _tally(result: dict[str, Any]) -> str:
    counts = Counter(row["state"] for row in result["devices"])
    return f"Devices: {', '.join(f'{count:,} {state}' for state, count in counts.items())}." if counts else ""


def _finish(result: dict[str, Any], as_json: bool, closing: str) -> None:
    """Exits with 3 when all that went wrong is that devices could not be reached."""
    facts = {key: value for key, value in result.items() if key not in ("ok", "findings")}
    errors = {finding["code"] for finding in result["findings"] if finding["severity"] == "error"}
    try:
        finish_check(CheckResult([Finding(**finding) for finding in result["findings"]], facts), as_json, closing)
    except typer.Exit:
        raise typer.Exit(3 if errors - {"stopped"} == {"unreachable"} else 1) from None
