"""Judges the timing programs' results and lays them out as a table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from workloads import Workload

# Peers may reconstruct truncated coefficients differently, which the standard allows.
LOWEST_PEER_PSNR = 50


@dataclass
class Result:
    """What one program reported."""

    name: str
    figures: dict[str, float]

    @classmethod
    def parse(cls, output: str) -> "Result":
        pairs = dict(line.split("=", 1) for line in output.splitlines() if "=" in line)
        return cls(pairs.pop("name"), {key: float(value) for key, value in pairs.items()})


@dataclass
class Row:
    workload: str
    element: str
    ours: Result | None = None
    gpu_peer: Result | None = None
    cpu_peer: Result | None = None
    # What makes our figures invalid, and what only needs saying.
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def our_failures(result: Result, workload: Workload, frames: int) -> list[str]:
    failures = []
    # Rounding in the 9/7 wavelet differs from one decoder to the next; JPEG XR is exact.
    is_exact = workload.is_lossless or workload.codec == "jxr"
    allowed = 0 if is_exact else max(2, 2**workload.depth // 1024)
    if (peak := result.figures["peak_error"]) > allowed:
        failures.append(f"wrong pixels: off by up to {peak:.0f}, where {allowed} is allowed")
    if (batch := result.figures["largest_batch"]) > frames:
        failures.append(f"a batch held the same frame twice; give --frames {batch:.0f} or more")
    return failures


def peer_pixels_are_right(result: Result, workload: Workload) -> bool:
    mean_square = result.figures["mean_square_error"]
    if workload.is_lossless or mean_square == 0:
        return mean_square == 0
    return 10 * math.log10((2**workload.depth - 1) ** 2 / mean_square) >= LOWEST_PEER_PSNR


def number(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def figure(result: Result | None, name: str, show: Callable[[float], str] = number) -> str:
    return show(result.figures[name]) if result else ""


def ratio(ours: Result | None, peer: Result | None) -> str:
    return f"{ours.figures['fps'] / peer.figures['fps']:.2f}x" if ours and peer else ""


def whole(value: float) -> str:
    return f"{value:.0f}"


def cells(row: Row, elements: list[str]) -> dict[str, str]:
    return {
        "Workload": row.workload + (" (**invalid**)" if row.failures else ""),
        **{
            f"`{element}`, fps": figure(row.ours if element == row.element else None, "fps")
            for element in elements
        },
        "nvJPEG2000, fps": figure(row.gpu_peer, "fps"),
        "Ratio": ratio(row.ours, row.gpu_peer),
        "CPU library, fps": figure(row.cpu_peer, "fps"),
        "Ratio to CPU": ratio(row.ours, row.cpu_peer),
        "Our latency, ms": figure(row.ours, "latency_ms"),
        "nvJPEG2000 latency, ms": figure(row.gpu_peer, "latency_ms"),
        "Our CPU time a frame, ms": figure(row.ours, "cpu_ms"),
        "Largest batch": figure(row.ours, "largest_batch", whole),
        "nvJPEG2000 threads": figure(row.gpu_peer, "threads", whole),
    }


def elements_of(rows: list[Row]) -> list[str]:
    return sorted({row.element for row in rows})


def markdown_table(rows: list[Row]) -> str:
    """Columns that no row fills are left out."""
    body = [cells(row, elements_of(rows)) for row in rows]
    titles = [title for title in body[0] if any(line[title] for line in body)]
    lines = [titles, ["---", *["--:"] * (len(titles) - 1)]]
    lines += [[line[title] for title in titles] for line in body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
