"""Workers change nothing but the time."""

import pytest

from fabricgen import parallel
from fabricgen.errors import SpecError
from fabricgen.render import files
from tests.support import plan_of


def on_three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 3)
    monkeypatch.setattr(files, "_PARALLEL_FROM_LINKS", 0)
    monkeypatch.setattr(files, "_BATCH_DEVICES", 2)


def test_the_files_and_the_renderers_warnings_are_those_of_one_core(monkeypatch):
    alone, spread = plan_of(model="dell-z9332f"), plan_of(model="dell-z9332f")
    planned = list(alone.warnings)
    expected = list(files.render_build(alone))
    assert alone.warnings != planned
    on_three_cores(monkeypatch)
    assert list(files.render_build(spread)) == expected


def test_a_workers_refusal_names_its_key(monkeypatch):
    on_three_cores(monkeypatch)
    with pytest.raises(SpecError) as caught:
        list(files.render_build(plan_of(nos="cumulus", roce={"priority": 4})))
    assert caught.value.problems[0].path == ("roce", "priority")
