"""What the benchmarks share: their arguments, timed commands, workspaces and tables."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.config.params import SPLITS
from seqcnn.pipeline.workspace.commands import environment
from seqcnn.pipeline.workspace.paths import Paths

type Rows = Iterator[list[object]]
PATHS = Paths()
"""Within any workspace."""
ROUNDS = 3
"""Of a timing that is given as a median."""
CORPORA = {
    "imdb": [],
    "bbc": [],
    "reuters": ["--label-column", "labels"],
    "muchocine_es": ["--set", "corpus.language=es"],
    "chnsenticorp_zh": ["--set", "corpus.language=zh"],
    **{name: [] for name in "banking77_10 clinc150_10 sst2_150 bbc_10 imdb_250".split()},
    **{name: [] for name in ("banking77", "sst2")},
}
"""Each with what `seqcnn init` has to be told."""


def argument_parser(description: str | None, parts: Sequence[str] = ()) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=_absolute, help="The folder with corpora/ and yardsticks/.")
    parser.add_argument(
        "--work", type=_absolute, default="build/benchmarks", help="For workspaces."
    )
    if parts:
        parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    return parser


def _absolute(path: str) -> Path:
    return Path(path).absolute()


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    """The peak of the resident memory of all its processes together."""
    output: str

    def json_lines(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines() if line.startswith('{"')]


def run(*command: object, folder: Path = Path(), **variables: str) -> Run:
    with tempfile.TemporaryFile("w+") as log:
        start, peak = time.perf_counter(), 0
        words, env = list(map(str, command)), environment() | variables
        process = psutil.Popen(words, cwd=folder, env=env, stdout=log, stderr=log)
        while True:
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.25)
                break
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in (process, *process.children(True)))
                )
        seconds = time.perf_counter() - start
        log.seek(0)
        if status:
            raise subprocess.SubprocessError(log.read())
        return Run(seconds, peak / 1e9, log.read())


def median_seconds(*command: object, folder: Path = Path(), **variables: str) -> float:
    return median(run(*command, folder=folder, **variables).seconds for _ in range(ROUNDS))


def yardstick(shared: Path, name: str, *arguments: object) -> list[dict[str, Any]]:
    return run(sys.executable, shared / "yardsticks" / name, *arguments).json_lines()


def workspace(folder: Path, corpus: Path, *arguments: object, preset: str = "offline") -> Path:
    """A workspace on the corpus's Parquet files. One that is there already is kept."""
    if not folder.exists():
        splits = (file for file in sorted(corpus.glob("*.parquet")) if file.stem in SPLITS)
        files = [part for file in splits for part in (f"--{file.stem}", file)]
        run("seqcnn", "init", folder, "--preset", preset, *files, *arguments)
    return folder


def set_params(folder: Path, *assignments: str) -> None:
    path = folder / params_file.PARAMS_FILE
    tree = params_file.parse_yaml(path.read_bytes(), path.name)
    for assignment in assignments:
        params_file.assign(tree, assignment)
    path.write_text(params_file.write_yaml(tree), "utf-8")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, each row as soon as it is known."""
    print()
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |", flush=True)
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compared(work: str, ours: float, peer: str, theirs: float) -> list[object]:
    return [work, f"{ours:,.0f} a second", f"{peer}: {theirs:,.1f}", f"{ours / theirs:.2f}"]
