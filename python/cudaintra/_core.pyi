"""The extension module. Numbers that stand for choices are those of cudaintra.h."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str

class Tensor:
    def __init__(self, array_or_capsule: object, /) -> None: ...
    @property
    def device(self) -> int: ...
    @property
    def sample_type(self) -> int | None: ...
    @property
    def is_dense(self) -> bool: ...
    @property
    def address(self) -> int: ...
    @property
    def shape(self) -> list[int]: ...

def export_unversioned(
    owner: object, address: int, shape: Sequence[int], sample_type: int, device: int, /
) -> object: ...
def export_versioned(
    owner: object, address: int, shape: Sequence[int], sample_type: int, device: int, /
) -> object: ...

class Decoder:
    def __init__(
        self, device: int, threads: int, device_bytes: int, host_bytes: int, /
    ) -> None: ...
    def counters(self) -> dict[str, int]: ...

class Shaping:
    def __init__(
        self,
        conversion: int,
        assumed: tuple[int, int, int, int],
        pads: bool,
        channels: Sequence[int],
        float_type: int,
        scales: Sequence[float],
        offsets: Sequence[float],
        /,
    ) -> None: ...

class Batch:
    def __init__(
        self,
        decoder: Decoder | None,
        sources: list[Any],
        regions: Sequence[Sequence[int]],
        reduce: int,
        max_pixels: int,
        shaping: Shaping,
        /,
    ) -> None: ...
    def groups(self) -> list[tuple[int, list[tuple[int, int]], int]]:
        """For each: how many images, each channel's height and width, and the sample type."""
    def image(self, index: int, /) -> tuple[int, str, int, int]:
        """Its status, its message, its group, and its place in that."""
    def describe(self) -> dict[str, Any]: ...

class Submission:
    def __init__(
        self,
        decoder: Decoder,
        batch: Batch,
        is_interleaved: bool,
        tensors: Sequence[Tensor],
        stream: int,
        /,
    ) -> None: ...
    def wait(self) -> list[tuple[int, int, str, str]]:
        """The index, status, message and warning of each image that has one."""
    def order_before(self, stream: int, /) -> None: ...
    def address(self, group: int, /) -> int: ...

class Encoder:
    def __init__(
        self, device: int, threads: int, device_bytes: int, host_bytes: int, /
    ) -> None: ...
    def counters(self) -> dict[str, int]: ...
    def encode(
        self,
        settings: dict[str, int],
        images: Sequence[tuple[Tensor, int, int, int, int]],
        depth: int,
        is_interleaved: bool,
        stream: int,
        /,
    ) -> list[bytes | tuple[int, str]]: ...
    def transcode(
        self, sources: list[Any], is_file: bool, max_pixels: int, /
    ) -> list[bytes | tuple[int, str]]: ...

class Film:
    def __init__(self, path: object, access: object, /) -> None: ...
    def describe(self) -> tuple[int, tuple[int, int], bool, tuple[int, int, int, int]]:
        """Its length, its frame rate, whether it has fields, and its colour labels."""
    def read(self, numbers: Sequence[int], /) -> list[tuple[NDArray[np.uint8] | None, str]]: ...

class Job:
    def identity(self) -> str: ...
    def fingerprint(self, shares: Sequence[tuple[int, int, int]], /) -> str: ...
    def run(self, shares: Sequence[tuple[int, int, int]], /) -> tuple[bytes, str]: ...
    def start(self) -> int: ...
    def parts(self, frames: int, /) -> list[tuple[list[tuple[int, int, int]], int]]: ...
    def merge(self, records: bytes, /) -> str: ...
    def close(self, was_stopped: bool, processor: str, /) -> tuple[bool, str, str]: ...

class VerifyJob(Job):
    def __init__(self, options: object, backend: str, /) -> None: ...

class TranscodeJob(Job):
    def __init__(self, options: object, backend: str, /) -> None: ...
