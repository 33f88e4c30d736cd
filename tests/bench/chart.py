"""Draws the files that `bench.py --json` wrote as one SVG bar chart."""

import argparse
import json
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

WIDTH, LEFT, RIGHT, TOP = 760, 120, 200, 78
BAR, ROW = 14, 42
OURS, PEER, INK, FAINT = "#1f6feb", "#9aa4ae", "#1f2328", "#59636e"


@dataclass
class Pair:
    workload: str
    fps: float
    peer_fps: float
    peer: str

    @property
    def ratio(self) -> float:
        return self.fps / self.peer_fps


def pairs_of(rows: list[dict[str, Any]]) -> list[Pair]:
    """Valid rows that have a peer; of two for one workload, the later."""
    has_gpu_peer = any(row["gpu_peer"] for row in rows)
    pairs = {}
    for row in rows:
        # JPEG XR has no GPU peer. Other bars against a CPU would dwarf the rest.
        against_cpu = not has_gpu_peer or "jxr" in row["element"]
        peer = row["cpu_peer" if against_cpu else "gpu_peer"]
        if row["ours"] and peer and not row["failures"]:
            rates = row["ours"]["figures"]["fps"], peer["figures"]["fps"]
            pairs[row["workload"]] = Pair(row["workload"], *rates, peer["name"])
    return list(pairs.values())


def text(x: float, y: float, words: str, style: str = f'fill="{INK}"') -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(y: float, length: float, color: str, label: str, style: str) -> list[str]:
    shape = f'<rect x="{LEFT}" y="{y:.0f}" width="{length:.1f}" height="{BAR}" fill="{color}"/>'
    return [shape, text(LEFT + length + 6, y + BAR - 3, label, style)]


def draw(pairs: list[Pair], hardware: str) -> str:
    """Each peer's bar is one unit long, so that ours shows the ratio."""
    unit = (WIDTH - LEFT - RIGHT) / max(1, *(pair.ratio for pair in pairs))
    height = TOP + ROW * len(pairs)
    title = "gst-cudaintra beside other decoders, in frames per second"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'height="{height}" role="img" font-family="sans-serif" font-size="12">',
        f"<title>{title}</title>",
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        text(16, 26, title, f'fill="{INK}" font-size="16" font-weight="bold"'),
        text(16, 45, "Each bar is relative to the other decoder's.", f'fill="{FAINT}"'),
        text(16, 61, hardware, f'fill="{FAINT}"'),
    ]
    for index, pair in enumerate(pairs):
        y = TOP + ROW * index
        lines.append(text(LEFT - 10, y + BAR + 5, pair.workload, f'fill="{INK}" text-anchor="end"'))
        ours = f"{pair.fps:,.0f} ({pair.ratio:.1f}x)"
        lines += bar(y, unit * pair.ratio, OURS, ours, f'fill="{INK}" font-weight="bold"')
        lines += bar(
            y + BAR + 2, unit, PEER, f"{pair.peer_fps:,.0f}, {pair.peer}", f'fill="{FAINT}"'
        )
    return "\n".join([*lines, "</svg>", ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+", metavar="JSON")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SVG")
    args = parser.parse_args()
    try:
        documents = [json.loads(path.read_text()) for path in args.results]
        pairs = pairs_of([row for document in documents for row in document["workloads"]])
        hardware = {document["conditions"][0] for document in documents}
    except (OSError, ValueError, LookupError, TypeError) as error:
        parser.error(f"cannot read the results: {error!r}")
    if not pairs:
        parser.error("no valid workload was timed beside a peer")
    if len(hardware) > 1:
        parser.error("the results come from different hardware")
    args.output.write_text(draw(pairs, hardware.pop().removeprefix("Hardware: ")))


if __name__ == "__main__":
    main()
