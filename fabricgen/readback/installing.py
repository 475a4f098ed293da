"""Whether a server's file takes effect: where it is installed, and what its systemd unit starts."""

import re
from functools import lru_cache

from fabricgen.readback.values import Remark, quoted

# A push installs each file at the path that a comment in its first five lines names.
_GOES_TO = re.compile(r"Goes to (/[\w./-]*\w)")
_HEADER_LINES = 5
PLACES = {
    "netplan.yaml": "/etc/netplan/*fabricgen*.yaml",
    "sysctl.conf": "/etc/sysctl.d/*fabricgen*.conf",
    "lldpd.conf": "/etc/lldpd.d/*fabricgen*.conf",
    "nccl.conf": "/etc/nccl.conf",
    "hccl.env": "/etc/fabricgen/hccl.env",
    "roce-qos.sh": "/usr/local/sbin/fabricgen-roce-qos",
    "bond-arp.py": "/usr/local/sbin/fabricgen-bond-arp",
    "roce-qos.service": "/etc/systemd/system/fabricgen-roce-qos.service",
    "bond-arp.service": "/etc/systemd/system/fabricgen-bond-arp.service",
}
_PATTERNS = {file: re.compile(re.escape(place).replace(r"\*", r"[\w.-]*")) for file, place in PLACES.items()}
# Other keys, such as User or PrivateNetwork, can take the NICs away from the program.
_UNIT_KEYS = {
    "[Unit]": ("Description", "Documentation", "After", "Before", "Wants", "StartLimitIntervalSec", "StartLimitBurst"),
    "[Service]": (
        *("Type", "ExecStart", "RemainAfterExit", "Restart", "RestartSec", "TimeoutStartSec", "Nice"),
        *("StandardOutput", "StandardError", "SyslogIdentifier"),
    ),
    "[Install]": ("WantedBy",),
}
_UNIT_CONDITIONS = ("Condition", "Assert", "ExecCondition")
_BOOT_TARGETS = {"multi-user.target", "default.target"}


def misplaced(file: str, text: str) -> list[Remark]:
    found = _GOES_TO.search("\n".join(text.split("\n", _HEADER_LINES)[:_HEADER_LINES]))
    if not found or _PATTERNS[file].fullmatch(found[1]):
        return []
    return [Remark("invalid", file, "", f"it goes to {quoted(found[1])}, and its place is {PLACES[file]}")]


@lru_cache(maxsize=64)
def read_unit(file: str, text: str) -> tuple[str, list[Remark]]:
    """The program that the unit starts at boot, if it starts one."""
    settings: dict[str, str] = {}
    remarks: list[Remark] = []
    section, conditional = "", False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        key, _, value = (part.strip() for part in line.partition("="))
        if not line or line[0] in "#;":
            continue
        if line[0] == "[":
            section = line
        elif key.startswith(_UNIT_CONDITIONS):
            conditional = True
        elif key in _UNIT_KEYS.get(section, ()) and not (key == "ExecStart" and key in settings):
            settings[key] = f"{settings.get(key, '')} {value}" if key == "WantedBy" and value else value
        elif not remarks:
            remarks.append(Remark("unknown", file, f"line {number}", f"{quoted(line)} under {quoted(section)}"))
    if settings.get("Type") == "oneshot" and settings.get("Restart") in ("always", "on-success"):
        remarks.append(Remark("invalid", file, "", f"systemd refuses Restart={settings['Restart']} with Type=oneshot"))
    runs = not conditional and _BOOT_TARGETS.intersection(settings.get("WantedBy", "").split())
    return settings.get("ExecStart", "") if runs else "", remarks
