import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Unpack

from . import _core
from ._batch import Batch
from ._decoder import decoder_for
from ._engine import Device
from ._options import Options, Region, bounded
from ._sources import FilePath, Named


@dataclass(frozen=True)
class _Access:
    cpl: str
    with_: str
    keys: FilePath
    kdm: FilePath
    private_key: FilePath


class Frames:
    """The pictures of a track, a folder or a package. A data loader's workers can share one."""

    def __init__(
        self,
        path: FilePath,
        access: _Access,
        device: Device,
        region: Region | None,
        options: Options,
    ) -> None:
        self._path, self._access, self._device, self._region = path, access, device, region
        self._opened: tuple[int, _core.Film] | None = None
        self._length, rate, self.has_fields, labels = self._film().describe()
        self.frame_rate = Fraction(*rate) if all(rate) else None
        self._options: Options = options | {"assume": options.get("assume") or labels}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_opened": None}

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, key: int | slice | Iterable[int]) -> Any:
        """One picture for a number, and a Batch for a slice or a list."""
        decoder = decoder_for(self._device)
        if isinstance(key, slice | Iterable):
            numbers = range(len(self))[key] if isinstance(key, slice) else key
            return decoder.decode(self._read(numbers), region=self._region, **self._options)
        return decoder._decode_one(self._read([key])[0], self._region, None, False, self._options)

    def __iter__(self) -> Iterator[Any]:
        return (picture for batch in self.batches(4) for picture in batch)

    def batches(self, size: int) -> Iterator[Batch]:
        """All the pictures in order, with the next batches on their way."""
        numbers = range(len(self))
        lists = (
            self._read(numbers[first : first + size])
            for first in numbers[:: bounded("size", size, 1, 2**31)]
        )
        return decoder_for(self._device).batches(lists, region=self._region, **self._options)

    def _film(self) -> _core.Film:
        if self._opened is None or self._opened[0] != os.getpid():
            self._opened = (os.getpid(), _core.Film(self._path, self._access))
        return self._opened[1]

    def _read(self, wanted: Iterable[int]) -> list[Named]:
        numbers = [range(len(self))[operator.index(number)] for number in wanted]
        pictures = zip(numbers, self._film().read(numbers), strict=True)
        return [
            Named(f"{os.fspath(self._path)}: frame {number}", *coded) for number, coded in pictures
        ]


def frames(
    path: FilePath,
    *,
    device: Device = "cpu",
    region: Region | None = None,
    cpl: str = "",
    with_: Sequence[FilePath] | FilePath = (),
    keys: FilePath = "",
    kdm: FilePath = "",
    private_key: FilePath = "",
    **options: Unpack[Options],
) -> Frames:
    """Opens an MXF track, a file or a folder of frames, or a DCP or IMF package.

    `cpl`, `with_` and the keys are the command's options. On a GPU the pictures stay there.
    """
    if bool(kdm) != bool(private_key):
        raise ValueError("kdm and private_key are needed together")
    folders = [with_] if isinstance(with_, str | os.PathLike) else with_
    access = _Access(cpl, ":".join(os.fspath(one) for one in folders), keys, kdm, private_key)
    return Frames(path, access, device, region, options)
