"""Encodes the benchmark workloads: distinct frames of a panned photograph with film grain.

Needs each workload's encoder on PATH: opj_compress, ojph_compress or JxrEncApp.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# By the JPEG XL Project Authors, in Debian's and Ubuntu's libjxl-testdata.
PACKAGED_PHOTO = Path("/usr/share/libjxl-testdata/jxl/flower/flower.png.im_q85_444.jpg")
GRAIN = 0.004  # standard deviation, as a share of full scale

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Workload:
    width: int
    height: int
    depth: int
    layout: str  # "rgb", or "422" or "420" for planar Y'CbCr
    encoder: str
    options: str
    frames: int = 32

    @property
    def codec(self) -> str:
        """As in the names of our elements."""
        return "jxr" if self.encoder == "JxrEncApp" else "j2k"

    @property
    def is_batch(self) -> bool:
        """Small tiles, which the library takes all at once."""
        return self.codec == "j2k" and self.width <= 256

    @property
    def frame_bytes(self) -> int:
        """Decoded, in the format that holds its own samples."""
        samples = {"rgb": 3, "422": 2, "420": 1.5}[self.layout]
        return int(self.width * self.height * samples) * (2 if self.depth > 8 else 1)

    @property
    def suffix(self) -> str:
        return ".jxr" if self.codec == "jxr" else ".j2c"

    @property
    def is_lossless(self) -> bool:
        lossy_options = ("-I", "-cinema2K", "-cinema4K", "-qstep")
        if self.encoder == "JxrEncApp":
            return "-q 1" in self.options
        return not any(word in lossy_options for word in self.options.split())


PRECINCTS = "-c [256,256],[256,256],[256,256],[256,256],[256,256],[128,128]"
WORKLOADS = {
    "dcp-2k": Workload(2048, 1080, 12, "rgb", "opj_compress", "-cinema2K 24"),
    "dcp-4k": Workload(4096, 2160, 12, "rgb", "opj_compress", "-cinema4K"),
    "imf-uhd": Workload(
        3840, 2160, 10, "422", "opj_compress", f"-I -r 15 -b 32,32 -p CPRL {PRECINCTS}"
    ),
    "archive-hd": Workload(1920, 1080, 10, "422", "opj_compress", "-b 32,32"),
    "scan-4k": Workload(4096, 2160, 12, "rgb", "opj_compress", "-b 64,64"),
    "ht-uhd": Workload(3840, 2160, 10, "422", "ojph_compress", "-qstep 0.012 -block_size {128,32}"),
    # nvJPEG2000 cannot decode the wide blocks of ht-uhd.
    "ht-uhd-64": Workload(3840, 2160, 10, "422", "ojph_compress", "-qstep 0.012"),
    "ht-scan-4k": Workload(4096, 2160, 12, "rgb", "ojph_compress", "-reversible true"),
    "jxr-hd": Workload(1920, 1080, 8, "rgb", "JxrEncApp", "-c 9 -q 0.8"),
    "jxr-scan-4k": Workload(4096, 2160, 16, "rgb", "JxrEncApp", "-c 10 -q 1 -U 4 4"),
    "layered-hd": Workload(1920, 1080, 10, "422", "opj_compress", "-b 32,32 -r 40,20,10,5,1"),
    "tiled-hd": Workload(1920, 1080, 10, "422", "opj_compress", "-b 32,32 -t 512,512"),
    "bypass-hd": Workload(1920, 1080, 10, "422", "opj_compress", "-b 32,32 -M 1"),
    "proxy-hd": Workload(1920, 1080, 8, "420", "opj_compress", "-I -r 10 -b 64,64"),
    "tiles-256": Workload(256, 256, 8, "rgb", "opj_compress", "-b 64,64", frames=1024),
    "jxr-tiles-256": Workload(256, 256, 8, "rgb", "JxrEncApp", "-c 9 -q 0.8", frames=1024),
    "ht-tiles-256": Workload(256, 256, 8, "rgb", "ojph_compress", "-reversible true", frames=1024),
}


def picture(w: Workload, photo_path: Path, index: int, seed: int) -> Floats:
    """Frame `index` in 0..1: the photograph, mirrored to any size, panned, with grain."""
    photo = np.asarray(Image.open(photo_path).convert("RGB"))
    top, left = (
        (13 * index + seed % 97) % photo.shape[0],
        (37 * index + seed % 101) % photo.shape[1],
    )
    padding = ((0, top + w.height), (0, left + w.width), (0, 0))
    window = np.pad(photo, padding, mode="symmetric")[top : top + w.height, left : left + w.width]
    grain = np.random.default_rng([seed, index]).standard_normal(window.shape, dtype=np.float32)
    picture: NDArray[np.float32] = window / np.float32(255) + GRAIN * grain
    return picture


def quantize(plane: Floats, depth: int) -> Floats:
    codes: Floats = np.rint(np.clip(plane, 0, 1) * (2**depth - 1))
    return codes


def write_ppm(w: Workload, rgb: Floats, path: Path) -> None:
    header = f"P6\n{w.width} {w.height}\n{2**w.depth - 1}\n".encode()
    wide = "<u2" if w.encoder == "JxrEncApp" else ">u2"  # JxrEncApp does not swap a PNM's bytes
    path.write_bytes(
        header + quantize(rgb, w.depth).astype(wide if w.depth > 8 else "u1").tobytes()
    )


def write_ycbcr(w: Workload, rgb: Floats, path: Path) -> None:
    luma = rgb @ np.array([0.2126, 0.7152, 0.0722], dtype=np.float32)
    chroma = [(rgb[..., 2] - luma) / 1.8556 + 0.5, (rgb[..., 0] - luma) / 1.5748 + 0.5]
    chroma = [(c[:, 0::2] + c[:, 1::2]) / 2 for c in chroma]
    if w.layout == "420":
        chroma = [(c[0::2] + c[1::2]) / 2 for c in chroma]
    sample = "<u2" if w.depth > 8 else "u1"
    path.write_bytes(
        b"".join(quantize(p, w.depth).astype(sample).tobytes() for p in [luma, *chroma])
    )


def write_source(w: Workload, rgb: Floats, folder: Path) -> tuple[Path, str]:
    """Returns the encoder's input, and the options that describe it."""
    if w.layout == "rgb":
        source = folder / ("frame.pnm" if w.encoder == "JxrEncApp" else "frame.ppm")
        write_ppm(w, rgb, source)
        return source, ""
    if w.encoder == "opj_compress":
        source = folder / "frame.rawl"
        chroma = "2x2" if w.layout == "420" else "2x1"
        options = f"-F {w.width},{w.height},3,{w.depth},u@1x1:{chroma}:{chroma} -mct 0"
    else:
        source = folder / "frame.yuv"
        options = (
            f"-dims {{{w.width},{w.height}}} -num_comps 3 -signed false "
            f"-bit_depth {w.depth} -downsamp {{1,1}},{{2,1}},{{2,1}}"
        )
    write_ycbcr(w, rgb, source)
    return source, options


