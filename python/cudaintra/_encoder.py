from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, TypedDict, Unpack

from . import _core
from ._arrays import borrow, stream_handle
from ._engine import Device, Engine
from ._errors import DamageWarning, Error, failure_of, warn
from ._options import bounded, choose
from ._sources import Source, Sources, opened

_CONTAINERS = {"j2c": 0, "jph": 1}
_COLORS = {None: 0, "grey": 1, "rgb": 2, "yuv": 3, "xyz": 4}
_PROFILES = {None: 0, "imf": 1, "dicom": 2}
_PROGRESSIONS = {"rpcl": 0, "lrcp": 1, "rlcp": 2, "pcrl": 3, "cprl": 4}
_COLOR_BY_CHANNELS = {1: "grey", 2: "grey", 3: "rgb", 4: "rgb"}
_NO_LEVELS = -1

Container = Literal["j2c", "jph"]


class Settings(TypedDict, total=False):
    quality: int | None
    size: int | None
    depth: int | None
    color: Literal["auto", "grey", "rgb", "yuv", "xyz"] | None
    layout: Literal["hwc", "chw"]
    container: Container
    profile: Literal["imf", "dicom"] | None
    levels: int | None
    block_size: tuple[int, int]
    progression: Literal["rpcl", "lrcp", "rlcp", "pcrl", "cprl"]


def _fields_of(settings: Settings) -> dict[str, int]:
    if unknown := settings.keys() - Settings.__annotations__.keys():
        raise TypeError(f"there is no setting {min(unknown)!r}")
    quality, size, levels = settings.get("quality"), settings.get("size"), settings.get("levels")
    if quality is not None and size is not None:
        raise ValueError("give quality or size, not both")
    width, height = settings.get("block_size", (64, 64))
    return {
        "mode": 1 if quality is not None else 2 if size is not None else 0,
        "quality": 0 if quality is None else bounded("quality", quality, 1, 100),
        "size": 0 if size is None else bounded("size", size, 1, 2**63),
        "profile": choose("profile", settings.get("profile"), _PROFILES),
        "container": choose("container", settings.get("container", "j2c"), _CONTAINERS),
        "levels": 0 if levels is None else bounded("levels", levels, 0, 32) or _NO_LEVELS,
        "progression": choose("progression", settings.get("progression", "rpcl"), _PROGRESSIONS),
        "block_width": bounded("block_size", width, 4, 1024),
        "block_height": bounded("block_size", height, 4, 1024),
    }


def _describe(
    tensor: _core.Tensor, is_interleaved: bool, color: Any
) -> tuple[_core.Tensor, int, int, int, int]:
    shape = tensor.shape
    if len(shape) not in (2, 3):
        raise ValueError(f"an image has two or three dimensions, not the shape {tuple(shape)}")
    if tensor.sample_type not in range(4):
        raise ValueError("only integers of 8 or 16 bits can be encoded")
    channels = shape.pop(2 if is_interleaved else 0) if len(shape) == 3 else 1
    name = _COLOR_BY_CHANNELS.get(channels) if color == "auto" else color
    return tensor, shape[0], shape[1], channels, choose("color", name, _COLORS)


def _warned(results: list[bytes | Error]) -> list[bytes | Error]:
    for result in results:
        if isinstance(result, Error):
            warn(str(result), DamageWarning)
    return results


def _only(results: list[bytes | Error]) -> bytes:
    if isinstance(results[0], Error):
        raise results[0]
    return results[0]


class Encoder(Engine[_core.Encoder]):
    """Writes batches of HTJ2K. An image that fails has its Error in the list, and a warning."""

    _create = _core.Encoder

    def encode(
        self, images: Iterable[Any], *, stream: Any = None, **settings: Unpack[Settings]
    ) -> list[bytes | Error]:
        """Takes NumPy arrays, or DLPack tensors on the host or the encoder's GPU."""
        return _warned(self._encode(list(images), stream_handle(stream), settings))

    def transcode(
        self, sources: Iterable[Source], *, container: Container = "j2c", max_pixels: int = 2**28
    ) -> list[bytes | Error]:
        """Recodes classic JPEG 2000 as HTJ2K that decodes to the same samples."""
        return _warned(self._transcode(Sources(sources, partly=False), container, max_pixels))

    def _encode(self, images: list[Any], stream: int, settings: Settings) -> list[bytes | Error]:
        fields, depth = _fields_of(settings), settings.get("depth")
        is_interleaved = choose(
            "layout", settings.get("layout", "hwc"), {"hwc": True, "chw": False}
        )
        color = settings.get("color", "auto")
        described = [
            _describe(borrow(image, stream, to_write=False), is_interleaved, color)
            for image in images
        ]
        bits = 0 if depth is None else bounded("depth", depth, 1, 16)
        results = self._start()[1].encode(fields, described, bits, is_interleaved, stream)
        return _explained(results, Sources([b""] * len(images), partly=False))

    def _transcode(
        self, sources: Sources, container: Container, max_pixels: int
    ) -> list[bytes | Error]:
        is_file = bool(choose("container", container, _CONTAINERS))
        most = bounded("max_pixels", max_pixels, 1, 2**64 - 1)
        return _explained(self._start()[1].transcode(sources.buffers, is_file, most), sources)


def _explained(results: list[bytes | tuple[int, str]], sources: Sources) -> list[bytes | Error]:
    return [
        result if isinstance(result, bytes) else sources.explain(index, failure_of(*result))
        for index, result in enumerate(results)
    ]


@cache
def _shared(device: str) -> Encoder:
    return Encoder(device)


def _encoder_for(device: Device) -> Encoder:
    return device if isinstance(device, Encoder) else _shared(str(device))


def encode(image: Any, *, device: Device = None, **settings: Unpack[Settings]) -> bytes:
    """Encodes an array or a tensor as HTJ2K: losslessly, unless there is a quality or a size.

    With no device, it works where the image is.
    """
    if device is None:
        kind, number = image.__dlpack_device__() if hasattr(image, "__dlpack_device__") else (1, 0)
        device = number if kind in (2, 13) else "cpu"
    return _only(_encoder_for(device)._encode([image], 0, settings))


def transcode(
    source: Source, *, container: Container = "j2c", max_pixels: int = 2**28, device: Device = "cpu"
) -> bytes:
    """Recodes a classic JPEG 2000 file or buffer as HTJ2K that decodes to the same samples."""
    sources = Sources([opened(source, partly=False)], partly=False)
    return _only(_encoder_for(device)._transcode(sources, container, max_pixels))
