"""Times our encoder and transcoder in the library, beside nvJPEG2000's and OpenJPH's encoders."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from results import Result, Row, figure, ratio, whole
from workloads import WORKLOADS

# Runs a timing program on frames, with options.
Time = Callable[[str, list[Path], list[str]], Result]
LEAST_SHARE_OF_SIZE = 0.95


@dataclass(frozen=True)
class Task:
    mode: str
    # The quality or the size. A transcoding's peer encodes at this quality, or else losslessly.
    target: int = 0

    def __str__(self) -> str:
        return f"{self.mode} {self.target}" if self.mode in ("quality", "size") else self.mode


TASKS = {
    "imf-uhd": [Task("quality", 90), Task("size", 2_000_000)],
    "archive-hd": [Task("lossless"), Task("transcode")],
    "scan-4k": [Task("lossless")],
    "dcp-2k": [Task("transcode", 90)],
}
OTHER_TASKS = [Task("lossless"), Task("quality", 90), Task("transcode")]


def failures_of(result: Result, task: Task) -> list[str]:
    figures = result.figures
    if task.mode in ("lossless", "transcode") and figures["peak_error"] > 0:
        return [f"wrong pixels: off by up to {figures['peak_error']:.0f}"]
    least, most = figures["least_bytes"], figures["most_bytes"]
    if (
        task.mode == "size"
        and not LEAST_SHARE_OF_SIZE * task.target <= least <= most <= task.target
    ):
        return [f"frames of {least:.0f} to {most:.0f} bytes"]
    return []


@dataclass
class EncoderTimer:
    time: Time
    # Gives a workload's frames, or its raw pictures.
    frames: Callable[[str, bool], list[Path]]
    on_gpu: bool
    # Empty leaves nvJPEG2000 out.
    peer_threads: list[str]
    with_cpu_peer: bool

    def measure(self, name: str, task: Task) -> Row:
        w, row = WORKLOADS[name], Row(f"{name}, {task}", "libcudaintra")
        options = [f"--{key}={getattr(w, key)}" for key in ("width", "height", "depth", "layout")]
        options += [f"--mode={task.mode}", f"--target={task.target}"]
        with tempfile.TemporaryDirectory() as folder:
            kept = Path(folder, "frame.j2c")
            ours = [*options, f"--backend={'cuda' if self.on_gpu else 'cpu'}", f"--keep={kept}"]
            try:
                row.ours = self.time(
                    "time-encoder", self.frames(name, task.mode != "transcode"), ours
                )
                row.failures += failures_of(row.ours, task)
                if self.peer_threads and task.mode == "lossless":
                    read = self.time("time-nvjpeg2k", [kept], ["--once=1"])
                    row.failures += (
                        ["nvJPEG2000 reads other pixels"] if read.figures["peak_error"] else []
                    )
            except (RuntimeError, OSError) as error:
                row.failures.append(str(error))
        try:
            self.time_peers(row, name, task, options)
        except (RuntimeError, OSError) as error:
            row.notes.append(str(error))
        return row

    def time_peers(self, row: Row, name: str, task: Task, options: list[str]) -> None:
        if self.with_cpu_peer and task.mode in ("lossless", "quality"):
            row.cpu_peer = self.time("time-openjph-encoder", self.frames(name, True), options)
        if not self.peer_threads or task.mode == "size":
            return
        peer = self.time(
            "time-nvjpeg2k-encoder", self.frames(name, True), options + self.peer_threads
        )
        if task.mode == "transcode":
            options = [*self.peer_threads, "--streams=1", "--input=pinned"]
            decoder = self.time("time-nvjpeg2k", self.frames(name, False), options)
            peer = Result(
                peer.name, {"fps": 1 / (1 / decoder.figures["fps"] + 1 / peer.figures["fps"])}
            )
        row.gpu_peer = peer


def encoder_cells(row: Row) -> dict[str, str]:
    coders = {"Our": row.ours, "nvJPEG2000's": row.gpu_peer, "OpenJPH's": row.cpu_peer}
    return {
        "Ours, fps": figure(row.ours, "fps"),
        "nvJPEG2000, fps": figure(row.gpu_peer, "fps"),
        "Ratio": ratio(row.ours, row.gpu_peer),
        "OpenJPH, fps": figure(row.cpu_peer, "fps"),
        "Ratio to CPU": ratio(row.ours, row.cpu_peer),
        "Our latency, ms": figure(row.ours, "latency_ms"),
        "Allocations": figure(row.ours, "timed_allocations", whole),
        **{f"{who} bytes": figure(result, "bytes", whole) for who, result in coders.items()},
        **{f"{who} PSNR, dB": figure(result, "psnr") for who, result in coders.items()},
    }
