"""`cudaintra verify` and `cudaintra transcode` on all the GPUs and machines of a Ray cluster."""

import importlib.util
import re
import signal
import sqlite3
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TextIO

from . import _core
from ._errors import Error
from ._state import State
from ._workers import connected, job_of, results_of, start_actors

_LAST_FRAME = 2**64 - 1
# Enough parts that the workers end together, each of a few seconds at most on a GPU.
_PARTS_FOR_WORKER, _MOST_PART_FRAMES = 16, 8192
# What a part's records depend on.
_STORED = (
    "command",
    "paths",
    "frames",
    "max_pixels",
    "cpl",
    "with_",
    "keys",
    "kdm",
    "private_key",
    "against",
    "profile",
    "no_check",
)


def _frame_range(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"(\d+)(?:(-)(\d*))?", text):
        first = int(found[1])
        last = int(found[3] or _LAST_FRAME) if found[2] else first
        if first <= last <= _LAST_FRAME:
            return first, last
    raise ArgumentTypeError(f"it takes a range such as 0-99, not {text!r}")


def _number(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**64:
        raise ArgumentTypeError(f"it takes a number, not {text!r}")
    return int(text)


def _file_name(text: str) -> str:
    if text in ("", "-"):
        raise ArgumentTypeError("it takes a file's name")
    return text


def _parser(command: str) -> ArgumentParser:
    parser = ArgumentParser(
        f"python -m cudaintra.cluster {command}",
        description=f"The options without a description are those of `cudaintra {command}`.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--address", help="of a running Ray, or auto; without it, one is started on this machine")
    add(
        "--state",
        type=_file_name,
        metavar="FILE",
        help="keep what is done there, and resume from it",
    )
    add("--backend", choices=("auto", "cpu", "cuda"), default="auto")
    add("--device", type=_number, choices=range(1024), metavar="N")
    add("--frames", type=_frame_range, default=(0, _LAST_FRAME), metavar="A-B")
    add("--max-pixels", type=_number, default=2**28, metavar="N")
    add("--verbose", action="store_true")
    add("--with", dest="with_", default="", metavar="FOLDERS")
    for name in ("--cpl", "--keys", "--kdm", "--private-key"):
        add(name, default="")
    if command == "verify":
        add("paths", nargs="+", metavar="PATH")
        for name in ("--against", "--framemd5", "--report"):
            add(name, type=_file_name, metavar="FILE")
        add("--profile", type=str.lower, choices=("dci", "imf"))
        add("--json", action="store_true")
        add("--strict", action="store_true")
    else:
        add("paths", nargs=2, metavar="PATH", help="IN and OUT")
        add("--no-check", action="store_true")
    return parser


def _options_of(words: Sequence[str]) -> Namespace:
    first = ArgumentParser("python -m cudaintra.cluster", description=__doc__)
    first.add_argument("command", choices=("verify", "transcode"))
    options = first.parse_args(words[:1])
    vars(options).update(dict.fromkeys(("against", "framemd5", "report", "profile", "state"), ""))
    vars(options).update(dict.fromkeys(("json", "strict", "no_check"), False))
    parser = _parser(options.command)
    parser.parse_intermixed_args(words[1:], options)
    outputs = [
        Path(name).resolve() for name in (options.framemd5, options.report, options.state) if name
    ]
    faults = {
        "--kdm and --private-key are needed together": bool(options.kdm)
        != bool(options.private_key),
        "--device names a GPU of a Ray that is started here": options.device is not None
        and (options.address or options.backend == "cpu"),
        "--max-pixels takes a number above zero": options.max_pixels == 0,
        "two of --framemd5, --report and --state name one file": len(set(outputs)) < len(outputs),
        "workers cannot share a pipe": any(
            Path(path).is_fifo() or Path(path).is_socket()
            for path in [*options.paths, options.against]
        ),
    }
    for fault in (fault for fault, applies in faults.items() if applies):
        parser.error(fault)
    if options.address == "local":
        options.address = None
    if options.device is not None:
        options.backend = "cuda"
    return options


class _Run:
    """Hands out the parts that are not done, and merges all of them in order."""

    def __init__(self, options: Namespace, job: _core.Job, state: State, output: TextIO) -> None:
        self.options, self.job, self.state, self.output = options, job, state, output
        self.processors: set[str] = set()

    def work(self, ray: Any, frames: int) -> None:
        from tqdm import tqdm

        actors = start_actors(ray, self.options, self.job.identity())
        wanted = min(max(frames // (len(actors) * _PARTS_FOR_WORKER), 1), _MOST_PART_FRAMES)
        parts = self.job.parts(self.state.part_frames(wanted))
        done = self.find_done([shares for shares, _ in parts])
        results = results_of(
            ray,
            actors,
            {number: shares for number, (shares, _) in enumerate(parts) if number not in done},
        )
        before = sum(parts[number][1] for number in done)
        if done:
            print(f"cudaintra: {len(done)} of {len(parts)} parts were done before", file=sys.stderr)
        with tqdm(total=frames, initial=before, unit=" frames", leave=False, disable=None) as bar:
            for number in range(len(parts)):
                while number not in done:
                    result = next(results)
                    self.state.add(*result)
                    done.add(result.number)
                    bar.update(parts[result.number][1])
                processor, records = self.state.part(number)
                self.processors.add(processor)
                if lines := self.job.merge(records):
                    bar.clear()
                    print(lines, end="", file=self.output, flush=True)

    def find_done(self, parts: list[list[tuple[int, int, int]]]) -> set[int]:
        if self.options.command == "transcode" and not Path(self.options.paths[1]).exists():
            return set()
        return {
            number
            for number, fingerprint in self.state.fingerprints().items()
            if number < len(parts) and fingerprint == self.job.fingerprint(parts[number])
        }


class _Stopped(BaseException):
    """Holds the signal's number."""


def _stop(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_DFL)
    raise _Stopped(number)


def _catch_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)


def _run(options: Namespace, output: TextIO) -> int:
    job = job_of(options, "cpu")
    stored = {name: getattr(options, name) for name in _STORED}
    stored |= {"need of checksums": bool(options.framemd5), "current folder": str(Path.cwd())}
    state = State(options.state, stored)
    run, frames, stopped_by = _Run(options, job, state, output), job.start(), 0
    try:
        _catch_signals()
        with connected(options) as ray:
            # Ray has put its own in their place.
            _catch_signals()
            run.work(ray, frames)
    except _Stopped as stop:
        stopped_by = stop.args[0]
    has_passed, text, remark = job.close(
        stopped_by != 0, ", ".join(sorted(run.processors)) or "no worker"
    )
    print(text, end="", file=output, flush=True)
    state.close(is_finished=not stopped_by)
    if remark:
        print(f"cudaintra: {remark}", file=sys.stderr)
    if stopped_by and options.state:
        print("cudaintra: the same command resumes it", file=sys.stderr)
    return 128 + stopped_by if stopped_by else int(not has_passed)


def main(words: Sequence[str]) -> int:
    """Returns the exit status, which is the command's."""
    options = _options_of(words)
    try:
        if not all(map(importlib.util.find_spec, ("ray", "tqdm"))):
            raise Error("this needs Ray: pip install 'cudaintra[ray]'")
        # Ray prints its news to standard output, where only the report may go.
        output = sys.stdout
        with redirect_stdout(sys.stderr):
            return _run(options, output)
    except (Error, OSError, sqlite3.Error) as error:
        print(f"cudaintra: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    # A file's name is printed as the bytes that it has.
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    sys.exit(main(sys.argv[1:]))