def write_planes(w: Workload, photo: Path, index: int, seed: int, target: Path) -> None:
    rgb, draft = picture(w, photo, index, seed), target.with_suffix(".draft")
    if w.layout == "rgb":
        planes = quantize(rgb, w.depth).transpose(2, 0, 1)
        draft.write_bytes(planes.astype("<u2" if w.depth > 8 else "u1").tobytes())
    else:
        write_ycbcr(w, rgb, draft)
    draft.rename(target)


def encode(w: Workload, photo: Path, index: int, seed: int, target: Path) -> None:
    # Beside the target, so that a frame appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        source, options = write_source(w, picture(w, photo, index, seed), Path(scratch))
        command = [w.encoder, "-i", source.name, "-o", target.name]
        command += f"{options} {w.options}".split()
        result = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if result.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{result.stdout}{result.stderr}")
        Path(scratch, target.name).rename(target)


def make_frames(
    name: str, count: int, seed: int, photo: Path, cache: Path, raw: bool = False
) -> list[Path]:
    """Returns the workload's files or raw pictures, after making those that are not cached."""
    w = WORKLOADS[name]
    recipe = hashlib.sha256(repr(w).encode() + photo.read_bytes()).hexdigest()[:8]
    folder = cache.resolve() / f"{name}-seed{seed}-{recipe}"
    paths = [folder / f"{index:04}{'.raw' if raw else w.suffix}" for index in range(count)]
    missing = [(index, path) for index, path in enumerate(paths) if not path.exists()]
    if not missing:
        return paths
    if not raw and not shutil.which(w.encoder):
        raise RuntimeError(f"encoding it needs {w.encoder}")
    print(f"{name}: making {len(missing)} frames", file=sys.stderr)
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        make = write_planes if raw else encode
        for job in [pool.submit(make, w, photo, index, seed, path) for index, path in missing]:
            job.result()
    return paths
