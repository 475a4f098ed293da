"""Brings a lab up."""

import compileall
import json
import os
import re
import socket
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fabricgen.errors import InputError, UnavailableError
from fabricgen.ipv4 import cidr
from fabricgen.lab import holder, images
from fabricgen.lab.requirements import require_machine, tool
from fabricgen.lab.running import Lab, end_holder, holder_of, socket_name
from fabricgen.lab.standins.node import BAD_CONFIG, PATH
from fabricgen.plan.model import Plan
from fabricgen.progress import Progress

_INTERFACE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,14}")
_BOOTS_AT_ONCE = 8


@contextmanager
def started(folder: Path, plan: Plan, *, blank: bool, stay: bool, progress: Progress) -> Iterator[Lab]:
    """The lab ends with the block or with this process, unless `stay` is set and the block ends well."""
    require_machine(plan)
    blueprint = _blueprint(folder, plan, blank)
    # The nodes see the package read-only, so they cannot cache its bytecode themselves.
    compileall.compile_dir(images.PACKAGE / "lab", quiet=2)
    compileall.compile_dir(images.PACKAGE / "readback", quiet=2)
    process = _spawn_holder(folder)
    assert process.stdin and process.stdout
    staying = False
    try:
        progress(f"Creating {len(plan.devices):,} nodes and {len(plan.links):,} links")
        with suppress(BrokenPipeError):
            print(json.dumps(blueprint), file=process.stdin, flush=True)
        if (answer := process.stdout.readline()) != "ready\n":
            raise UnavailableError(
                f"the lab could not make its namespaces: {(answer + process.stdout.read()).strip()}\n"
                "It needs root with CAP_SYS_ADMIN and CAP_NET_ADMIN (in a container: --privileged), and overlayfs."
            )
        lab = Lab(folder)
        _wire(lab, plan)
        _boot(lab, progress)
        yield lab
        if stay:
            process.stdin.write(holder.STAY)
            staying = True
    finally:
        with suppress(BrokenPipeError):
            process.stdin.close()
        process.stdout.close()
        if not staying:
            process.wait()


def stop(folder: Path) -> bool:
    """Whether there was a lab to end."""
    if (pid := holder_of(folder)) is not None:
        end_holder(pid)
    return pid is not None


def _blueprint(folder: Path, plan: Plan, blank: bool) -> dict[str, Any]:
    ends = plan.ends()
    ports = {name: [end.port.name for end in found] for name, found in ends.items()}
    for name, names in ports.items():
        for port in names:
            if port in ("eth0", "lo") or not _INTERFACE.fullmatch(port):
                raise InputError(f"the lab cannot give {name} a port called {port!r}. Rename it in the spec.")
    configs = folder / "configs"
    return {
        "folder": str(folder.resolve()),
        "shared": images.shared_folders(),
        "nodes": [images.node_image(plan, d, ends[d.name], None if blank else configs / d.name) for d in plan.devices],
        "record": {
            "ports": ports,
            "servers": [server.name for server in plan.servers],
            "cables": [[link.a.device, link.a.name, link.b.device, link.b.name] for link in plan.links],
        },
    }


def _spawn_holder(folder: Path) -> subprocess.Popen[str]:
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(socket_name(folder))
        except OSError:
            raise InputError(f"a lab is already running for {folder}. Run: fabricgen lab down {folder}") from None
        namespaces = ["--net", "--uts", "--ipc", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        program = [sys.executable, "-m", holder.__name__, str(listener.fileno())]
        return subprocess.Popen(
            [tool("unshare"), *namespaces, *program],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd="/",
            env={"PATH": PATH, "PYTHONPATH": os.pathsep.join([str(images.PACKAGE.parent), *filter(None, sys.path)])},
            pass_fds=[listener.fileno()],
            start_new_session=True,
            umask=0o022,
        )


def _wire(lab: Lab, plan: Plan) -> None:
    lines = [
        "link set lo up",
        f"link add name eth0 address {images.own_mac('', 'eth0')} type bridge",
        f"address add {cidr(plan.site.mgmt_gateway, plan.site.mgmt_prefix_length)} dev eth0",
        "link set eth0 up",
    ]
    for device in plan.devices:
        pid = lab.pids[device.name]
        lines += [
            f"link add name node{pid} up master eth0 type veth peer name eth0 netns {pid}",
            f"route replace {cidr(device.mgmt_ip, 32)} dev eth0",
        ]
    lab.ip(lines)
    lab.plug(lab.cables())


def _boot(lab: Lab, progress: Progress) -> None:
    pool = ThreadPoolExecutor(_BOOTS_AT_ONCE)
    try:
        boots = pool.map(lambda node: lab.run(node, "lab-node", "first-boot", check=False), lab.pids)
        for number, (node, done) in enumerate(zip(lab.pids, boots, strict=True), 1):
            if done.returncode == BAD_CONFIG:
                raise InputError(
                    f"{node} refuses its files in {lab.folder / 'configs' / node}: {done.stderr.strip()}\n"
                    f"Run: fabricgen verify {lab.folder}"
                )
            if done.returncode:
                raise UnavailableError(f"{node} did not start: {done.stderr.strip()}")
            if number % _BOOTS_AT_ONCE == 0 or number == len(lab.pids):
                progress(f"Started {number} of {len(lab.pids)} nodes")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
