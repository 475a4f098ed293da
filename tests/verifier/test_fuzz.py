"""No edit to a rendered file ends in a traceback."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import fabricgen
from tests.verifier.edits import edited

ODD = [
    "",
    "0",
    "7",
    "-1",
    "9" * 30,
    "²",
    "null",
    "[]",
    "{}",
    "[[1]]",
    "*a",
    "&a",
    '"',
    "\n",
    "10.0.0.1/33",
    "0.0.0.0/0",
]
FILES = [
    *(("tiny", f"odd001/{file}") for file in ("config_db.json", "frr.conf")),
    ("tiny-cumulus", "odd001/startup.yaml"),
    *(
        ("tiny", f"gpu0001/{file}")
        for file in ("netplan.yaml", "roce-qos.sh", "sysctl.conf", "nccl.conf", "bond-arp.py")
    ),
    *((f"tiny-{nic}", "gpu0001/roce-qos.sh") for nic in ("thor", "pollara", "ascend")),
]


@pytest.mark.parametrize(("name", "file"), FILES)
def test_a_mangled_file_gives_findings(fabric, name, file):
    folder = fabric(name)
    text = (folder / "configs" / file).read_text()
    parts = re.split(r"([\w./-]+)", text)
    words = st.sampled_from(ODD) | st.sampled_from(sorted(set(parts[1::2]))) | st.text(max_size=3)
    verdicts = set()
    sweep = not file.startswith("gpu")  # the failure sweep reads no file of a server

    @settings(max_examples=25)
    @given(st.lists(words, min_size=1, max_size=3), st.randoms(use_true_random=True))
    def check(replacements, chance):
        changed = list(parts)
        for word in replacements:
            changed[chance.randrange(1, len(parts), 2)] = word
        assume(changed != parts)
        with edited(folder, file, lambda _: "".join(changed)):
            verdicts.add(fabricgen.verify(folder, failures=sweep)["ok"])

    check()
    assert False in verdicts
