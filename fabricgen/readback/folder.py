"""Reads the devices of a build folder. The plan only says which files each one has."""

import os
import re
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fabricgen.errors import InputError
from fabricgen.plan.model import Device, Plan
from fabricgen.progress import Progress, silent
from fabricgen.readback.batches import in_batches
from fabricgen.readback.host_files import read_server
from fabricgen.readback.installing import misplaced
from fabricgen.readback.nvue import read_nvue
from fabricgen.readback.server import Server
from fabricgen.readback.sonic import read_sonic
from fabricgen.readback.switch import Switch
from fabricgen.readback.values import Remark
from fabricgen.textio import decode

_SWITCH_FILES = {"sonic": ("config_db.json", "frr.conf"), "cumulus": ("startup.yaml",)}
_LIMIT_BYTES = 64 * 2**20
_BATCH_SWITCHES = 8


@dataclass(slots=True)
class Configs:
    switches: dict[str, Switch]
    servers: dict[str, Server]


def read_switch(name: str, nos: str, files: Mapping[str, str]) -> Switch:
    """`files` maps a name in `configs/<switch>/` to its text. It never raises: see `Switch.remarks`."""
    if nos == "sonic":
        return read_sonic(name, files.get("config_db.json"), files.get("frr.conf"))
    return read_nvue(name, files["startup.yaml"]) if "startup.yaml" in files else Switch(name, nos)


def load_switches(folder: Path, plan: Plan, progress: Progress = silent) -> dict[str, Switch]:
    def load(devices: Sequence[Device]) -> list[Switch]:
        return [_load_switch(folder, device) for device in devices]

    batches = in_batches(load, plan.switches, _BATCH_SWITCHES, progress, "switches read")
    return {switch.name: switch for batch in batches for switch in batch}


def _load_switch(folder: Path, device: Device) -> Switch:
    files, remarks = _texts(folder, device, _SWITCH_FILES.get(device.nos, ()))
    switch = read_switch(device.name, device.nos, files)
    switch.remarks += remarks
    return switch


def load_server(folder: Path, plan: Plan, device: Device) -> Server:
    names = ["roce-qos.sh", "roce-qos.service"]
    if plan.nic_models[device.model].driver == "hccn":
        names.append("hccl.env")
    else:
        names += ["netplan.yaml", "sysctl.conf", "nccl.conf"]
        if any(len(endpoint.ports) > 1 for endpoint in device.endpoints):
            names += ["bond-arp.py", "bond-arp.service"]
    files, remarks = _texts(folder, device, tuple(names))
    server = read_server(device.name, files)
    server.remarks = [remark for remark in server.remarks if not _off_the_fabric(remark, device)] + remarks
    remarked = {remark.file for remark in server.remarks}
    for name, text in (files | _texts(folder, device, ("lldpd.conf",))[0]).items():
        if name not in remarked:
            server.remarks += misplaced(name, text)
    return server


def _off_the_fabric(remark: Remark, device: Device) -> bool:
    """DHCP and the like on a front-end port cannot move traffic that the source rules have already routed."""
    ports = {f"network.ethernets.{port}" for endpoint in device.endpoints for port in endpoint.ports}
    place = remark.where.removesuffix(".dhcp4")
    return remark.kind == "unknown" and place not in ports and bool(re.fullmatch(r"network\.ethernets\.[^.]+", place))


def load_configs(folder: Path, plan: Plan) -> Configs:
    return Configs(
        load_switches(folder, plan),
        {device.name: load_server(folder, plan, device) for device in plan.servers},
    )


def _texts(folder: Path, device: Device, names: tuple[str, ...]) -> tuple[dict[str, str], list[Remark]]:
    files, remarks = {}, []
    for name in names:
        path = f"{folder}/configs/{device.name}/{name}"
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise FileNotFoundError
            if status.st_size > _LIMIT_BYTES:
                raise InputError(f"it is larger than {_LIMIT_BYTES // 2**20} MiB")
            with open(path, "rb", buffering=0) as file:
                files[name] = decode(file.readall(), name)
        except (FileNotFoundError, NotADirectoryError):
            remarks.append(Remark("missing", name, "", "the file is missing"))
        except OSError as error:
            remarks.append(Remark("unreadable", name, "", str(error.strerror)))
        except InputError as error:
            remarks.append(Remark("unreadable", name, "", str(error).removeprefix(f"{name}: ").rstrip(".")))
    return files, remarks
