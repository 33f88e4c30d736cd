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
    # Ours under other conditions, by the names that `--also` takes.
    variants: dict[str, Result] = field(default_factory=dict)
    # Frames per second that the bus can carry to the host.
    bus_fps: float | None = None
    playback: Result | None = None
    # Frames per second of whole commands.
    films: Result | None = None
    package: Result | None = None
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
    return show(result.figures[name]) if result and name in result.figures else ""


def ratio(ours: Result | None, peer: Result | None) -> str:
    return f"{ours.figures['fps'] / peer.figures['fps']:.2f}x" if ours and peer else ""


def whole(value: float) -> str:
    return f"{value:.0f}"


def rate_cells(row: Row, elements: list[str]) -> dict[str, str]:
    return {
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


def kept_share(row: Row, variant: str) -> str:
    if variant not in row.variants or not row.ours:
        return ""
    rate = row.variants[variant].figures["fps"]
    return f"{number(rate)} ({rate / row.ours.figures['fps']:.0%})"


def variant_cells(row: Row) -> dict[str, str]:
    system, share = row.variants.get("system-memory"), ""
    if system and row.ours and row.bus_fps:
        share = f"{system.figures['fps'] / min(row.ours.figures['fps'], row.bus_fps):.0%}"
    return {
        "To system memory, fps": figure(system, "fps"),
        "PCIe ceiling, fps": number(row.bus_fps) if row.bus_fps else "",
        "Share of the lesser of that and our rate": share,
        "From pinned input, fps": figure(row.variants.get("pinned-input"), "fps"),
        "`reduce=1`, fps": figure(row.variants.get("reduce"), "fps"),
        **{
            f"{title}, fps": kept_share(row, name)
            for name, title in (("converted", "Converted"), ("nv12", "NV12"), ("p010", "P010"))
        },
        "In 2 GiB, fps": figure(row.variants.get("2gib"), "fps"),
        **{
            f"{stage.title()}, µs": figure(row.variants.get("stages"), f"{stage}_us", whole)
            for stage in ("plan", "upload", "entropy", "transform", "output")
        },
    }


def film_cells(row: Row) -> dict[str, str]:
    def with_ratio(rate: float) -> str:
        peer = row.gpu_peer
        return number(rate) + (f" ({rate / peer.figures['fps']:.1f}x)" if peer else "")

    rates = row.films.figures if row.films else {}
    return {
        "Playing MXF, fps": figure(row.films, "play_mxf", with_ratio),
        "Playing a folder": figure(row.films, "play_folder", with_ratio),
        "`verify`, MXF": figure(row.films, "verify_mxf", with_ratio),
        "`verify`, a folder": figure(row.films, "verify_folder", with_ratio),
        "With `--framemd5`": figure(row.films, "framemd5"),
        "MD5 alone": figure(row.films, "md5"),
        "Share": f"{rates['framemd5'] / rates['md5']:.0%}" if "md5" in rates else "",
        "Three reels with their hashes": figure(row.films, "verify_package"),
        "SHA-1 on a core for each": figure(row.films, "sha1"),
        "Share of the slower of that and MXF": (
            f"{rates['verify_package'] / min(rates['sha1'], rates['verify_mxf']):.0%}"
            if "sha1" in rates
            else ""
        ),
    }


def package_cells(row: Row) -> dict[str, str]:
    def with_share(rate: float) -> str:
        track = row.package.figures["track_fps"] if row.package else rate
        return f"{number(rate)} ({rate / track:.0%})"

    return {
        "Bare picture track, fps": figure(row.package, "track_fps"),
        "Three reels with 5.1 sound": figure(row.package, "package_fps", with_share),
        "Encrypted": figure(row.package, "encrypted_fps", with_share),
        "Opening three hours, ms": figure(row.package, "open_ms"),
    }


def playback_cells(row: Row) -> dict[str, str]:
    played = row.playback
    return {
        "`playbin3` picks": f"`{played.name}`" if played else "",
        "Frames": figure(played, "frames", whole),
        "Dropped": figure(played, "dropped", whole),
        "GPU memory, MiB": figure(played, "gpu_mib", whole),
        "With seeks, MiB": figure(played, "gpu_mib_seeking", whole),
        "CPU cores": figure(played, "cpu_cores"),
        "Seek, ms": figure(played, "seek_ms"),
        "Slowest seek, ms": figure(played, "seek_worst_ms"),
        "Live latency, ms": figure(played, "live_ms"),
        "Longest, ms": figure(played, "live_worst_ms"),
        "Reported, ms": figure(played, "live_reported_ms"),
    }


def elements_of(rows: list[Row]) -> list[str]:
    return sorted({row.element for row in rows})


def markdown_table(rows: list[Row], cells: Callable[[Row], dict[str, str]]) -> str:
    """Columns that no row fills are left out."""
    body = [
        {"Workload": row.workload + (" (**invalid**)" if row.failures else ""), **cells(row)}
        for row in rows
    ]
    titles = [title for title in body[0] if any(line[title] for line in body)]
    lines = [titles, ["---", *["--:"] * (len(titles) - 1)]]
    lines += [[line[title] for title in titles] for line in body]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def markdown_tables(rows: list[Row], is_playback: bool) -> str:
    if is_playback:
        return markdown_table(rows, playback_cells)
    tables = [markdown_table(rows, lambda row: rate_cells(row, elements_of(rows)))]
    if varied := [row for row in rows if row.variants or row.bus_fps]:
        tables.append(markdown_table(varied, variant_cells))
    if filmed := [row for row in rows if row.films]:
        tables.append(markdown_table(filmed, film_cells))
    if packaged := [row for row in rows if row.package]:
        tables.append(markdown_table(packaged, package_cells))
    return "\n\n".join(tables)
