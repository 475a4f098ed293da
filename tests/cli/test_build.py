import json

import pytest

import fabricgen
from tests.support import cli, rows, spec_text


@pytest.mark.parametrize("nos", ["sonic", "cumulus"])
@pytest.mark.parametrize("kind", ["zcube", "rail", "clos", "rail-only", "multiplane"])
def test_init_prints_a_spec_that_builds(tmp_path, kind, nos):
    (tmp_path / "s.yaml").write_text(fabricgen.init(36, topology=kind, nos=nos))
    summary = fabricgen.build(tmp_path / "s.yaml", tmp_path / "out")
    assert (summary["gpus"], summary["topology"]) == (40, kind)
    assert {row["nos"] for row in rows(tmp_path / "out/devices.csv")} == {nos, ""}


def test_init_then_build(tmp_path):
    (tmp_path / "s.yaml").write_text(cli("init", "--gpus", 64).stdout)
    result = cli("build", "s.yaml", "-o", "out", cwd=tmp_path)
    assert "192 (128 to servers, 64 between switches)" in result.stdout
    assert result.stdout.endswith("Next: fabricgen verify out\n")
    assert "no more servers fit" in result.stderr
    assert json.loads(cli("build", "s.yaml", "-o", "out", "--json", cwd=tmp_path).stdout)["free_ports"] == 256


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["init", "--gpus", 20000], "at most 16,384"),
        (["init", "--gpus", 8, "--topology", "cube"], 'Did you mean "zcube"'),
        (["build", "absent.yaml", "-o", "out"], "No such file"),
    ],
)
def test_bad_usage_is_exit_2(tmp_path, arguments, message):
    result = cli(*arguments, cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr and "Traceback" not in result.stderr


def test_a_long_build_shows_progress_and_a_short_one_none(tmp_path):
    said = {}
    for count in (2, 2000):
        (tmp_path / "s.yaml").write_text(spec_text("clos", count, servers={"gpus": 1}))
        fabricgen.build(tmp_path / "s.yaml", tmp_path / "out", progress=said.setdefault(count, []).append)
    assert said == {2: [], 2000: ["Planning a fabric for 2,000 servers.", "Writing configs: 94% of 2,048 devices."]}
