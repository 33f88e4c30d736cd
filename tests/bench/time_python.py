"""Times the Python package beside its peers. `./run python tests/bench/time_python.py --help`."""

import argparse
import json
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from results import Result
from workloads import PACKAGED_PHOTO, WORKLOADS, make_frames

import cudaintra

BUILD = Path(__file__).resolve().parents[2] / "build"
Table = dict[str, dict[str, float]]


def seconds_each(
    steps: dict[str, Callable[[], object]], seconds: float, runs: int = 15
) -> dict[str, float]:
    """The median over runs in which the steps take turns, so that they meet the same noise."""
    samples: dict[str, list[float]] = {name: [] for name in steps}
    for _ in range(runs):
        for name, step in steps.items():
            step()
            count, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds / runs:
                step()
                count += 1
            samples[name].append(elapsed / count)
    return {name: statistics.median(times) for name, times in samples.items()}


def files_of(workload: str, count: int) -> list[Path]:
    return make_frames(workload, count, 0, PACKAGED_PHOTO, BUILD / "workloads")


def small_images(args: argparse.Namespace) -> Table:
    """Microseconds for one image on the CPU: the tiles, and their corners of 64x64."""
    import imagecodecs

    def compare(data: bytes, peer: Callable[[bytes], Any]) -> dict[str, float]:
        assert np.array_equal(cudaintra.decode(data), peer(data))
        steps = {
            "imagecodecs": lambda: peer(data),
            "cudaintra": lambda: cudaintra.decode(data),
            "on one thread": lambda: cudaintra.decode(data, device=one_thread),
        }
        return {name: 1e6 * each for name, each in seconds_each(steps, args.seconds).items()}

    one_thread, table = cudaintra.Decoder("cpu", threads=1), {}
    for workload, codec, lossless in (
        ("tiles-256", "jpeg2k", {}),
        ("ht-tiles-256", "htj2k", {"reversible": True}),
        ("jxr-tiles-256", "jpegxr", {"level": 1.0}),
    ):
        encode, decode = (getattr(imagecodecs, f"{codec}_{way}") for way in ("encode", "decode"))
        data = files_of(workload, 1)[0].read_bytes()
        table[workload] = compare(data, decode)
        table[f"{workload}, corner"] = compare(
            encode(decode(data)[:64, :64].copy(), **lossless), decode
        )
    return table


def tiles(args: argparse.Namespace) -> Table:
    """Tiles a second into PyTorch's tensors on the GPU, beside the C library and nvImageCodec."""
    import torch
    from nvidia import nvimgcodec

    def compare(paths: list[Path]) -> dict[str, float]:
        files = [path.read_bytes() for path in paths]
        decoder, rounds = cudaintra.Decoder(0), 64

        def ours() -> Any:
            for batch in decoder.batches([files] * rounds, layout="chw"):
                tensor = torch.from_dlpack(batch.stack())
            torch.cuda.synchronize()
            return tensor[0].permute(1, 2, 0)

        def peer_rate(threads: int) -> float:
            peer = nvimgcodec.Decoder(max_num_cpu_threads=threads)

            def theirs() -> Any:
                # It is not asked to make tensors of them all, or to stack them.
                images = peer.decode(files)
                torch.cuda.synchronize()
                return torch.as_tensor(images[0], device="cuda")

            assert torch.equal(expected, theirs())
            rate = len(files) / seconds_each({"": theirs}, args.seconds, runs=3)[""]
            print(f"  nvImageCodec on {threads} threads: {rate:.0f}", file=sys.stderr)
            return rate

        expected = ours().clone()
        rates = {
            "libcudaintra": library_rate(paths, args.seconds),
            "cudaintra": rounds * len(files) / seconds_each({"": ours}, 3 * args.seconds, 3)[""],
        }
        print(f"  {rates}", file=sys.stderr)
        return rates | {"nvImageCodec": max(map(peer_rate, (8, 16, 32)))}

    return {
        name: compare(files_of(name, WORKLOADS[name].frames))
        for name in ("tiles-256", "ht-tiles-256")
    }


def library_rate(paths: list[Path], seconds: float) -> float:
    options = [
        "--element=cudaj2kdec",
        "--memory=cuda",
        "--runs=3",
        f"--seconds={seconds}",
        "--reduce=0",
        "--check=2",
    ]
    output = seconds_of([BUILD / "tests/bench/batch/time-batch", *options, *paths])[1]
    return Result.parse(output.decode()).figures["fps"]


def seconds_of(command: list[Any]) -> tuple[float, bytes]:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, output


