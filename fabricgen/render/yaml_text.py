"""Writes YAML by feeding libyaml events, which is several times faster than `yaml.dump`."""

import re
from functools import lru_cache
from typing import Any

import yaml
from yaml import events

_MAP = events.MappingStartEvent(None, None, True, flow_style=False)
_LIST = events.SequenceStartEvent(None, None, True, flow_style=False)
_MAP_END, _LIST_END = events.MappingEndEvent(), events.SequenceEndEvent()
_RESOLVER = yaml.resolver.Resolver()
# NVUE writes its on and off bare, although YAML 1.1 reads them as booleans.
_BARE_WORDS = ("on", "off")
_PLAIN = re.compile(r"\d+\.\d+\.\d+\.\d+(/\d+)?|[g-z][a-z]*\d[\w:.-]*")  # addresses and ports, which need no resolver
_MAC_OR_NUMBER = re.compile(r"[0-9a-fA-F]+(:[0-9a-fA-F]+)+|0o[0-7]+|[0-9.]+[eE][0-9]+|[0-9]+")


def yaml_text(data: Any, bare_on_off: bool = False) -> str:
    stream: list[events.Event] = [events.StreamStartEvent(), events.DocumentStartEvent(explicit=False)]
    seen: dict[int, slice] = {}  # ports share most of their settings, whose events are then made once

    def add(value: Any) -> None:
        if type(value) is list:
            stream.append(_LIST)
            for item in value:
                add(item)
            stream.append(_LIST_END)
        elif type(value) is not dict:
            stream.append(_scalar(value, bare_on_off))
        elif id(value) in seen:
            stream.extend(stream[seen[id(value)]])
        else:
            start = len(stream)
            stream.append(_MAP)
            for key, item in value.items():
                stream.append(_scalar(key, False))
                if type(item) is str:
                    stream.append(_scalar(item, bare_on_off))
                else:
                    add(item)
            stream.append(_MAP_END)
            seen[id(value)] = slice(start, len(stream))

    add(data)
    stream += [events.DocumentEndEvent(explicit=False), events.StreamEndEvent()]
    text = yaml.emit(stream, Dumper=yaml.CSafeDumper, width=4096)
    stream.clear()  # `add` refers to itself, so without the collector this would never be freed
    seen.clear()
    return str(text)


@lru_cache(maxsize=4096, typed=True)
def _scalar(value: object, bare_on_off: bool) -> events.ScalarEvent:
    if not isinstance(value, str):
        return events.ScalarEvent(None, None, (True, False), "null" if value is None else str(value).lower())
    if _PLAIN.fullmatch(value):
        return events.ScalarEvent(None, None, (True, True), str(value))
    tag = _RESOLVER.resolve(yaml.ScalarNode, value, (True, False))  # type: ignore[no-untyped-call]
    plain = (tag.endswith(":str") and not _MAC_OR_NUMBER.fullmatch(value)) or (bare_on_off and value in _BARE_WORDS)
    return events.ScalarEvent(None, None, (plain, True), str(value))
