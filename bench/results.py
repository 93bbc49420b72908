"""The benchmark's JSON, as typed values."""

import json
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Entry:
    name: str
    role: str
    seconds: float
    samples: int


@dataclass
class Row:
    group: str
    name: str
    unit: str
    units: float
    bytes: float
    x: float
    entries: list[Entry]
    plan: str = ""
    estimate: float = 0

    def fastest(self, role: str) -> Entry | None:
        return min((e for e in self.entries if e.role == role), key=lambda e: e.seconds, default=None)

    @property
    def subject(self) -> Entry:
        return next(e for e in self.entries if e.role == "subject")


@dataclass
class MemoryUse:
    name: str
    count: int
    bytes: int


@dataclass
class Results:
    version: str
    cpu: str
    features: list[str]
    cores: int
    hertz: float
    compiler: str
    peers: list[str]
    seconds: float
    rows: list[Row]
    memory: list[MemoryUse]

    def group(self, name: str) -> list[Row]:
        return [row for row in self.rows if row.group == name]

    def cycles(self, row: Row, entry: Entry) -> float:
        """For one unit of the row's work."""
        return entry.seconds * self.hertz / row.units


def load(path: Path) -> Results:
    data = json.loads(path.read_text())
    data["rows"] = [Row(**{**row, "entries": [Entry(**e) for e in row["entries"]]}) for row in data["rows"]]
    data["memory"] = [MemoryUse(**use) for use in data["memory"]]
    return Results(**data)


def figure(value: float) -> str:
    """Three significant digits, or a whole number."""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"
