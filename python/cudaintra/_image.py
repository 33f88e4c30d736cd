"""What a file holds, and windows on one that is too large to decode whole."""

import copy
import operator
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np

from . import _core
from ._batch import Group
from ._decoder import decoder_for
from ._engine import Device
from ._errors import Error, failure_of
from ._options import Options, bounded, request_of
from ._sources import Source, Sources, opened

_COLORS = (None, "grey", "rgb", "yuv", "xyz", "cmyk", "rgbe")
_ROLES = ("color", "alpha", "premultiplied alpha", "other")


@dataclass(frozen=True)
class Info:
    """Pairs are (down, across), and other tuples have an entry for each of the file's channels."""

    # Of the array that `decode` gives by default.
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    color: str | None
    depths: tuple[int, ...]
    signed: tuple[bool, ...]
    subsampling: tuple[tuple[int, int], ...]
    roles: tuple[str, ...]
    # These are zero for JPEG XR.
    levels: int
    reversible: bool
    tile_grid: tuple[int, int]
    tile_shape: tuple[int, int]
    icc_profile: bytes | None = field(repr=False)


def _corner(sources: Sources, options: Options) -> _core.Batch:
    """One pixel, which no limit refuses."""
    shaping = request_of(options).shaping
    batch = _core.Batch(None, sources.buffers, [(0, 0, 1, 1)], 0, 2**64 - 1, shaping)
    status, message, _, _ = batch.image(0)
    if status != 0:
        raise sources.explain(0, failure_of(status, message))
    return batch


def _info_of(sources: Sources) -> Info:
    floats: Options = {}
    try:
        own = _corner(sources, {"layout": "planes"})
    except Error:
        # Its channels may have no one type.
        floats = {"dtype": "float32"}
        own = _corner(sources, {"layout": "planes", **floats})
    facts = own.describe()
    shown = Group(*_corner(sources, {"pad": True, **floats}).groups()[0])
    down, across, depths, signed, roles = zip(*facts["channels"], strict=True)
    return Info(
        shape=(*facts["size"], *shown.image_shape("hwc")[2:]),
        dtype=shown.dtype,
        color=_COLORS[facts["color"]],
        depths=depths,
        signed=signed,
        subsampling=tuple(zip(down, across, strict=True)),
        roles=tuple(_ROLES[role] for role in roles),
        levels=facts["levels"],
        reversible=facts["reversible"],
        tile_grid=facts["tile_grid"],
        tile_shape=facts["tile_shape"],
        icc_profile=facts["icc_profile"] or None,
    )


def info(source: Source) -> Info:
    """Reads only the headers."""
    return _info_of(Sources([opened(source, partly=True)], partly=True))


class Image:
    """Slicing it as an HWC array decodes only that window."""

    def __init__(self, source: Source, device: Device, options: Options) -> None:
        if options.get("layout", "hwc") != "hwc" or options.get("pad"):
            raise ValueError("an open image is always HWC, with no padding")
        self._source, self._device, self._options = opened(source, partly=True), device, options
        sources = Sources([self._source], partly=True)
        self.info = _info_of(sources)
        corner = _corner(sources, options)
        group = Group(*corner.groups()[0])
        self.dtype = group.dtype
        self._channels = group.image_shape("hwc")[2:]
        self._origin = corner.describe()["origin"]

    def __repr__(self) -> str:
        return f"Image(shape={self.shape}, dtype={self.dtype})"

    @property
    def shape(self) -> tuple[int, ...]:
        step = 1 << self._options.get("reduce", 0)
        sides = zip(self._origin, self.info.shape, strict=False)
        # Both ends round up.
        return (
            *(-start // step - -(start + side) // step for start, side in sides),
            *self._channels,
        )

    def level(self, halvings: int) -> "Image":
        """The image at its full size, halved so many times."""
        reduced = copy.copy(self)
        reduced._options = self._options | {"reduce": bounded("level", halvings, 0, 32)}
        return reduced

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self[:], dtype)

    def __getitem__(self, key: Any) -> Any:
        keys = self._keys_of(key)
        (top, height, rows), (left, width, columns) = map(_span_of, keys[:2], self.shape)
        if height == 0 or width == 0:
            window = np.empty((height, width, *self._channels), self.dtype)
        else:
            shift, (full_height, full_width) = self._options.get("reduce", 0), self.info.shape[:2]
            region = (
                left << shift,
                top << shift,
                min(width << shift, full_width),
                min(height << shift, full_height),
            )
            window = decoder_for(self._device)._decode_one(
                self._source, region, None, True, self._options
            )
        return window[(rows, columns, *keys[2:])]

    def _keys_of(self, key: Any) -> list[Any]:
        keys = list(key) if isinstance(key, tuple) else [key]
        place = next((i for i, each in enumerate(keys) if each is ...), len(keys))
        before, after = keys[:place], keys[place + 1 :]
        return before + [slice(None)] * (len(self.shape) - len(before) - len(after)) + after


def _span_of(key: Any, side: int) -> tuple[int, int, Any]:
    """The first sample and the length that hold the key's, and the key within those."""
    if not isinstance(key, slice):
        return range(side)[operator.index(key)], 1, 0
    chosen = range(side)[key]
    if not chosen:
        return 0, 0, slice(None)
    return (
        min(chosen[0], chosen[-1]),
        abs(chosen[-1] - chosen[0]) + 1,
        slice(None, None, chosen.step),
    )


def open(source: Source, *, device: Device = "cpu", **options: Unpack[Options]) -> Image:
    """Maps a file, and reads its headers."""
    return Image(source, device, options)
