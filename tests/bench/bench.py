"""Times our decoders or our encoder, beside nvJPEG2000 and the CPU libraries.

Prints a Markdown table. Exits non-zero if ours fails or its pixels are wrong.
"""

import argparse
import ctypes
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from encoders import OTHER_TASKS, TASKS, EncoderTimer, encoder_cells
from films import FilmTimer, film_length, md5_rate
from results import (
    Result,
    Row,
    elements_of,
    markdown_table,
    markdown_tables,
    our_failures,
    peer_pixels_are_right,
)
from workloads import PACKAGED_PHOTO, WORKLOADS, make_frames

DEFAULT_WORKLOADS = ["dcp-2k", "dcp-4k", "imf-uhd", "archive-hd", "scan-4k"]
LIBRARY = "libcudaintra"
# The format of each variant that converts.
CONVERSIONS = {"converted": "any", "nv12": "NV12", "p010": "P010_10LE"}
# Each is a decoder property to set, if any.
VARIANTS = {
    "system-memory": None,
    "pinned-input": None,
    "reduce": "reduce=1",
    "2gib": f"max-gpu-memory={2 << 30}",
    "stages": "time-stages=true",
    **dict.fromkeys(CONVERSIONS),
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help=f"{', '.join(WORKLOADS)}; default: five")
    add("--seed", type=int, default=0, help="varies the pan and the grain")
    add("--frames", type=positive, help="distinct frames; default: 32, or 1024 small tiles")
    add("--photo", type=Path, default=PACKAGED_PHOTO, help="what the frames are made from")
    add("--element", help="default: cudaj2kdec or cudajxrdec; j2kdec or jxrdec with no GPU")
    add("--system-memory", action="store_true", help="output there instead of CUDA memory")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a decoder property")
    add("--also", action="append", default=[], choices=VARIANTS, help="time ours again, thus")
    add("--films", action="store_true", help="also time playing and verifying 15 GB of files")
    add("--film-frames", type=positive, metavar="N", help="of another length")
    add("--framemd5", action="store_true", help="with --films: also time checksums, beside hashing")
    add("--package", action="store_true", help="also time a DCP; with --playback, play one")
    add("--playback", action="store_true", help="play in playbin3 instead; default: dcp-4k")
    add("--encode", action="store_true", help="time encoding and transcoding instead")
    add("--peers", choices=["all", "gpu", "cpu", "none"], default="all")
    add("--peer-threads", type=positive, action="append", metavar="N", help="default: 8, 16, 32")
    add("--peer-input", choices=["pinned", "pageable"], default="pinned", help="for nvJPEG2000")
    add("--runs", type=positive, help="how many to take the median of; default: 3")
    add("--seconds", type=float, help="of each run; default: 2")
    add("--check", type=positive, metavar="N", help="frames of ours to check; default: all")
    add("--quick", action="store_true", help="for tuning: --runs 1 --seconds 1 --check 2")
    add("--json", type=Path, metavar="FILE", help="also write every figure here")
    add("--programs", type=Path, required=True, metavar="FOLDER", help="./run gives this")
    add("--cache", type=Path, required=True, metavar="FOLDER", help="./run gives this")
    return parser


def parse_arguments() -> argparse.Namespace:
    parser = make_parser()
    args = parser.parse_intermixed_args()
    usual = list(TASKS) if args.encode else DEFAULT_WORKLOADS
    args.workloads = args.workloads or (["dcp-4k"] if args.playback else usual)
    if unknown := [name for name in args.workloads if name not in WORKLOADS]:
        parser.error(f"unknown workload {unknown[0]}; choose from {', '.join(WORKLOADS)}")
    if args.seed < 0 or (args.seconds is not None and not args.seconds > 0):
        parser.error("--seed must not be negative, and --seconds must be positive")
    if not args.photo.is_file():
        parser.error(
            f"there is no photograph at {args.photo}: install Debian's or Ubuntu's package "
            "libjxl-testdata, or give --photo PATH"
        )
    if args.playback:
        if args.also or args.element:
            parser.error("--playback lets playbin3 choose, and takes no --also or --element")
        args.peers = "none"
    args.runs = args.runs or (1 if args.quick else 3)
    args.seconds = args.seconds or (1 if args.quick else 2)
    args.check = args.check or (2 if args.quick else None)
    return args


