"""Addresses and numbers as the config files spell them, and the remark that a reader leaves on what it cannot use."""

import re
from dataclasses import dataclass
from socket import AF_INET, inet_pton
from typing import Literal, NamedTuple

from fabricgen.ipv4 import cidr

RemarkKind = Literal["missing", "unreadable", "unknown", "invalid", "dangling"]
_LONGEST_QUOTE = 160
_UNICAST_MAC = re.compile(r"[0-9a-f][02468ace](:[0-9a-f]{2}){5}")


@dataclass(frozen=True, slots=True)
class Remark:
    """Something in a device's `file` that is not in its model. `where` is a line number or a key path.

    After `missing` and `unreadable` the model holds nothing of the file.
    """

    kind: RemarkKind
    file: str
    where: str
    text: str


def quoted(value: object) -> str:
    text = "".join(letter if letter.isprintable() else "?" for letter in str(value)[: _LONGEST_QUOTE + 1])
    return f'"{text[:_LONGEST_QUOTE]}{"..." if len(text) > _LONGEST_QUOTE else ""}"'


class Prefix(NamedTuple):
    """An address with a prefix length. On an interface `ip` keeps its host bits."""

    ip: int
    length: int

    @property
    def network(self) -> "Prefix":
        shift = 32 - self.length
        return Prefix(self.ip >> shift << shift, self.length)

    @property
    def size(self) -> int:
        return 1 << (32 - self.length)

    def holds(self, address: int) -> bool:
        return (self.ip ^ address) >> (32 - self.length) == 0

    def covers(self, other: "Prefix") -> bool:
        return self.length <= other.length and self.holds(other.ip)

    def __str__(self) -> str:
        return cidr(self.ip, self.length)


def words_of(line: str) -> list[str]:
    """A no-break space, as pasted from a web page, parts no words for FRR or a shell."""
    return line.split() if line.isascii() else [word for word in line.replace("\t", " ").split(" ") if word]


def parse_address(text: str) -> int:
    try:
        return int.from_bytes(inet_pton(AF_INET, text), "big")
    except (OSError, ValueError):
        raise ValueError(f"{quoted(text)} is not an IPv4 address") from None


def parse_prefix(text: str) -> Prefix:
    address, slash, length = text.partition("/")
    if not slash:
        raise ValueError(f"{quoted(text)} has no prefix length")
    return Prefix(parse_address(address), parse_number(length, 0, 32))


def parse_mac(text: str) -> str:
    """The address of an interface, which the kernel refuses if it is multicast or all zeros."""
    if not _UNICAST_MAC.fullmatch(text.lower()) or not text.strip("0:"):
        raise ValueError(f"{quoted(text)} is not a unicast MAC address")
    return text.lower()


def parse_number(text: str, low: int = 0, high: int = 2**32 - 1) -> int:
    digits = text.removeprefix("-")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20 and low <= int(text) <= high):
        raise ValueError(f"{quoted(text)} is not a number from {low} to {high}")
    return int(text)


def parse_numbers(text: str, high: int) -> list[int]:
    """A list such as `0-2,5`."""
    found: list[int] = []
    for part in text.split(","):
        first, dash, last = part.partition("-")
        start = parse_number(first, 0, high)
        found += range(start, parse_number(last if dash else first, start, high) + 1)
    return found


def parse_community(text: str) -> str:
    """An `AS:value` community. The well-known ones change what is exported, and are not modelled."""
    left, _, right = text.partition(":")
    return f"{parse_number(left, 0, 65534)}:{parse_number(right, 0, 65535)}"
