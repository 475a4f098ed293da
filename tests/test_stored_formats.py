"""What a user stored with format 1 must open in every later release. Never regenerate the fixture."""

import json
import shutil

import pytest

import fabricgen
from fabricgen.folder.plan_file import load_plan, plan_bytes
from tests.support import ROOT, rows


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "stored")


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_the_plan_opens_whole(stored):
    assert holds(json.loads(plan_bytes(load_plan(stored / "out"))), json.loads((stored / "out/plan.json").read_text()))


def test_later_commands_take_the_folder(stored):
    out = stored / "out"
    assert fabricgen.verify(out, failures=True)["ok"]
    assert fabricgen.cabling_check(out, out / "cables.csv")["ok"]
    assert fabricgen.report(out)["ok"]
    assert fabricgen.export("labels", out)["files"]
    assert not fabricgen.diff(out, out)["changed"]


def test_the_spec_and_lock_give_the_same_fabric_in_the_same_folder(stored):
    before = {name: rows(stored / "out" / name) for name in ("devices.csv", "links.csv")}
    assert fabricgen.build(stored / "cluster.yaml", stored / "out")["moved"] == []
    assert not (stored / "out/edited").exists()
    for name, old_rows in before.items():
        assert holds(rows(stored / "out" / name), old_rows)


def test_the_public_names_stay():
    stages = "init schema build verify lock diff compare design report export"
    devices = "cabling_check cabling_collect deploy rollback status drain undrain lab_up lab_test lab_down"
    assert {"FabricgenError", *stages.split(), *devices.split()} <= set(fabricgen.__all__)
    assert all(callable(getattr(fabricgen, name)) for name in fabricgen.__all__)
