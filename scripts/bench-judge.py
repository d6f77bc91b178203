#!/usr/bin/env python3
"""Times the judge beside the spawn floor, a shell loop with cmp, and cargo-compete if that is on PATH.

Makes its own workloads in a temporary folder (about 2.5 GB at the peak), runs the contenders in turn,
and prints medians and ratios as Markdown. Exits with 1 if a target is missed. Needs GNU time.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
PROGRAMS = REPOSITORY / "scripts" / "bench"
JUDGE = str(REPOSITORY / "target" / "release" / "judge")
GNU_TIME = "/usr/bin/time"

FLOOR = 'for input in cases/a/*.in; do ./plain < "$input" > /dev/null; done'
SHELL_LOOP = (
    'status=0; for input in cases/a/*.in; do ./plain < "$input" > got; '
    'cmp -s got "${input%.in}.out" || status=1; done; exit $status'
)
STRESS_LOOP = (
    "for ((i = 1; i <= $0; i++)); do ./gen $i $((i % 100 + 1)) > in; "
    "./plain < in > got; ./brute < in > want; cmp -s got want || exit 1; done"
)
COMPETE_SETTINGS = """test-suite = "{{ manifest_dir }}/testcases/{{ bin_alias }}.yml"
[template]
src = ""
[test]
profile = "release"
"""
COMPETE_PACKAGE = """[package]
name = "peer"
version = "0.1.0"
edition = "2021"
[package.metadata.cargo-compete.bin]
peer-a = { alias = "a", problem = "http://127.0.0.1/a" }
[[bin]]
name = "peer-a"
path = "a.rs"
[workspace]
"""

Action = Callable[[], object]


def command(folder: Path, *words: str, succeeds: bool = True) -> Action:
    """A contender. Its exit status is checked, so that a broken set-up cannot pass for a fast one."""

    def run() -> None:
        done = subprocess.run(
            words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False
        )
        if done.returncode != (0 if succeeds else 1):
            sys.exit(f"{' '.join(words)} exited with {done.returncode} in {folder.name}")

    return run


def compile_plain(source: Path, binary: Path) -> None:
    subprocess.run(["rustc", "--edition=2021", "-O", "-o", binary, source], check=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(lines)


class Benchmark:
    def __init__(self, folder: Path, repeats: int) -> None:
        self.folder = folder
        self.repeats = repeats
        self.has_peer = shutil.which("cargo-compete") is not None
        self.missed = False

    def race(self, contenders: dict[str, Action], repeats: int = 0) -> dict[str, float]:
        """Median seconds. The contenders take turns, so that a slow spell of the machine hits all alike."""
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for action in contenders.values():
            action()
        os.sync()
        for _ in range(repeats or self.repeats):
            for name, action in contenders.items():
                started = time.perf_counter()
                action()
                times[name].append(time.perf_counter() - started)
        return {name: statistics.median(taken) for name, taken in times.items()}

    def target(self, value: float, bound: float, at_least: bool = False) -> str:
        met = value >= bound if at_least else value <= bound
        self.missed |= not met
        return f"**{value:.2f}** ({'≥' if at_least else '≤'} {bound:g}{'' if met else ', MISSED'})"

    def row(self, work: str, times: dict[str, float], results: list[str]) -> None:
        seconds = ", ".join(f"{name} {taken:.3g}" for name, taken in times.items())
        print(f"| {work} | {seconds} | {'; '.join(results)} |", flush=True)

    def problem(self, name: str, program: str, settings: str = "") -> Path:
        """A root with one problem, `a`, and the same solution built plainly."""
        root = self.folder / name
        (root / "solutions").mkdir(parents=True)
        (root / "cases" / "a").mkdir(parents=True)
        shutil.copy(PROGRAMS / program, root / "solutions" / "a.rs")
        (root / "cases" / "a" / "problem.toml").write_text(settings)
        compile_plain(PROGRAMS / program, root / "plain")
        return root

    def sums(self, count: int) -> Path:
        root = self.problem(f"sums-{count}", "sum.rs")
        for index in range(count):
            (root / f"cases/a/{index}.in").write_text(f"{index} 7\n")
            (root / f"cases/a/{index}.out").write_text(f"{index + 7}\n")
        return root

    def printing(self, kind: str, count: int, expected: Callable[[int], str], settings: str = "") -> Path:
        root = self.problem(f"{kind}-{count}", "print.rs", settings)
        (root / "cases/a/1.in").write_text(f"{kind} {count}\n")
        write_lines(root / "cases/a/1.out", map(expected, range(count)))
        return root

    def integers(self, count: int, settings: str = "") -> Path:
        return self.printing("integers", count, lambda index: f"{100_000_000 + index}\n", settings)

    def peer(self, root: Path, match: str, succeeds: bool) -> Action:
        package = root / "peer"
        (package / "testcases").mkdir(parents=True)
        (root / "compete.toml").write_text(COMPETE_SETTINGS)
        (package / "Cargo.toml").write_text(COMPETE_PACKAGE)
        shutil.copy(root / "solutions" / "a.rs", package)
        (package / "testcases" / "a.yml").write_text(
            f"type: Batch\ntimelimit: 10s\nmatch: {match}\ncases: []\n"
            "extend:\n  - {type: Text, path: ../../cases/a, in: /*.in, out: /*.out}\n"
        )
        return command(package, "cargo", "--offline", "compete", "test", "a", succeeds=succeeds)

    def against_peers(
        self, root: Path, match: str = "Lines", succeeds: bool = True, repeats: int = 0
    ) -> dict[str, float]:
        contenders = {"floor": command(root, "bash", "-c", FLOOR)}
        if match == "Lines":
            contenders["shell"] = command(root, "bash", "-c", SHELL_LOOP, succeeds=succeeds)
        if self.has_peer:
            contenders["cargo-compete"] = self.peer(root, match, succeeds)
        # The explanation comes after the verdict, so it is no part of the time to the verdict.
        contenders["judge"] = command(root, JUDGE, "run", "a", "--no-explain", succeeds=succeeds)
        return self.race(contenders, repeats)

    def ratio(self, times: dict[str, float], other: str, bound: float) -> list[str]:
        return [f"{self.target(times['judge'] / times[other], bound)} of {other}"] if other in times else []

    def peak_mib(self, root: Path) -> float:
        done = subprocess.run(
            [GNU_TIME, "-f%M", JUDGE, "run", "a"], cwd=root, capture_output=True, check=True
        )
        return int(done.stderr.split()[-1]) / 1024

    def one_case(self) -> None:
        times = self.against_peers(self.sums(1), repeats=self.repeats * 5)
        self.row("1 case, already built", times, self.ratio(times, "cargo-compete", 0.1))

    def many_cases(self) -> None:
        few = self.sums(2000)
        times = self.against_peers(few)
        self.row(
            "2000 tiny cases",
            times,
            self.ratio(times, "cargo-compete", 0.4) + self.ratio(times, "shell", 0.33),
        )
        times = self.race(
            {"2000": command(few, JUDGE, "run"), "20,000": command(self.sums(20_000), JUDGE, "run")}, 3
        )
        growth = self.target(times["20,000"] / times["2000"] / 10, 1.25)
        self.row("20,000 tiny cases", times, [f"{growth} times as long a case"])

    def large_output(self) -> None:
        small = self.integers(10_000_000)
        times = self.against_peers(small)
        self.row(
            "100 MB of output",
            times,
            [*self.ratio(times, "cargo-compete", 0.3), f"{self.target(self.peak_mib(small), 16)} MiB"],
        )
        large = self.integers(100_000_000, 'output_limit = "2GiB"\ntime_limit = "60s"\n')
        times = self.race({"100 MB": command(small, JUDGE, "run"), "1 GB": command(large, JUDGE, "run")}, 3)
        growth = self.target(times["1 GB"] / times["100 MB"] / 10, 1.25)
        self.row(
            "1 GB of output",
            times,
            [f"{growth} times as long a byte", f"{self.target(self.peak_mib(large), 16)} MiB"],
        )
        shutil.rmtree(large)

    def floats(self) -> None:
        # Fewer decimals than the solution prints, so that every pair of numbers must be parsed.
        root = self.printing(
            "floats", 1_000_000, lambda index: f"{index / 7:.7f}\n", "float_tolerance = 1e-6\n"
        )
        times = self.against_peers(root, "{Float: {relative_error: 1e-6, absolute_error: 1e-6}}")
        self.row("1M floats under a tolerance", times, self.ratio(times, "cargo-compete", 0.6))

    def wrong_lines(self) -> None:
        times = self.against_peers(
            self.printing("wrong", 1_000_000, lambda index: f"{index}\n"), succeeds=False
        )
        self.row("1M wrong lines", times, self.ratio(times, "cargo-compete", 0.6))

    def edit(self) -> None:
        root = self.problem("edit", "typical.rs")
        (root / "cases/a/1.in").write_text("3 1\na b 2\nb c 3\na c 9\na c\n")
        (root / "cases/a/1.out").write_text("5 3\n5\n")
        solution, source = root / "solutions" / "a.rs", (PROGRAMS / "typical.rs").read_text()
        limits = iter(range(2_000_000, 3_000_000))

        def edit_and_judge() -> None:
            solution.write_text(source.replace("1_000_000", str(next(limits))))
            command(root, JUDGE, "run")()

        times = self.race(
            {"rustc -O": lambda: compile_plain(solution, root / "plain"), "judge": edit_and_judge}
        )
        self.row("Small edit to verdict", times, self.ratio(times, "rustc -O", 0.5))

    def stress(self) -> None:
        root, rounds = self.problem("stress", "sum.rs"), "2000"
        shutil.copy(REPOSITORY / "judge/src/stress/gen.rs.txt", root / "cases/a/gen.rs")
        shutil.copy(PROGRAMS / "sum.rs", root / "cases/a/brute.rs")
        for helper in ("gen", "brute"):
            compile_plain(root / f"cases/a/{helper}.rs", root / helper)
        judge = command(root, JUDGE, "stress", "a", "--runs", rounds)
        times = self.race({"shell": command(root, "bash", "-c", STRESS_LOOP, rounds), "judge": judge}, 3)
        speed = self.target(times["shell"] / times["judge"], 2, at_least=True)
        self.row(f"{rounds} stress rounds", times, [f"{speed} times the rounds a second"])

    def interactive(self) -> None:
        root = self.problem("interactive", "reply.rs", 'time_limit = "20s"\n')
        shutil.copy(PROGRAMS / "ask.rs", root / "cases/a/interactor.rs")
        (root / "cases/a/1.in").write_text("100000\n")
        compile_plain(PROGRAMS / "ask.rs", root / "ask")
        os.mkfifo(root / "back")
        pipes = command(root, "bash", "-o", "pipefail", "-c", "./ask cases/a/1.in < back | ./plain > back")
        times = self.race({"bare pipes": pipes, "judge": command(root, JUDGE, "run")})
        self.row("100,000 exchanges", times, self.ratio(times, "bare pipes", 1.5))

    def accuracy(self) -> None:
        """The judge's figures against GNU time's, for the very binary that the judge built."""
        root = self.problem("accuracy", "load.rs", 'memory_limit = "1GiB"\n')
        (root / "cases/a/1.out").write_text("done\n")
        for mebibytes, steps in [(0, 0), (8, 0), (0, 100_000_000), (200, 200_000_000)]:
            (root / "cases/a/1.in").write_text(f"{mebibytes} {steps}\n")
            samples = [measure_twice(root) for _ in range(self.repeats * 3)]
            cpu, memory, their_cpu, their_memory = (statistics.median(column) for column in zip(*samples))
            # GNU time cuts user and system time to hundredths of a second, so its figure is a range.
            cpu_apart = max(their_cpu - cpu, cpu - (their_cpu + 20), 0)
            errors = [
                (cpu_apart, max(2, their_cpu / 20)),
                (abs(memory - their_memory), max(1, their_memory / 20)),
            ]
            cpu_error, memory_error = (self.target(error, round(bound, 1)) for error, bound in errors)
            print(
                f"| Figures for {mebibytes} MiB, {steps:,} steps | judge {cpu:.1f} ms, {memory:.1f} MiB; "
                f"GNU time {their_cpu:.0f} to {their_cpu + 20:.0f} ms, {their_memory:.1f} MiB | {cpu_error} ms and {memory_error} MiB apart |"
            )


def measure_twice(root: Path) -> tuple[float, float, float, float]:
    """CPU milliseconds and peak MiB by the judge, then by GNU time."""
    report = subprocess.run([JUDGE, "run", "--format=json"], cwd=root, capture_output=True, check=True)
    case = json.loads(report.stdout)["problems"][0]["cases"][0]
    (binary,) = (path for path in (root / ".judge/build").iterdir() if not path.suffix)
    with (root / "cases/a/1.in").open() as stdin:
        timed = subprocess.run([GNU_TIME, "-f%U %S %M", binary], stdin=stdin, capture_output=True, check=True)
    user, system, kibibytes = map(float, timed.stderr.split())
    return case["cpu_ms"], case["memory_kib"] / 1024, (user + system) * 1000, kibibytes / 1024


def main() -> int:
    parts = [
        "one_case",
        "many_cases",
        "large_output",
        "floats",
        "wrong_lines",
        "edit",
        "stress",
        "interactive",
        "accuracy",
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="run just this part; may be repeated")
    parser.add_argument("--repeats", type=int, default=7, help="timed runs of each contender")
    arguments = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=REPOSITORY, check=True)
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), arguments.repeats)
        if not benchmark.has_peer:
            print("cargo-compete is not on PATH, so the targets against it are not measured\n")
        print("| Work | Median seconds | Judge (target) |\n|---|---|---|")
        for part in arguments.only or parts:
            getattr(benchmark, part)()
    return int(benchmark.missed)


if __name__ == "__main__":
    sys.exit(main())
