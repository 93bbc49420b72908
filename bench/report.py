"""Prints the benchmark's tables as Markdown, and draws its charts beside the JSON.

With --publish the tables replace the generated part of docs/performance.md, and the charts and the JSON go to
docs/performance/.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from charts import Bar, Series, line_chart, ratio_chart
from results import Entry, Results, Row, figure, load

DOCS = Path(__file__).resolve().parent.parent / "docs"
MARK = "<!-- bench/report.py writes the rest of this page. -->\n"
HEADLINE_GROUPS = ("stream", "lanes", "chain", "batch", "pbkdf2")
NOISE = 1.02
# A plan's short form names its units for the rounds and for the schedule together.
UNITS = {
    ("word", "word"): "words",
    ("word", "packed"): "stitched",
    ("vector", "word"): "vector",
    ("vector", "packed"): "vector stitched",
    ("hardware", "hardware"): "SHA",
    ("hardware", "packed"): "SHA stitched",
    ("hardware", "word"): "relay",
}

Measure = Callable[[Row, Entry], float]


def table(head: list[str], rows: list[list[str]], left: tuple[int, ...] = (0,)) -> str:
    """Padded, so that it reads well on a terminal too. The columns in `left` hold words."""
    widths = [max(3, *map(len, column)) for column in zip(head, *rows)]
    rule = ["-" * w if i in left else "-" * (w - 1) + ":" for i, w in enumerate(widths)]

    def one_line(cells: list[str]) -> str:
        padded = [c.ljust(w) if i in left else c.rjust(w) for i, (c, w) in enumerate(zip(cells, widths))]
        return "| " + " | ".join(padded) + " |"

    return "\n".join(one_line(cells) for cells in [head, rule, *rows])


def short_name(row: Row) -> str:
    return row.name.rpartition(", ")[2]


def short_plan(plan: str) -> str:
    keys = dict(item.split("=") for item in plan.split(","))
    units = UNITS[keys["rounds"], keys["schedule"]]
    return units if keys["width"] == keys["streams"] == "1" else f"{units} {keys['width']}×{keys['streams']}"


def drop_beaten_floors(results: Results) -> None:
    """A time that real work beats is no floor on this CPU."""
    for row in results.rows:
        floor = row.fastest("floor")
        if floor and any(NOISE * entry.seconds < floor.seconds for entry in row.entries):
            print(f"report.py: {row.group}/{row.name} beats its floor, which is left out", file=sys.stderr)
            row.entries.remove(floor)


def rate(row: Row) -> str:
    if row.bytes:
        return f"{figure(row.bytes / row.subject.seconds / 1e9)} GB/s"
    return f"{figure(row.units / row.subject.seconds / 1e6)} {'MH/s' if row.unit == 'hash' else 'M/s'}"


def series_of(rows: list[Row], measure: Measure) -> list[Series]:
    found: dict[str, Series] = {}
    for row in rows:
        for entry in row.entries:
            series = found.setdefault(entry.name, Series(entry.name, entry.role, []))
            series.points.append((row.x, measure(row, entry)))
    return list(found.values())


def sweep_table(corner: str, rows: list[Row], series: list[Series]) -> str:
    lines = [[s.name, *(figure(y) if (y := dict(s.points).get(r.x)) else "" for r in rows)] for s in series]
    return table([corner, *(f"{r.x:g}" if r.group == "lanes" else short_name(r) for r in rows)], lines)


class Report:
    """Collects paragraphs and charts. A section whose rows weren't run is left out."""

    def __init__(self, results: Results, chart_folder: str | None) -> None:
        self.results = results
        self.chart_folder = chart_folder
        self.paragraphs: list[str] = []
        self.charts: dict[str, str] = {}
        self.machine = f"{results.cpu} at {results.hertz / 1e9:.2f} GHz"
        self.hardware()
        self.ratios()
        self.sweeps()
        self.estimates()
        self.versus()
        self.compile_time()
        self.outputs()
        self.memory()

    def add(self, *paragraphs: str) -> None:
        self.paragraphs += paragraphs

    def chart(self, name: str, title: str, svg: str) -> None:
        self.charts[f"{name}.svg"] = svg
        if self.chart_folder:
            self.add(f"![{title}]({self.chart_folder}/{name}.svg)")

    def hardware(self) -> None:
        r = self.results
        samples = [entry.samples for row in r.rows for entry in row.entries] or [0]
        self.add(
            "## Hardware",
            f"- {self.machine} (measured), {r.cores} cores, with {', '.join(r.features) or 'no extensions'}.\n"
            f"- hashjit {r.version}, built by compiler version {r.compiler}, beside"
            f" {', '.join(r.peers) or 'no other library'}.\n"
            f"- {r.seconds:g} s of sampling, with {min(samples)} to {max(samples)} samples an entry.",
        )

    def ratios(self) -> None:
        def cycles(row: Row, entry: Entry | None) -> str:
            return figure(self.results.cycles(row, entry)) if entry else ""

        groups = list(dict.fromkeys([*HEADLINE_GROUPS, *(row.group for row in self.results.rows)]))
        lines, bars = [], []
        for row in sorted(self.results.rows, key=lambda row: groups.index(row.group)):
            rival = row.fastest("rival")
            if row.group == "versus" or not (rival or row.group in HEADLINE_GROUPS):
                continue
            ours = [f"{row.group}/{row.name}", rate(row), row.unit, cycles(row, row.subject)]
            ours.append(cycles(row, row.fastest("floor")))
            if not rival:
                lines.append([*ours, "", "none installed", ""])
                continue
            ratio = rival.seconds / row.subject.seconds
            shown = f"{ratio:.2f}" + (" loss" if round(ratio, 2) < 1 else "")
            lines.append([*ours, cycles(row, rival), rival.name, shown])
            if row.group in HEADLINE_GROUPS:
                kind = {"stream": "one stream of ", "batch": "batch of ", "pbkdf2": "PBKDF2 "}
                bars.append(Bar(kind.get(row.group, "") + row.name, ratio, rival.name))
        if lines:
            self.add("## Ratios")
        if bars:
            title = "hashjit's speed against the fastest library or static kernel"
            subtitle = f"One core of {self.machine}. Log scale; the rival is named on the right."
            self.chart("ratios", title, ratio_chart(title, subtitle, bars))
        if lines:
            head = ["Row", "Rate", "Cycles a", "hashjit", "Floor", "Rival", "Fastest rival", "Ratio"]
            self.add(table(head, lines, left=(0, 2, 6, 7)))

    def sweep(self, group: str, title: str, unit: str, measure: Measure, log: bool = True) -> list[Row]:
        rows = self.results.group(group)
        if not rows:
            return rows
        series = series_of(rows, measure)
        self.add(f"## {title}")
        if len(rows) > 1:
            spec = rows[0].name.rpartition(", ")[0] or "sha256"
            subtitle = f"{unit}{', log scale' if log else ''}. {spec[:40]} on one core of {self.machine}."
            labels = {row.x: short_name(row) if group == "size" else f"{row.x:g}" for row in rows}
            # On a log scale, 32 chains and 33 would fall on one spot.
            svg = line_chart(title, subtitle, labels, series, log, even=group == "lanes")
            self.chart(group.replace(" ", "-"), title, svg)
        self.add(sweep_table(unit, rows, series))
        return rows

    def sweeps(self) -> None:
        def hashes(row: Row, entry: Entry) -> float:
            return row.units / entry.seconds / 1e6

        def hashes_per_gigahertz(row: Row, entry: Entry) -> float:
            return hashes(row, entry) / (self.results.hertz / 1e9)

        self.sweep(
            "size", "One stream by size", "MB/s", lambda row, e: row.bytes / e.seconds / 1e6, log=False
        )
        if rows := self.sweep("lanes", "Chains by the number in one call", "MH/s", hashes, log=False):
            self.add(sweep_table("MH/s per GHz", rows, series_of(rows, hashes_per_gigahertz)))
        if rows := self.results.group("threads"):
            lines = [
                [r.name, *(figure(hashes(r, e)) for e in r.entries)]
                + [figure(hashes_per_gigahertz(r, e)) for e in r.entries[:2]]
                for r in rows
            ]
            head = ["Work", "MH/s", "on one thread", "on plain threads", "MH/s per GHz", "on one thread"]
            self.add("## Threads", table(head, lines))
        self.sweep("rounds", "One stream by round count", "Cycles a block", self.results.cycles)
        self.sweep("compile by rounds", "Compile time by round count", "ms", lambda _, e: e.seconds * 1e3)

    def estimates(self) -> None:
        cells: dict[str, list[str]] = {}
        for row in self.results.group("estimate"):
            work, _, rung = row.name.rpartition(", ")
            measured = self.results.cycles(row, row.subject)
            error = f"{round(100 * (row.estimate / measured - 1)):+}%"
            start = 0 if rung == "one lane" else 4
            line = cells.setdefault(work, [""] * 8)
            line[start : start + 4] = [short_plan(row.plan), figure(row.estimate), figure(measured), error]
        if not cells:
            return
        figures = ["Estimate", "Measured", "Error"]
        head = ["Kernel", "One lane", *figures, "Widest", *figures]
        self.add(
            "## The planner's estimates",
            "Cycles for one iteration of one lane, in the default plans' bare kernels. A plan is its units, then"
            " width×copies.",
            table(head, [[work, *line] for work, line in cells.items()], left=(0, 1, 5)),
        )

    def versus(self) -> None:
        lines = []
        for row in self.results.group("versus"):
            wide, narrow = (self.results.cycles(row, entry) for entry in row.entries)
            lines.append([row.name, figure(wide), figure(narrow), f"{narrow / wide:.2f}"])
        if lines:
            head = ["Cycles a byte", "sha512/256", "sha256", "Speed of sha512/256"]
            self.add("## SHA-512/256 against SHA-256", table(head, lines))

    def repaid_after(self, compiled: Row, name: str) -> str:
        """The bytes of one stream after which compiling has beaten the entry `name`, which needs none."""
        for row in self.results.group("stream") + self.results.group("size")[-1:]:
            other = next((e for e in row.entries if e.name.startswith(name)), None)
            if other and compiled.name in (row.name, row.name.rpartition(", ")[0]):
                saved = (other.seconds - row.subject.seconds) / row.bytes
                # A gain within the noise repays nothing that we could stand behind.
                clear = other.seconds > NOISE * row.subject.seconds
                return f"{figure(compiled.subject.seconds / saved / 1024)} KiB" if clear else "never"
        return ""

    def compile_time(self) -> None:
        if not (rows := self.results.group("compile")):
            return
        others = ("portable", "unrolled C", "OpenSSL")
        head = ["Spec", *(f"{e.name}, ms" for e in rows[0].entries), *(f"Passes {name}" for name in others)]
        lines = [
            [
                r.name,
                *(figure(e.seconds * 1e3) for e in r.entries),
                *(self.repaid_after(r, o) for o in others),
            ]
            for r in rows
        ]
        self.add(
            "## Compile time, and the work that repays it",
            "From a spec's text to the first result, with the kernel's check. The last columns give the length at"
            " which one\nstream, its compile time included, passes code that needs no compiling.",
            table(head, lines),
        )

    def outputs(self) -> None:
        if not (rows := self.results.group("outputs")):
            return
        names = list(dict.fromkeys(entry.name for row in rows for entry in row.entries))
        lines = []
        for row in rows:
            cycles = {entry.name: figure(self.results.cycles(row, entry)) for entry in row.entries}
            lines.append([f"{row.name}, cycles a {row.unit}", *(cycles.get(name, "") for name in names)])
        for row in self.results.group("outputs compile"):
            times = {entry.name: figure(entry.seconds * 1e3) for entry in row.entries}
            lines.append([f"{row.name}, one stream, ms to compile", *(times.get(name, "") for name in names)])
        self.add(
            "## LLVM and emitted C",
            "All go without the SHA instructions. For one stream, only asmjit's plan may put the schedule in"
            " vectors.\nThe C is compiled ahead of time at `-O2`, with no `-march`. LLVM takes part where the"
            " build has\n`-DHASHJIT_LLVM=ON`.",
            table(["Work", *names], lines),
        )

    def memory(self) -> None:
        uses = self.results.memory
        if not uses:
            return
        counts = sorted({use.count for use in uses})
        names = dict.fromkeys(use.name for use in uses)
        lines = [[n, *(f"{use.bytes // 1024:,} KiB" for use in uses if use.name == n)] for n in names]
        self.add(
            "## Memory",
            "The rise in peak resident memory during one call on two threads, beyond the caller's buffers.",
            table(["Call", *(f"{count:,}" for count in counts)], lines),
        )

    def markdown(self) -> str:
        return "\n\n".join(self.paragraphs) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()
    try:
        results = load(arguments.json)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"report.py: {arguments.json} holds no results of the benchmark: {error}")

    drop_beaten_floors(results)
    report = Report(results, "performance" if arguments.publish else None)
    folder = DOCS / "performance" if arguments.publish else arguments.json.parent
    if arguments.publish:
        page = DOCS / "performance.md"
        written, mark, _ = page.read_text().partition(MARK)
        if not mark:
            sys.exit(f"report.py: {page} lacks the line {MARK}")
        if not all(results.group(group) for group in (*HEADLINE_GROUPS, "size", "rounds", "compile")):
            sys.exit("report.py: only a run of every row can be published")
        folder.mkdir(exist_ok=True)
        (folder / "results.json").write_bytes(arguments.json.read_bytes())
        page.write_text(f"{written}{mark}\n{report.markdown()}")
    else:
        print(report.markdown(), end="")
    for name, svg in report.charts.items():
        (folder / name).write_text(svg)


if __name__ == "__main__":
    main()
