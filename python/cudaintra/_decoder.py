from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Unpack

import numpy as np

from . import _core
from ._arrays import stream_handle
from ._batch import Batch, Group
from ._engine import Device, Engine
from ._options import Options, Region, checked_regions, request_of
from ._sources import Source, Sources, opened

# So many keep a GPU busy while the caller takes one.
_IN_FLIGHT = 3
_PLAIN, _SMALL_BYTES = request_of({}), 1 << 16


class Decoder(Engine[_core.Decoder]):
    """Decodes batches on a GPU or the CPU. Keep one for the life of the program."""

    _create = _core.Decoder

    def decode(
        self,
        sources: Iterable[Source],
        *,
        region: Region | None = None,
        regions: Sequence[Region] | None = None,
        out: Any = None,
        host: bool = False,
        stream: Any = None,
        wait: bool = True,
        **options: Unpack[Options],
    ) -> Batch:
        """Decodes files or buffers. A bad one costs only its own image, and gets a warning.

        `region` is for all of them, and `regions` has one for each. `out` is an array or a tensor
        to fill, and `host` asks a GPU for NumPy arrays. With `wait=False` it returns while the work
        goes on; `out` is then ready for `stream`.
        """
        is_partial = region is not None or regions is not None or bool(options.get("reduce"))
        found = Sources(sources, partly=is_partial)
        if region is not None and regions is not None:
            raise ValueError("give region or regions, not both")
        if region is not None:
            regions = [region] * len(found.buffers)
        batch = self._start_batch(found, regions, out, host, stream, options, is_lone=False)
        try:
            if wait:
                batch.wait()
        except BaseException:
            # The traceback would keep the work going.
            batch._abandon()
            raise
        return batch

    def batches(
        self,
        lists: Iterable[Iterable[Source]],
        *,
        region: Region | None = None,
        host: bool = False,
        **options: Unpack[Options],
    ) -> Iterator[Batch]:
        """Gives a finished batch for each list of sources, and works on the next ones meanwhile."""
        started: deque[Batch] = deque()
        for sources in lists:
            started.append(self.decode(sources, region=region, host=host, wait=False, **options))
            if len(started) == _IN_FLIGHT:
                started[0].wait()
                yield started.popleft()
        while started:
            started[0].wait()
            yield started.popleft()

    def _decode_one(
        self, source: Source, region: Region | None, out: Any, host: bool, options: Options
    ) -> Any:
        is_partial = region is not None or bool(options.get("reduce"))
        found = Sources([opened(source, partly=is_partial)], partly=is_partial)
        regions = None if region is None else [region]
        batch = self._start_batch(found, regions, out, host, None, options, is_lone=True)
        batch._finish(warns_of_errors=False)
        return batch[0]

    def _decode_plainly(self, data: bytes) -> Any:
        """With no options and no Batch, which costs as much as a small image. None if it is bad."""
        handle = self._start()[1]
        read = _core.Batch(handle, [data], (), 0, _PLAIN.max_pixels, _PLAIN.shaping)
        for fields in read.groups():
            group = Group(*fields)
            image = np.empty(group.image_shape("hwc"), group.dtype)
            if not _core.Submission(handle, read, True, (_core.Tensor(image),), 0).wait():
                return image
        return None

    def _start_batch(
        self,
        sources: Sources,
        regions: Sequence[Region] | None,
        out: Any,
        host: bool,
        stream: Any,
        options: Options,
        *,
        is_lone: bool,
    ) -> Batch:
        layout, reduce, max_pixels, shaping = request_of(options)
        if regions is not None and len(regions) != len(sources.buffers):
            raise ValueError(f"there are {len(regions)} regions for {len(sources.buffers)} images")
        rects = (
            ()
            if regions is None
            else checked_regions(
                [tuple(map(int, each)) for each in regions], bool(options.get("pad"))
            )
        )
        device, handle = self._start()
        batch = Batch(
            _core.Batch(handle, sources.buffers, rects, reduce, max_pixels, shaping),
            sources,
            layout,
        )
        batch._submit(
            handle, None if host or device < 0 else device, out, stream_handle(stream), is_lone
        )
        return batch


@cache
def _shared(device: str) -> Decoder:
    return Decoder(device)


def decoder_for(device: Device) -> Decoder:
    """The process's own for a device, unless that is a decoder already."""
    return device if isinstance(device, Decoder) else _shared(str(device))


def decode(
    source: Source,
    *,
    region: Region | None = None,
    out: Any = None,
    device: Device = "cpu",
    **options: Unpack[Options],
) -> Any:
    """Decodes a file or a buffer into a NumPy array, or into `out`.

    `region` is (x, y, width, height), in pixels of the full size. Raises Error if there is no
    picture, and warns of damage.
    """
    decoder = decoder_for(device)
    is_plain = region is None and out is None and not options
    if is_plain and type(source) is bytes and len(source) < _SMALL_BYTES:
        image = decoder._decode_plainly(source)
        if image is not None:
            return image
    return decoder._decode_one(source, region, out, True, options)
