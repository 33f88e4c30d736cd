"""Turns what a caller names into bytes that the library can read."""

import mmap
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import NDArray

from ._errors import Error

FilePath: TypeAlias = str | os.PathLike[str]
Buffer: TypeAlias = bytes | bytearray | memoryview | mmap.mmap | NDArray[Any]

# A smaller file is read sooner than it is mapped.
_LEAST_MAPPED = 4 << 20


@dataclass(frozen=True)
class Named:
    """A source with what its container knows of it. With no bytes, `damage` is its error."""

    name: str
    buffer: Buffer | None
    damage: str = ""
    kind: str = "unreadable"


Source: TypeAlias = Buffer | FilePath | Named


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def read(path: FilePath, *, partly: bool) -> Buffer:
    with Path(path).open("rb") as file:
        if partly and os.fstat(file.fileno()).st_size >= _LEAST_MAPPED:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return file.read()


def opened(source: Source, *, partly: bool) -> Source:
    """For a lone source, whose path raises OSError as `open` does."""
    if isinstance(source, str | os.PathLike):
        return Named(os.fspath(source), read(source, partly=partly))
    return source


class Sources:
    """The buffers of a batch. A file that cannot be read has an empty one."""

    def __init__(self, sources: Iterable[Source], *, partly: bool) -> None:
        if isinstance(sources, str | bytes | bytearray | memoryview | mmap.mmap | os.PathLike):
            raise TypeError("a batch is a list of images; put one image in brackets")
        self.buffers: list[Any] = list(sources)
        self.named: dict[int, Named] = {}
        files: dict[str, Named] = {}
        for index, source in enumerate(self.buffers):
            if type(source) is bytes:
                continue
            if is_path(source):
                path = os.fspath(source)
                source = files[path] = files.get(path) or _load(path, partly)
            if isinstance(source, Named):
                self.named[index] = source
                self.buffers[index] = b"" if source.buffer is None else source.buffer

    def about(self, index: int, message: str) -> str:
        if index in self.named:
            return f"{self.named[index].name}: {message}"
        return message if len(self.buffers) == 1 else f"image {index}: {message}"

    def explain(self, index: int, error: Error) -> Error:
        """Puts the reason that there were no bytes in place of the library's."""
        named = self.named.get(index)
        if named and named.buffer is None:
            return Error(self.about(index, named.damage), named.kind)
        return Error(self.about(index, str(error)), error.kind)


def _load(path: str, partly: bool) -> Named:
    try:
        return Named(path, read(path, partly=partly))
    except OSError as error:
        return Named(path, None, error.strerror or str(error))
