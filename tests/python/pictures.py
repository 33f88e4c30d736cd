"""Pictures for the tests, and other projects' encoders for them."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np


def picture(*shape: int, dtype: str = "u1", seed: int = 0) -> Any:
    """Noise over the type's whole range."""
    limits = np.iinfo(dtype)
    return np.random.default_rng(seed).integers(limits.min, limits.max, shape, dtype, endpoint=True)


def classic(image: Any, **settings: Any) -> bytes:
    """Lossless, by OpenJPEG."""
    return bytes(imagecodecs.jpeg2k_encode(image, **{"codecformat": "j2k", **settings}))


def from_planes(planes: list[Any], *options: str) -> bytes:
    """Lossless, from 8-bit planes that may be subsampled, with no label and no transform."""
    height, width = planes[0].shape
    steps = ":".join(f"{width // plane.shape[1]}x{height // plane.shape[0]}" for plane in planes)
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.raw"), Path(folder, "out.j2k")
        source.write_bytes(b"".join(plane.tobytes() for plane in planes))
        layout = f"{width},{height},{len(planes)},8,u@{steps}"
        command = [
            "opj_compress",
            "-i",
            str(source),
            "-o",
            str(result),
            "-F",
            layout,
            "-mct",
            "0",
            "-n",
            "3",
        ]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return result.read_bytes()


def reduced(data: bytes, times: int) -> Any:
    """A codestream of three unsigned channels, halved so many times by OpenJPEG."""

    def read_pgx(path: Path) -> Any:
        header, _, samples = path.read_bytes().partition(b"\n")
        depth, width, height = map(int, header.split()[-3:])
        return np.frombuffer(samples, "u1" if depth <= 8 else ">u2").reshape(height, width)

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.j2k").write_bytes(data)
        command = ["opj_decompress", "-i", "in.j2k", "-o", "out.pgx", "-r", str(times)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return np.dstack([read_pgx(Path(folder, f"out_{channel}.pgx")) for channel in range(3)])


def rgb_of(luma: Any, blue: Any, red: Any, weights: tuple[float, float], is_full: bool) -> Any:
    """By the formulas of ITU-T H.273, with each chroma sample repeated. `weights` are Kr and Kb."""
    steps = np.ones(np.array(luma.shape) // blue.shape)
    y = luma / 255 if is_full else (luma - 16.0) / 219
    cb, cr = (np.kron(plane - 128.0, steps) / (255 if is_full else 224) for plane in (blue, red))
    kr, kb = weights
    r, b = y + 2 * (1 - kr) * cr, y + 2 * (1 - kb) * cb
    return np.clip(np.dstack([r, (y - kr * r - kb * b) / (1 - kr - kb), b]), 0, 1) * 255