def gpu_name() -> str | None:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    failed = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
    )
    return None if failed else name.value.decode()


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{len(os.sched_getaffinity(0))} cores" + (f" of {models[0]}" if models else "")


def reduction(settings: list[str]) -> str:
    return dict(pair.partition("=")[::2] for pair in settings).get("reduce", "0")


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.gpu = gpu_name()
        self.on_gpu = args.element.startswith("cuda") if args.element else bool(self.gpu)
        self.memory = "cuda" if self.on_gpu and not args.system_memory else "system"
        self.reduce = reduction(args.set)
        self.notes: list[str] = []
        self.bus: Result | None = None
        if not self.gpu and not args.element:
            self.notes.append("Skipped the CUDA decoders: there is no usable GPU.")
        self.with_cpu_peer = args.peers in ("all", "cpu")
        has_j2k = any(WORKLOADS[name].codec == "j2k" for name in args.workloads)
        self.with_gpu_peer = has_j2k and args.peers in ("all", "gpu")
        if self.with_gpu_peer and (obstacle := self.gpu_peer_obstacle()):
            self.notes.append(f"Skipped nvJPEG2000: {obstacle}.")
            self.with_gpu_peer = False
        if self.with_gpu_peer and not args.encode:
            self.notes.append(f"nvJPEG2000 reads {args.peer_input} memory; we read pageable.")

    def gpu_peer_obstacle(self) -> str | None:
        if not self.gpu:
            return "there is no usable GPU"
        if not (self.args.programs / "time-nvjpeg2k").exists():
            return "the library or nvcc was missing when the benchmark was built"
        return "it is timed at full resolution only" if self.reduce != "0" else None

    def time(
        self, program: str, frames: list[Path], options: list[str], reduce: str | None = None
    ) -> Result:
        common = [f"--runs={self.args.runs}", f"--seconds={self.args.seconds}"]
        folder = self.args.programs.resolve()
        path = next(folder.glob(f"*/{program}"), folder / program)
        command = [path, *common, f"--reduce={reduce or self.reduce}"]
        run = subprocess.run(
            [*command, *options, *frames], capture_output=True, text=True, check=False
        )
        if run.returncode != 0:
            raise RuntimeError(f"{program} failed ({run.returncode}): {run.stderr.strip()}")
        result = Result.parse(run.stdout)
        print(run.stderr, end="", file=sys.stderr)
        figures = " ".join(f"{name}={value:g}" for name, value in result.figures.items())
        print(f"  {result.name}: {figures}", file=sys.stderr)
        return result

    def element_for(self, name: str) -> str:
        return self.args.element or f"{'cuda' if self.on_gpu else ''}{WORKLOADS[name].codec}dec"

    def uses_library(self, name: str) -> bool:
        args = self.args
        has_properties = any(not pair.startswith("reduce=") for pair in args.set)
        return WORKLOADS[name].is_batch and not (args.element or has_properties or args.playback)

    def our_options(
        self, row: Row, memory: str, settings: list[str], form: str = "any"
    ) -> list[str]:
        options = [
            f"--element={self.element_for(row.workload)}",
            f"--memory={memory}",
            f"--format={form}",
        ]
        return options + [f"--set={pair}" for pair in settings]

    def time_and_check(
        self, row: Row, frames: list[Path], checked: int, variant: str | None = None
    ) -> Result:
        setting = VARIANTS[variant] if variant else None
        settings = self.args.set + ([setting] if setting else [])
        memory = "system" if variant == "system-memory" else self.memory
        program = "time-batch" if row.element == LIBRARY else "time-pipeline"
        options = [*self.our_options(row, memory, settings), f"--check={checked}"]
        options += ["--input=pinned"] if variant == "pinned-input" else []
        result = self.time(program, frames, options, reduction(settings))
        row.failures += our_failures(result, WORKLOADS[row.workload], len(frames))
        return result

    def time_ours(self, row: Row, frames: list[Path]) -> None:
        checked = self.args.check or len(frames)
        row.ours = self.time_and_check(row, frames, checked)

    def variant_obstacle(self, row: Row, variant: str) -> str | None:
        if variant == "reduce":
            return "jxrlib cannot check it" if WORKLOADS[row.workload].codec == "jxr" else None
        if variant in CONVERSIONS and WORKLOADS[row.workload].codec == "jxr":
            return "it is for JPEG 2000"
        if not self.on_gpu:
            return "it needs a GPU"
        needs_element = variant != "system-memory" and row.element == LIBRARY
        return "it is for the elements" if needs_element else None

    def time_variants(self, row: Row, frames: list[Path]) -> None:
        for variant in dict.fromkeys(self.args.also):
            if obstacle := self.variant_obstacle(row, variant):
                row.notes.append(f"skipped --also {variant}: {obstacle}")
                continue
            if variant in CONVERSIONS:
                row.variants[variant] = self.time_conversion(row, frames, CONVERSIONS[variant])
            else:
                row.variants[variant] = self.time_and_check(row, frames, 2, variant)

    def time_conversion(self, row: Row, frames: list[Path], form: str) -> Result:
        """No peer converts as we do, so the pixels are checked against our CPU decoder's."""
        settings = [*self.args.set, "color-conversion=auto"]
        FilmTimer(self.on_gpu, settings, 1).check_format(frames, form, self.args.cache)
        options = self.our_options(row, self.memory, settings, form)
        return self.time("time-pipeline", frames, [*options, "--check=0"])

    def time_films(self, row: Row, frames: list[Path]) -> None:
        args = self.args
        length = args.film_frames or film_length(row.workload, frames)
        rates = FilmTimer(self.on_gpu, args.set, args.runs).time(
            frames, length, args.cache, args.framemd5
        )
        if args.framemd5:
            rates["md5"] = md5_rate(int(WORKLOADS[row.workload].frame_bytes))
        row.films = Result("films", rates)

    def time_package(self, row: Row, frames: list[Path]) -> None:
        length = self.args.film_frames or film_length(row.workload, frames) // 4
        options = self.our_options(row, self.memory, self.args.set)
        row.package = self.time("time-package", frames, [*options, f"--frames={length // 3 * 3}"])

    def time_bus(self, row: Row, frames: list[Path]) -> None:
        self.bus = self.bus or self.time("time-bus", frames[:1], [])
        frame_bytes = WORKLOADS[row.workload].frame_bytes / 4 ** int(self.reduce)
        row.bus_fps = self.bus.figures["bytes_per_second"] / frame_bytes

    def time_playback(self, row: Row, frames: list[Path]) -> None:
        options = self.our_options(row, self.memory, self.args.set)
        options.append(f"--package={int(self.args.package)}")
        row.playback = self.time("time-playback", frames, options)
        if row.playback.name != row.element:
            row.failures.append(f"playbin3 picked {row.playback.name}, not {row.element}")

    def peer_threads(self) -> list[str]:
        return [f"--threads={count}" for count in self.args.peer_threads or (8, 16, 32)]

    def frames(self, name: str, raw: bool = False) -> list[Path]:
        args = self.args
        count = args.frames or WORKLOADS[name].frames
        return make_frames(name, count, args.seed, args.photo, args.cache, raw)

    def measure_encoders(self) -> list[Row]:
        threads = self.peer_threads() if self.with_gpu_peer else []
        timer = EncoderTimer(self.time, self.frames, self.on_gpu, threads, self.with_cpu_peer)
        names = self.args.workloads
        return [
            timer.measure(name, task) for name in names for task in TASKS.get(name, OTHER_TASKS)
        ]

    def time_gpu_peer(self, row: Row, frames: list[Path]) -> None:
        options = self.peer_threads()
        streams = (1, 4) if WORKLOADS[row.workload].is_batch else (1,)
        options += [f"--streams={count}" for count in streams]
        options.append(f"--input={self.args.peer_input}")
        row.gpu_peer = self.time("time-nvjpeg2k", frames, options)
        if not peer_pixels_are_right(row.gpu_peer, WORKLOADS[row.workload]):
            row.notes.append("nvJPEG2000's pixels differ from the CPU library's")

    def time_cpu_peer(self, row: Row, frames: list[Path]) -> None:
        row.cpu_peer = self.time("time-cpu-library", frames, [])

    def measure(self, name: str) -> Row:
        args, codec = self.args, WORKLOADS[name].codec
        row = Row(name, LIBRARY if self.uses_library(name) else self.element_for(name))
        try:
            frames = self.frames(name)
        except (RuntimeError, OSError) as error:
            return Row(name, row.element, failures=[str(error)])
        print(f"{name}: timing", file=sys.stderr)
        to_system_memory = not args.playback and (
            args.system_memory or "system-memory" in args.also
        )
        for wanted, step, complaints in (
            (args.playback, self.time_playback, row.failures),
            (not args.playback, self.time_ours, row.failures),
            (bool(args.also), self.time_variants, row.failures),
            (args.films and codec == "j2k", self.time_films, row.failures),
            (args.package and not args.playback, self.time_package, row.failures),
            (self.on_gpu and to_system_memory, self.time_bus, row.notes),
            (self.with_gpu_peer and codec == "j2k", self.time_gpu_peer, row.notes),
            (self.with_cpu_peer, self.time_cpu_peer, row.notes),
        ):
            try:
                if wanted:
                    step(row, frames)
            except (RuntimeError, OSError) as error:
                complaints.append(str(error))
        return row

    def conditions(self, rows: list[Row]) -> list[str]:
        args = self.args
        peers = {peer.name for row in rows for peer in (row.gpu_peer, row.cpu_peer) if peer}
        output = "CUDA memory" if self.memory == "cuda" else "system memory"
        length = f"Median of {args.runs} x {args.seconds:g} s"
        if args.playback:
            film = "an encrypted package" if args.package else "MXF"
            length = f"{args.runs * args.seconds:g} s of {film} at 24 fps"
        ours = f"Decoder: {' '.join([' and '.join(elements_of(rows)), *args.set])}, to {output}."
        if args.encode:
            ours = f"Encoder: {LIBRARY} on the {'GPU' if self.on_gpu else 'CPU'}, to host memory."
        return [
            f"Hardware: {self.gpu or 'no GPU'}; {cpu_name()}.",
            ours,
            f"Peers: {', '.join(sorted(peers)) or 'none'}.",
            f"{length}, seed {args.seed}.",
            *self.notes,
        ]


def main() -> int:
    args = parse_arguments()
    benchmark = Benchmark(args)
    if args.encode:
        rows = benchmark.measure_encoders()
        tables = markdown_table(rows, encoder_cells)
    else:
        rows = [benchmark.measure(name) for name in args.workloads]
        tables = markdown_tables(rows, args.playback)
    conditions = benchmark.conditions(rows)
    remarks = [f"{row.workload}: {text}" for row in rows for text in row.failures + row.notes]
    print(tables, end="\n\n")
    print("\n".join(f"- {line}" for line in conditions + remarks))
    if args.json:
        document = {"conditions": conditions, "workloads": [asdict(row) for row in rows]}
        args.json.write_text(json.dumps(document, indent=2) + "\n")
    return 1 if any(row.failures for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
