"""Times whole commands on a film in the page cache, as an MXF file and as a folder of frames."""

import base64
import hashlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Each is about 15 GB, as are the films of the other workloads.
FILM_FRAMES = {"dcp-2k": 12000, "archive-hd": 6000, "scan-4k": 640}
FILM_BYTES = 15e9
CHECKED_FRAMES = 2
REELS = 3
CORES = len(os.sched_getaffinity(0))


def film_length(workload: str, frames: list[Path]) -> int:
    return FILM_FRAMES.get(workload, min(int(FILM_BYTES / frames[0].stat().st_size), 100000))


def run(command: str, folder: Path) -> float:
    """Returns the seconds taken. A warning would mean that a frame was not decoded as it is."""
    start = time.perf_counter()
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0 or "WARNING: from" in done.stdout + done.stderr:
        raise RuntimeError(f"{command} failed: {(done.stderr + done.stdout).strip()[-500:]}")
    return seconds


def write_film(folder: Path, frames: list[Path], length: int) -> Path:
    (folder / "frames").mkdir(parents=True)
    sources = [frames[i % len(frames)] for i in range(length)]
    targets = [folder / "frames" / f"{i:06}.j2c" for i in range(length)]
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(shutil.copyfile, sources, targets))
    run(
        "gst-launch-1.0 framesequencesrc location=frames ! mxfmux ! filesink location=film.mxf",
        folder,
    )
    return folder


def sha1_of(path: Path) -> str:
    with path.open("rb") as file:
        return base64.b64encode(hashlib.file_digest(file, "sha1").digest()).decode()


def asset_id(path: Path) -> str:
    """A package's UMID, under its tag and length, ends in it."""
    with path.open("rb") as file:
        return uuid.UUID(bytes=file.read(1 << 16).partition(b"\x44\x01\x00\x20")[2][16:32]).urn


def write_package(film: Path, frames: list[Path], reel_length: int) -> float:
    """Returns the seconds that SHA-1 alone took, on a core for each reel."""
    package = film / "package"
    package.mkdir()
    reels = [package / f"{number}.mxf" for number in range(REELS)]
    for reel in reels:
        (write_film(film / reel.stem, frames, reel_length) / "film.mxf").rename(reel)
    start = time.perf_counter()
    with ThreadPoolExecutor(REELS) as pool:
        hashes = list(pool.map(sha1_of, reels))
    seconds = time.perf_counter() - start
    ids = [asset_id(reel) for reel in reels]
    names = {uuid.UUID(int=1).urn: "pkl.xml"} | {
        asset: reel.name for asset, reel in zip(ids, reels, strict=True)
    }
    mapped = "".join(
        f"<Asset><Id>{asset}</Id><ChunkList><Chunk><Path>{name}</Path></Chunk></ChunkList></Asset>"
        for asset, name in names.items()
    )
    listed = "".join(
        f"<Asset><Id>{asset}</Id><Hash>{value}</Hash></Asset>"
        for asset, value in zip(ids, hashes, strict=True)
    )
    (package / "ASSETMAP.xml").write_text(f"<AssetMap><AssetList>{mapped}</AssetList></AssetMap>")
    (package / "pkl.xml").write_text(f"<PackingList><AssetList>{listed}</AssetList></PackingList>")
    return seconds


def md5_rate(frame_bytes: int) -> float:
    """Frames a second, on all cores."""
    frames = [os.urandom(frame_bytes) for _ in range(CORES)]
    count = CORES * max(2, int(1e9 / frame_bytes) // 2)
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda i: hashlib.md5(frames[i % CORES]).digest(), range(count)))
    return count / (time.perf_counter() - start)


@dataclass
class FilmTimer:
    on_gpu: bool
    settings: list[str]
    runs: int

    def play(self, source: str, sink: str, on_gpu: bool) -> str:
        properties = dict(pair.split("=", 1) for pair in ["color-conversion=none", *self.settings])
        decoder = " ".join(
            ["cudaj2kdec" if on_gpu else "j2kdec", *map("=".join, properties.items())]
        )
        return f"gst-launch-1.0 {source} ! {decoder} ! {sink}"

    def verify(self, arguments: str) -> str:
        return f"cudaintra verify --backend {'cuda' if self.on_gpu else 'cpu'} {arguments}"

    def check_format(self, frames: list[Path], form: str, scratch: Path) -> None:
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            film = write_film(Path(folder), frames, CHECKED_FRAMES)
            self.check_pixels(
                film, "framesequencesrc location=frames", "" if form == "any" else f",format={form}"
            )

    def check_pixels(self, film: Path, source: str, fields: str = "") -> None:
        """The CPU decoder's are checked against the peers' by the other rows."""
        sink = f"video/x-raw{fields} ! identity eos-after={CHECKED_FRAMES + 1} ! filesink location="
        run(self.play(source, sink + "ours", self.on_gpu), film)
        run(self.play("framesequencesrc location=frames", sink + "cpu", on_gpu=False), film)
        # A few more frames may pass before the end takes effect.
        ours, cpu = ((film / name).read_bytes() for name in ("ours", "cpu"))
        common = min(len(ours), len(cpu))
        if not common or ours[:common] != cpu[:common]:
            raise RuntimeError(f"wrong pixels from {source}")

    def time(
        self, frames: list[Path], length: int, scratch: Path, with_md5: bool
    ) -> dict[str, float]:
        """Frames a second, of each whole command less its time for a film of one frame."""
        sources = {
            "mxf": "filesrc location=film.mxf ! j2kmxfdemux",
            "folder": "framesequencesrc location=frames",
        }
        sink = f"video/x-raw{'(memory:CUDAMemory)' if self.on_gpu else ''} ! fakesink"
        commands = {
            f"play_{name}": self.play(source, sink, self.on_gpu) for name, source in sources.items()
        }
        commands |= {"verify_mxf": self.verify("film.mxf"), "verify_folder": self.verify("frames")}
        counts = dict.fromkeys(commands, length - 1)
        if with_md5:
            # Hashing is slow, so it gets a quarter of the film.
            counts["framemd5"] = max(length // 4, 1)
            commands["framemd5"] = self.verify(
                f"--framemd5 sums --frames 0-{counts['framemd5']} film.mxf"
            )
            commands["verify_package"] = self.verify("--strict package")
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            film = write_film(Path(folder, "whole"), frames, length)
            still = write_film(Path(folder, "one"), frames, 1)
            os.sync()
            rates = {}
            if with_md5:
                reel_length = max(length // (2 * REELS), 2)
                write_package(still, frames, 1)
                rates["sha1"] = REELS * reel_length / write_package(film, frames, reel_length)
                counts["verify_package"] = REELS * (reel_length - 1)
            for source in sources.values():
                self.check_pixels(film, source)

            def seconds(command: str, place: Path) -> float:
                return statistics.median(run(command, place) for _ in range(self.runs))

            return rates | {
                name: counts[name] / max(seconds(command, film) - seconds(command, still), 1e-3)
                for name, command in commands.items()
            }
