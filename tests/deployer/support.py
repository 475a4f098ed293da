"""A fabric in the lab, and the commands against it. Everything that uses SSH runs on the management node."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from fabricgen.lab.standins.sonic import SWSS_STARTED
from fabricgen.resources import PLAYBOOKS
from tests.lab.support import running_lab
from tests.support import build_in, rows

QUICK = ("--quiet-time", "0.7", "--timeout", "120")


@dataclass
class Fabric:
    lab: object
    folder: Path
    nos: str
    spec: dict

    def names(self, servers=False):
        return [row["name"] for row in rows(self.folder / "devices.csv") if bool(row["nos"]) != servers]

    def rebuild(self, **sections):
        build_in(self.folder.parent, nos=self.nos, **self.spec | sections)

    def run(self, command, *options, status=0):
        """The command's JSON, with the devices by name and the findings' codes."""
        self.age()
        quick = QUICK if command != "status" else ()
        argv = [sys.executable, "-m", "fabricgen", command, self.folder, *quick, *options, "--json"]
        done = self.lab.run("mgmt", *map(str, argv), check=False, timeout=900)
        assert done.returncode == status, done.stdout[-3000:] + done.stderr
        result = json.loads(done.stdout)
        result["devices"] = {row["name"]: row for row in result.get("devices", [])}
        result["states"] = {name: row["state"] for name, row in result["devices"].items()}
        result["codes"] = {finding["code"] for finding in result["findings"]}
        return result

    def play(self, playbook, *options):
        """What plain ansible-playbook prints."""
        self.age()
        command = ("ansible-playbook", "-i", self.folder / "inventory", PLAYBOOKS / playbook)
        return self.lab.run("mgmt", *command, "-e", "fabricgen_quiet_s=0.7", *options).stdout

    def start(self, *argv):
        self.age()
        command = self.lab.command("mgmt", *map(str, argv))
        return subprocess.Popen(command, env=self.lab.environment("mgmt"), stdout=subprocess.PIPE, text=True)

    def age(self):
        """SONiC refuses a reload for two minutes after the last one. The tests let those pass at once."""
        for name in self.names() if self.nos == "sonic" else ():
            with suppress(FileNotFoundError):
                os.utime(f"{self.lab.process(name)}/root{SWSS_STARTED}", (0, 0))

    def config(self, name):
        if self.nos == "sonic":
            tables = json.loads(self.lab.run(name, "sonic-cfggen", "-d", "--print-data").stdout)
            return tables | {"frr": self.lab.run(name, "cat", "/etc/sonic/frr/frr.conf", check=False).stdout}
        return json.loads(self.lab.run(name, "nv", "config", "show", "-o", "json").stdout)[-1]["set"]

    def journal(self, name):
        return json.loads(self.lab.run(name, "cat", "/var/lib/fabricgen/journal.json", check=False).stdout or "{}")


@contextmanager
def fabric_in_lab(home, nos, blank=True, **spec):
    folder = build_in(home, nos=nos, **spec)
    with running_lab(folder, blank=blank) as lab:
        yield Fabric(lab, folder, nos, spec)
