"""The keywords that every way of decoding takes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, TypeVar

import numpy as np

from . import _core
from ._arrays import SAMPLE_TYPES

Region: TypeAlias = tuple[int, int, int, int]
Layout: TypeAlias = Literal["hwc", "chw", "planes"]
# The colour space, the matrix and the transfer of H.273, and the range.
Labels: TypeAlias = tuple[int, int, int, int]
Value = TypeVar("Value")

_CONVERSIONS = {None: 2, "rgb": 1, "indices": 3}
_ASSUMPTIONS: dict[str | None, Labels] = {
    None: (0, 0, 0, 0),
    "rgb": (2, 0, 0, 1),
    "sycc": (3, 6, 0, 1),
    "bt601": (3, 6, 0, 2),
    "bt709": (3, 1, 0, 2),
    "bt2020": (3, 9, 0, 2),
    "xyz": (4, 0, 0, 0),
}
_FLOATS = {name: SAMPLE_TYPES.index(np.dtype(name)) for name in ("float16", "float32")}


class Options(TypedDict, total=False):
    reduce: int
    layout: Layout
    color: Literal["rgb", "indices"] | None
    assume: Literal["rgb", "sycc", "bt601", "bt709", "bt2020", "xyz"] | Labels | None
    channels: Sequence[int] | None
    pad: bool
    dtype: Any
    scale: float | Sequence[float] | None
    offset: float | Sequence[float] | None
    max_pixels: int


class Request(NamedTuple):
    layout: Layout
    reduce: int
    max_pixels: int
    shaping: _core.Shaping


def choose(name: str, value: Any, choices: Mapping[Any, Value]) -> Value:
    key = value.lower() if isinstance(value, str) else value
    if key not in choices:
        raise ValueError(f"{name} takes {', '.join(map(repr, choices))}, not {value!r}")
    return choices[key]


def bounded(name: str, value: int, lowest: int, highest: int) -> int:
    if not lowest <= value <= highest:
        raise ValueError(f"{name} takes a number from {lowest} to {highest}, not {value}")
    return value


def checked_regions(regions: Sequence[Sequence[int]], pad: bool) -> Sequence[Sequence[int]]:
    least = -(2**30) if pad else 0
    for x, y, width, height in regions:
        if not (
            least <= min(x, y) <= max(x, y) < 2**31
            and 0 < min(width, height) <= max(width, height) < 2**31
        ):
            raise ValueError(
                f"{(x, y, width, height)} is no region: that is (x, y, width, height), "
                "is not empty, and starts before the image only with pad=True"
            )
    return regions


def request_of(options: Options) -> Request:
    return _request(
        **{
            name: tuple(value) if isinstance(value, list | range | np.ndarray) else value
            for name, value in options.items()
        }
    )


def _float_type(dtype: Any) -> int:
    # PyTorch's types are not NumPy's.
    is_torch = str(dtype).startswith("torch.")
    return choose(
        "dtype", str(dtype).removeprefix("torch.") if is_torch else np.dtype(dtype).name, _FLOATS
    )


@lru_cache(maxsize=64)
def _request(
    reduce: int = 0,
    layout: str = "hwc",
    color: str | None = None,
    assume: str | Labels | None = None,
    channels: Sequence[int] | None = None,
    pad: bool = False,
    dtype: Any = None,
    scale: Any = None,
    offset: Any = None,
    max_pixels: int = 2**28,
) -> Request:
    layouts: dict[str, Layout] = {"hwc": "hwc", "chw": "chw", "planes": "planes"}
    chosen = choose("layout", layout, layouts)
    is_scaled = scale is not None or offset is not None
    if is_scaled and dtype is None:
        raise ValueError("scale and offset need a dtype of float16 or float32")
    if channels is not None and (not channels or min(channels) < 0):
        raise ValueError("channels takes one or more numbers, counted from 0")
    scales, offsets = np.broadcast_arrays(
        np.ravel(1 if scale is None else scale), np.ravel(0 if offset is None else offset)
    )
    shaping = _core.Shaping(
        0 if color is None and chosen == "planes" else choose("color", color, _CONVERSIONS),
        assume if isinstance(assume, tuple) else choose("assume", assume, _ASSUMPTIONS),
        bool(pad),
        channels or (),
        0 if dtype is None else _float_type(dtype),
        scales.tolist() if is_scaled else (),
        offsets.tolist() if is_scaled else (),
    )
    return Request(
        chosen,
        bounded("reduce", reduce, 0, 32),
        bounded("max_pixels", max_pixels, 1, 2**64 - 1),
        shaping,
    )
