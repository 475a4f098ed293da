"""Counts and lists as they read in a message."""

from collections.abc import Iterable


def counted(count: int, one: str, many: str = "") -> str:
    """`1 cable`, `1,024 cables`."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def listed(items: Iterable[str], limit: int = 6) -> str:
    """`a, b and c`, without repeats, and cut short with a count."""
    unique = list(dict.fromkeys(items))
    if len(unique) > limit:
        unique[limit:] = [f"{len(unique) - limit:,} more"]
    return " and ".join(filter(None, (", ".join(unique[:-1]), *unique[-1:])))
