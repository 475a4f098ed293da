"""A check as the page shows it: with its result, or with the reason that it has none."""

from dataclasses import dataclass, field
from typing import Any

from fabricgen.findings import CheckResult, Finding
from fabricgen.phrases import counted


@dataclass(slots=True)
class Check:
    """`about` says what the check covered, or why it did not run.

    `steps` holds the verdict, tone and title of each of its parts. `table` starts with its headings.
    """

    name: str
    title: str
    about: str
    result: CheckResult | None = None
    detail: str = ""
    incomplete: bool = False
    steps: list[tuple[str, str, str]] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        return sorted(self.result.findings, key=lambda finding: finding.severity) if self.result else []

    @property
    def tone(self) -> str:
        if self.result is None:
            return "not-run"
        if not self.result.ok:
            return "error"
        return "warning" if self.result.findings or self.incomplete else "ok"

    @property
    def verdict(self) -> str:
        if self.result is None:
            return "Not run"
        if errors := sum(finding.severity == "error" for finding in self.result.findings):
            return counted(errors, "error")
        if self.incomplete:
            return "Incomplete"
        return counted(len(self.result.findings), "warning") if self.result.findings else "Passed"

    def for_script(self) -> dict[str, Any]:
        keys = ("code", "severity", "message", "devices", "fix", "file")
        return {"name": self.name, "findings": [{key: getattr(found, key) for key in keys} for found in self.findings]}

    def to_dict(self) -> dict[str, Any]:
        """With the keys and the words of a row of `checks` in the result of `verify`."""
        status = "skipped" if self.result is None else "passed" if self.result.ok else "failed"
        return {"name": self.name, "title": self.title, "status": status, "reason": "" if self.result else self.about}
