"""Draws and encodes clip.j2c: a second of sunset over passing hills, as concatenated codestreams.

./run python3 samples/make_clip.py
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

WIDTH, HEIGHT, FRAMES = 640, 360, 24
COMPRESSION_RATIO = 88
SHORE = 0.68  # where the lake begins, as a share of the height

Floats = NDArray[np.float64]

# Both in units of the picture's height.
Y, X = np.mgrid[:HEIGHT, :WIDTH] / HEIGHT


def blend(picture: Floats, color: tuple[int, int, int], opacity: Floats) -> Floats:
    blended: Floats = picture + (np.array(color) - picture) * np.clip(opacity, 0, 1)[..., None]
    return blended


def sky(x: Floats, y: Floats, time: float) -> Floats:
    heights = [0, 0.25, 0.45, 0.6]
    colors = np.array([(28, 36, 92), (116, 68, 132), (238, 124, 104), (255, 196, 112)])
    picture = np.stack([np.interp(y, heights, channel) for channel in colors.T], axis=-1)
    distance = np.hypot(x - 1.15, y - 0.33 - 0.04 * time)
    picture = blend(picture, (255, 208, 140), 0.8 * np.exp(-7 * distance))
    return blend(picture, (255, 246, 214), (0.065 - distance) * HEIGHT / 2)


def landscape(x: Floats, y: Floats, time: float) -> Floats:
    picture = sky(x, y, time)
    # Nearer ridges are darker, lower and faster.
    for layer, color in enumerate([(178, 100, 122), (118, 70, 112), (66, 48, 90), (30, 30, 58)]):
        along = x + 0.04 * (layer + 1) * time + 2.3 * layer
        bumps = sum(np.sin(3.1 * 2.13**n * along + n * n) / 2.1**n for n in range(5))
        ridge = 0.46 + 0.06 * layer + (0.05 - 0.01 * layer) * bumps
        picture = blend(picture, color, (y - ridge) * HEIGHT)
    return picture


def draw(time: float) -> Image.Image:
    depth = np.maximum(Y - SHORE, 0)
    ripple = depth * np.sin(9 / (depth + 0.1) + 2 * np.pi * time + 1.5 * np.sin(5 * X))
    reflected = landscape(X + 0.05 * ripple, Y - 2.4 * depth + 0.05 * ripple, time)
    picture = blend(reflected, (24, 40, 84), np.where(depth > 0, 0.25, 0))
    return Image.fromarray(np.rint(picture).astype(np.uint8))


def encode(picture: Image.Image) -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        picture.save(Path(scratch, "frame.ppm"))
        command = ["opj_compress", "-i", "frame.ppm", "-o", "frame.j2c", "-I", "-b", "32,32"]
        command += ["-r", str(COMPRESSION_RATIO)]
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        return Path(scratch, "frame.j2c").read_bytes()


if __name__ == "__main__":
    clip = b"".join(encode(draw(frame / FRAMES)) for frame in range(FRAMES))
    Path(__file__).with_name("clip.j2c").write_bytes(clip)
