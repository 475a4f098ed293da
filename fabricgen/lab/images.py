"""The files that a node starts with: its accounts, its identity and its stand-ins."""

import hashlib
import json
import os
import sys
from pathlib import Path
from typing import Any

from fabricgen.errors import InputError
from fabricgen.ipv4 import cidr, dotted
from fabricgen.lab.standins.main import COMMANDS
from fabricgen.lab.standins.node import FACTS, PATH, PROVISION
from fabricgen.plan.model import Device, End, Plan
from fabricgen.resources import TEMPLATES
from fabricgen.textio import read_text

PACKAGE = Path(__file__).resolve().parent.parent
_LAUNCHER = """#!/opt/lab/python -IS
import gc, sys
gc.disable()
sys.path += {libraries!r}
sys.modules["fabricgen"] = package = type(sys)("fabricgen")  # skips the imports of the public API
package.__path__ = ["/opt/lab/fabricgen"]
from fabricgen.lab.standins.main import main
main()
"""
_SSHD_CONFIG = f"""HostKey /etc/ssh/ssh_host_ed25519_key
AuthorizedKeysFile /etc/ssh/authorized/%u
PasswordAuthentication no
KbdInteractiveAuthentication no
KexAlgorithms curve25519-sha256
MaxStartups 100
PrintMotd no
SetEnv PATH={PATH}
Subsystem sftp internal-sftp
"""
_SUDOERS = f'Defaults !fqdn, !syslog, !pam_session, secure_path="{PATH}"\nALL ALL=(ALL:ALL) NOPASSWD: ALL\n'
_NIC_TOOLS = ("bnxt_setupcc.sh", "cma_roce_mode", "cma_roce_tos", "mlnx_qos", "mlxconfig", "nicctl")
_SCRIPTS = {"sonic": {"vtysh": "vtysh.sh"}, "cumulus": {}, "server": dict.fromkeys(_NIC_TOOLS, "nic-tool.sh")}
_RENDERED = {"sonic": ("config_db.json", "frr.conf"), "cumulus": ("startup.yaml",), "server": ("roce-qos.sh",)}


def kind_of(device: Device) -> str:
    return device.nos or "server"


def own_mac(device: str, port: str) -> str:
    return "02:" + hashlib.sha256(f"{device} {port}".encode()).digest()[:5].hex(":")


def shared_folders() -> dict[str, str]:
    """What the stand-ins need of this Python, by its path in a node."""
    shared = {"/opt/lab/fabricgen": str(PACKAGE), **_libraries()}
    prefix = os.path.realpath(sys.base_prefix)
    return shared if prefix in ("/", "/usr", "/usr/local") else shared | {prefix: prefix}


def _libraries() -> dict[str, str]:
    folders = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    return {f"/opt/lab/lib{number}": path for number, path in enumerate(folders)}


def node_image(plan: Plan, device: Device, ends: list[End], rendered: Path | None) -> dict[str, Any]:
    """`rendered` is the device's folder of configs, or None for a node as it leaves the factory."""
    kind = kind_of(device)
    files = {
        FACTS: json.dumps(_facts(plan, device, ends)),
        "/opt/lab/standin": _LAUNCHER.format(libraries=list(_libraries())),
        "/etc/ssh/sshd_config": _SSHD_CONFIG,
        "/etc/sudoers": _SUDOERS,
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\nhosts: files\n",
        "/etc/resolv.conf": "",
        "/etc/sysctl.conf": "",
        "/etc/lldpd.conf": "",
    }
    files |= {f"/usr/local/bin/{name}": read_text(TEMPLATES / "lab" / file) for name, file in _SCRIPTS[kind].items()}
    if rendered:
        files |= {f"{PROVISION}/{name}": text for name, text in rendered_files(rendered, kind).items()}
    commands = {f"/usr/local/bin/{name}": "/opt/lab/standin" for name in COMMANDS["all"] | COMMANDS[kind]}
    return {
        "name": device.name,
        "address": dotted(device.mgmt_ip),
        # Ansible logs in to a server under the caller's name unless the inventory gives one.
        "users": sorted({plan.site.users.get(kind) or "root", *["root"] * device.is_server}),
        "files": files,
        "symlinks": {"/opt/lab/python": os.path.realpath(sys.executable), **commands},
        # SONiC's bgp container does not have it.
        "absent": ["/usr/lib/frr/frr-reload.py"] if kind == "sonic" else [],
    }


def rendered_files(folder: Path, kind: str) -> dict[str, str]:
    for name in _RENDERED[kind]:
        if not (folder / name).is_file():
            raise InputError(f"{folder / name} is missing. Build the folder again.")
    paths = [path for path in sorted(folder.iterdir()) if path.is_file() and not path.name.startswith(".")]
    return {path.name: read_text(path) for path in paths}


def _facts(plan: Plan, device: Device, ends: list[End]) -> dict[str, Any]:
    """What the hardware and the first boot fix. No fabric address or route is among it."""
    facts: dict[str, Any] = {
        "name": device.name,
        "kind": kind_of(device),
        "model": device.model,
        "release": device.release,
        "user": plan.site.users.get(kind_of(device)) or "root",
        "mac": device.extra.get("mac", [own_mac(device.name, "eth0")])[-1],
        "serial": "LAB" + own_mac(device.name, "serial").replace(":", "")[2:].upper(),
        "mgmt_address": cidr(device.mgmt_ip, plan.site.mgmt_prefix_length),
        "mgmt_gateway": dotted(plan.site.mgmt_gateway),
        "ports": {end.port.name: own_mac(device.name, end.port.name) for end in ends},
    }
    if device.is_server:
        nics = [{"index": e.nic - 1, "name": e.name, "rdma": e.rdma, "ports": e.ports} for e in device.endpoints]
        return facts | {"driver": plan.nic_models[device.model].driver, "nics": nics}
    model = plan.switch_models[device.model]
    if device.nos == "sonic":
        facts["cages"] = [[cage.base, cage.number, cage.lanes] for cage in model.cages]
        facts |= {"hwsku": model.sku_for(device.main_split).name, "lane_gbps": model.lane_gbps}
    return facts | {"platform": model.platform, "asic": "mellanox" if model.spectrum else "broadcom"}
