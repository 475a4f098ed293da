"""Writes the spec that `design` chose."""

import os
from copy import deepcopy
from pathlib import Path
from typing import Any

from fabricgen.api.subjects import rendered_configs
from fabricgen.api.trials import spec_text
from fabricgen.errors import InputError
from fabricgen.planner.assemble import make_plan
from fabricgen.render.templates import Templates
from fabricgen.spec.load import parse_spec
from fabricgen.textio import write_file

_HEADER = "# Chosen by fabricgen design, which replaces this file as long as this line is its first."


def check_replaceable(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(len(_HEADER))
    except OSError:
        return
    if start not in (b"", _HEADER.encode()):
        raise InputError(f"{path} exists, and design did not write it. Name another file, or remove it.")


def write_spec(spec: dict[str, Any], description: str, home: Path, prices: Path | None, target: Path | None) -> str:
    """Returns the text, and saves it if there is a target. The files that `spec` names are relative to `home`."""
    spec = deepcopy(spec)
    folder = target.parent if target else Path()
    own_sheet = spec.get("costs", {}).get("price_sheet")
    if sheet := home / own_sheet if own_sheet else prices:
        spec.setdefault("costs", {})["price_sheet"] = os.path.relpath(sheet.resolve(), folder.resolve())
    body = spec_text(spec).rstrip()
    text = Templates().render("design/spec.yaml.j2", header=_HEADER, description=description, body=body)
    if target:
        if folder.resolve() != home.resolve() and {"hardware", "room", "site"} & spec.keys():
            _check_moved(text, target)
        write_file(target, text)
    return text


def _check_moved(text: str, target: Path) -> None:
    try:
        source = parse_spec(text, str(target), target.parent)
        rendered_configs(source, make_plan(source))
    except InputError as error:
        raise InputError(f"{error}\nThe spec of --like names files beside it. Write the new one there too.") from None
