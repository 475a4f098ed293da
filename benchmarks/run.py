"""Measures fabricgen beside pyavd in one run, and prints the table of docs/benchmarks.md. See `make benchmark`."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Usage, measure, median

HERE = Path(__file__).resolve().parent
SHARED = HERE.parent.parent / "shared"
FABRICGEN = (sys.executable, "-m", "fabricgen")
RAIL = """version: 1
name: rail-{gpus}
topology: {{kind: rail}}
servers: {{count: {count}, gpus: 8, nic: {{model: connectx-7, ports: 1, speed: 400G}}}}
switches: {{model: nvidia-sn5600, nos: sonic}}
"""

Row = tuple[str, Usage, str, str, bool]  # work, usage, result, target, whether it is met


def spec(name: str) -> Path:
    return SHARED / "specs" / f"{name}.yaml"


class Benchmark:
    def __init__(self, work: Path, pyavd_python: str, repeats: int) -> None:
        self.work, self.repeats = work, repeats
        peer = (pyavd_python, SHARED / "tools/peer_pyavd.py")
        self.large = measure(*peer, 128, 64, 64, work / "avd-large")
        self.small = median([measure(*peer, 32, 16, 32, work / f"avd-small-{n}") for n in range(repeats)])

    def run(self, *arguments: object) -> Usage:
        return median([measure(*FABRICGEN, *arguments) for _ in range(self.repeats)])

    def build(self, path: Path, repeats: int) -> Usage:
        runs = []
        for _ in range(repeats):
            shutil.rmtree(self.work / path.stem, ignore_errors=True)
            runs.append(measure(*FABRICGEN, "build", path, "-o", self.work / path.stem))
        return median(runs)

    def versus(self, work: str, usage: Usage, peer: Usage, times: int, limit_mib: float = 0) -> Row:
        ratio = peer.cpu_s / usage.cpu_s
        met = ratio >= times and usage.peak_mib <= (limit_mib or usage.peak_mib)
        result = f"{ratio:.1f}x less CPU than {'A' if peer is self.large else 'B'}"
        return work, usage, result, f"{times}x" + (f", {limit_mib:,.0f} MiB" if limit_mib else ""), met

    def rows(self) -> Iterator[Row]:
        large, work = self.large, self.work
        measure(*FABRICGEN, "build", spec("zcube-1024-paper"), "-o", work / "paper")
        yield "A: `peer_pyavd.py 128 64 64`", large, "", "", True
        yield "B: `peer_pyavd.py 32 16 32`", self.small, "", "", True
        for name, peer, times, limit_mib in (
            ("clos-8192", large, 20, large.peak_mib / 2),
            ("rail-1024", self.small, 8, 0),
            ("zcube-16384", large, 6, 1024),
        ):
            yield self.versus(f"`build` {name}", self.build(spec(name), self.repeats), peer, times, limit_mib)
        yield self.versus("`verify` zcube-16384", self.run("verify", work / "zcube-16384"), large, 1, 2048)
        yield self.versus(
            "`verify --failures` zcube-1024-paper", self.run("verify", work / "paper", "--failures"), large, 4
        )
        measure(sys.executable, HERE / "lldp_dumps.py", work / "zcube-16384", work / "seen")
        checked = self.run("cabling", "check", work / "zcube-16384", work / "seen")
        yield self.versus("`cabling check` zcube-16384", checked, large, 6)
        compared = self.run("compare", spec("zcube-1024"), spec("rail-1024"))
        yield self.versus("`compare` zcube-1024 rail-1024", compared, large, 3)
        yield self.start_up()

    def start_up(self) -> Row:
        typer = median([measure(sys.executable, "-c", "import typer") for _ in range(15)])
        usage = median([measure(*FABRICGEN, "--help") for _ in range(15)])
        ratio = usage.cpu_s / typer.cpu_s
        return "`--help`", usage, f"{ratio:.1f}x the CPU of `import typer`", "at most 3x", ratio <= 3

    def scaling(self) -> Iterator[Row]:
        """Both fabrics have three links a GPU."""
        usages = []
        for gpus in (16_384, 131_072):
            path = self.work / f"rail-{gpus}.yaml"
            path.write_text(RAIL.format(gpus=gpus, count=gpus // 8))
            usages.append(self.build(path, 1))
        small, large = usages
        yield "`build` three-tier rail, 16,384 GPUs", small, "", "", True
        cpu, memory = large.cpu_s / small.cpu_s / 8, large.peak_mib / small.peak_mib / 8
        result = f"per link, {cpu:.2f}x the CPU and {memory:.2f}x the memory"
        yield "`build` three-tier rail, 131,072 GPUs", large, result, "at most 1.5x", max(cpu, memory) <= 1.5
        usage = measure(*FABRICGEN, "verify", self.work / "rail-131072")
        yield "`verify` three-tier rail, 131,072 GPUs", usage, "", "8,192 MiB", usage.peak_mib <= 8192


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pyavd-python", required=True, help="a Python that has pyavd 6.4.0 and PyYAML")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each short measurement; the median counts")
    parser.add_argument("--quick", action="store_true", help="leave out the 131,072-GPU fabric")
    options = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit(f"{SHARED} is absent. It holds the specs and the pyavd baseline.")
    print("| Work | CPU (s) | Clock (s) | Peak (MiB) | Result | Target | Met |\n|---|--:|--:|--:|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as work:
        benchmark = Benchmark(Path(work), options.pyavd_python, options.repeats)
        for rows in (benchmark.rows(), () if options.quick else benchmark.scaling()):
            for name, usage, result, target, met in rows:
                verdict = ("yes" if met else "NO") if target else ""
                figures = f"{usage.cpu_s:.2f} | {usage.clock_s:.2f} | {usage.peak_mib:,.0f}"
                print(f"| {name} | {figures} | {result} | {target} | {verdict} |", flush=True)
                missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
