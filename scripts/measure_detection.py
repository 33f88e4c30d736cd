"""Measures how often `cudaintra verify` finds zeros that were written over a frame's bytes.

Give it intact frames. A trial counts unless it is neither flagged nor changes a pixel.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

SECTOR = 4096
SIZES = range(20_000, 1_500_000)
HARMS = ("tail", "tail before the last two bytes", "sector")


def cudaintra(*words: str | Path) -> str:
    return subprocess.run(["cudaintra", *words], capture_output=True, text=True, check=False).stdout


def codec_of(frame: Path) -> str:
    item = json.loads(cudaintra("info", "--json", frame))["items"][0]
    if "XR" in item["format"]:
        return "JPEG XR"
    return "HTJ2K" if "HT" in item["details"]["block style"] else "JPEG 2000"


def pixels_of(frame: Path, scratch: Path) -> str | None:
    """The checksum of a file that passes and holds one frame."""
    (scratch / "sums").unlink(missing_ok=True)
    if "OK: 1 frame" not in cudaintra("verify", frame, "--framemd5", scratch / "sums"):
        return None
    return (scratch / "sums").read_text().split()[-1]


def zeroed(whole: bytes, harm: str, dice: random.Random) -> bytes:
    if harm == "sector":
        start = dice.randrange(len(whole) // SECTOR) * SECTOR
        end = start + SECTOR
    else:
        start = dice.randrange(len(whole) - 2)
        end = len(whole) - (0 if harm == "tail" else 2)
    return whole[:start] + bytes(end - start) + whole[end:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("frames", nargs="+", type=Path)
    parser.add_argument("--trials", type=int, default=5, help="of each harm, for each frame")
    args = parser.parse_args()
    dice = random.Random(1)
    trials: Counter[tuple[str, str]] = Counter()
    found: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for frame in sorted(args.frames):
            if frame.stat().st_size not in SIZES or not (intact := pixels_of(frame, scratch)):
                continue
            codec = codec_of(frame)
            for harm in HARMS * args.trials:
                (scratch / "frame").write_bytes(zeroed(frame.read_bytes(), harm, dice))
                pixels = pixels_of(scratch / "frame", scratch)
                trials[codec, harm] += pixels != intact
                found[codec, harm] += pixels is None
                if pixels not in {None, intact}:
                    print(f"missed: {frame.name}: {harm}", flush=True)
    for (codec, harm), count in sorted(trials.items()):
        print(f"{codec}, {harm}: {found[codec, harm]} of {count}")


if __name__ == "__main__":
    main()
