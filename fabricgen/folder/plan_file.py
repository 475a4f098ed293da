"""Writes and opens `plan.json`."""

import re
from functools import cache
from pathlib import Path

import orjson
from pydantic import TypeAdapter, ValidationError

from fabricgen.errors import InputError
from fabricgen.plan.model import FORMAT, Plan
from fabricgen.textio import decode, read_bytes

PLAN_FILE = "plan.json"
_LIMIT_BYTES = 2 * 2**30
_HOSTNAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9.-]*")


def plan_bytes(plan: Plan) -> bytes:
    """One top-level key, device or link a line, which keeps the file small and its diffs readable."""
    lines = []
    for key in Plan.__dataclass_fields__:
        value, start = getattr(plan, key), f'"{key}": '.encode()
        if isinstance(value, list) and value:
            items = [orjson.dumps(item) for item in value]
            items[0] = start + b"[\n" + items[0]
            items[-1] += b"\n]"
            lines += items
        else:
            lines.append(start + orjson.dumps(value))
    # Joined once: the file is tens of megabytes, and every copy counts.
    lines[0], lines[-1] = b"{\n" + lines[0], lines[-1] + b"\n}\n"
    return b",\n".join(lines)


@cache
def _adapter() -> TypeAdapter[Plan]:
    return TypeAdapter(Plan)


def load_plan(folder: Path) -> Plan:
    path = folder / PLAN_FILE
    if not path.is_file():
        raise InputError(
            f"{folder} is not a build folder: it has no {PLAN_FILE}. Run: fabricgen build SPEC -o {folder}"
        )
    data = read_bytes(path, _LIMIT_BYTES)
    if not data.startswith(b"{\n"):
        data = decode(data, path).encode()
    try:
        plan = _adapter().validate_json(data)
    except ValidationError as error:
        check_format(path, stated_format(data), FORMAT)
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"]))
        raise _damaged(path, f"{where}: {first['msg']}" if where else first["msg"]) from None
    check_format(path, plan.format, FORMAT)
    if plan.format < 1:
        raise _damaged(path, f"there is no format {plan.format}")
    _check_references(path, plan)
    return plan


def load_configured_plan(folder: Path) -> Plan:
    """The plan of a fabric that has configs to verify, run or push."""
    plan = load_plan(folder)
    if plan.design.no_configs:
        raise InputError(f"{folder} has no configs: {plan.design.no_configs}")
    return plan


def stated_format(data: bytes) -> int:
    """The format that a file claims, even if the rest cannot be read, or 0."""
    match = re.search(rb'"format"\s*:\s*(\d{1,9})', data)
    return int(match[1]) if match else 0


def check_format(path: Path, found: int, newest: int) -> None:
    if found > newest:
        raise InputError(f"{path} has format {found}, and this fabricgen reads up to {newest}. Upgrade fabricgen.")


def _check_references(path: Path, plan: Plan) -> None:
    """Later commands make paths from device names and look models up, without checking again."""
    names = set()
    for device in plan.devices:
        if not _HOSTNAME.fullmatch(device.name) or device.name in names:
            raise _damaged(path, f"the device name {device.name!r} is not a host name, or is used twice")
        if device.model not in (plan.nic_models if device.is_server else plan.switch_models):
            raise _damaged(path, f"{device.name} has the unknown model {device.model!r}")
        if (device.mgmt_ip | device.loopback) >> 32:
            raise _damaged(path, f"an address of {device.name} is not an IPv4 address")
        names.add(device.name)
    for link in plan.links:
        if link.a.device not in names or link.b.device not in names:
            raise _damaged(path, f"the link {link.a.device!r} to {link.b.device!r} names an unknown device")
        if (link.a.ip | link.b.ip) >> 32:
            raise _damaged(path, f"an address of the link {link.a.device} to {link.b.device} is not an IPv4 address")


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Build the folder again from its spec.")