def cluster(args: argparse.Namespace) -> Table:
    """Seconds for `verify` by the command and by a local Ray, with its start and its end."""
    words = ["verify", *args.paths, "--json"]
    one, report = seconds_of(["cudaintra", *words])
    many, merged = seconds_of([sys.executable, "-m", "cudaintra.cluster", *words])
    assert merged == report
    return {"verify": {"command": one, "cluster": many}}


def write_slide(path: Path, has_tlm: bool) -> None:
    """100,000x100,000 pixels of RGB, in which each tile of 1024 repeats one of four by OpenJPEG."""
    import imagecodecs

    side, step = 100_000, 1024
    photo = np.tile(imagecodecs.imread(files_of("tiles-256", 1)[0]), (4, 4, 1))
    sizes = [min(step, side - start) for start in range(0, side, step)]
    coded = {
        (height, width): imagecodecs.jpeg2k_encode(
            photo[:height, :width].copy(),
            level=46,
            codecformat="j2k",
            resolutions=6,
            reversible=False,
        )
        for height, width in product(set(sizes), repeat=2)
    }
    bodies = {size: data[data.index(b"\xff\x93") : -2] for size, data in coded.items()}
    tile_parts = [bodies[height, width] for height, width in product(sizes, repeat=2)]
    header = bytearray(coded[step, step][: coded[step, step].index(b"\xff\x90\x00\x0a")])
    header[8:16] = struct.pack(">II", side, side)
    if has_tlm:
        header += struct.pack(">HHBB", 0xFF55, 4 + 4 * len(tile_parts), 0, 0x40)
        header += b"".join(struct.pack(">I", 12 + len(body)) for body in tile_parts)
    with path.open("wb") as file:
        file.write(header)
        for index, body in enumerate(tile_parts):
            file.write(struct.pack(">HHHIBB", 0xFF90, 10, index, 12 + len(body), 0, 1) + body)
        file.write(b"\xff\xd9")


# Each prints its seconds, and the KiB by which its peak of memory has grown.
OUR_WINDOW = """
import cudaintra, numpy, sys, time
def peak(): return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
before, start = peak(), time.perf_counter()
window = cudaintra.open(sys.argv[1])[50000:50512, 50000:50512]
print(time.perf_counter() - start, peak() - before)
numpy.save(sys.argv[2], window)
"""
THEIR_WINDOW = """
import os, resource, sys, time
start = time.perf_counter()
assert os.spawnvp(os.P_WAIT, sys.argv[1], sys.argv[1:]) == 0
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def window(args: argparse.Namespace) -> Table:
    """Milliseconds and MiB for 512x512 pixels of a slide, in a new process, less Python's start."""

    def median_of(*words: Any) -> Any:
        runs = [seconds_of([sys.executable, "-c", *words])[1].split()[-2:] for _ in range(7)]
        return np.median(np.array(runs, float), axis=0) * (1000, 1 / 1024)

    table = {}
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        slide, mine, other = (Path(name, file) for file in ("slide.j2k", "a.npy", "b.raw"))
        for row, has_tlm in (("with TLM", True), ("without TLM", False)):
            write_slide(slide, has_tlm)
            ours = median_of(OUR_WINDOW, slide, mine)
            theirs = median_of(
                THEIR_WINDOW,
                "opj_decompress",
                "-quiet",
                "-i",
                slide,
                "-o",
                other,
                "-d",
                "50000,50000,50512,50512",
            )
            expected = np.fromfile(other, "u1").reshape(3, 512, 512).transpose(1, 2, 0)
            assert np.abs(np.load(mine).astype(int) - expected).max() <= 1
            for unit, peer, own in zip(("ms", "MiB"), theirs, ours, strict=True):
                table[f"{row}, {slide.stat().st_size >> 20} MiB, in {unit}"] = {
                    "OpenJPEG": peer,
                    "cudaintra": own,
                }
    return table


def main() -> None:
    measures = {each.__name__: each for each in (small_images, tiles, cluster, window)}
    parser = argparse.ArgumentParser(
        epilog=" ".join(f"{name}: {each.__doc__}" for name, each in measures.items())
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("paths", nargs="*", type=Path, help="what the cluster is to verify")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    table = measures[args.measure](args)
    if args.json:
        print(json.dumps(table))
        return
    for row, values in table.items():
        first = next(iter(values.values()))
        print(
            f"{row}: "
            + "; ".join(
                f"{name} {value:.1f} ({value / first:.2f}x)" for name, value in values.items()
            )
        )


if __name__ == "__main__":
    main()
