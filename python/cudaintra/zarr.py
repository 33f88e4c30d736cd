"""A serializer for Zarr arrays of format 3."""

import asyncio
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import zarr.abc.codec
import zarr.registry

from ._chunks import image_of, layout_of
from ._decoder import decoder_for
from ._encoder import encode
from ._errors import Error

_NAME = "cudaintra"


@dataclass(frozen=True)
class Codec(zarr.abc.codec.ArrayBytesCodec):  # type: ignore[misc]
    """Stores each chunk as one HTJ2K image, as `cudaintra.numcodecs.Codec` does."""

    quality: int | None = None
    planar: bool = False
    is_fixed_size: ClassVar[bool] = False
    # For all such codecs. It is not stored with an array, which must open on any machine.
    device: ClassVar[Any] = "cpu"

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Codec":
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"name": _NAME, "configuration": asdict(self)}

    def validate(self, *, shape: tuple[int, ...], dtype: Any, chunk_grid: Any) -> None:
        native = dtype.to_native_dtype()
        if native.kind not in "iu" or native.itemsize > 2:
            raise ValueError(f"cudaintra stores integers of 8 or 16 bits, not {native}")

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: Any) -> int:
        raise NotImplementedError("the size depends on the samples")

    async def _encode_single(self, chunk: Any, spec: Any) -> Any:
        samples = chunk.as_numpy_array()
        data = await asyncio.to_thread(
            encode,
            image_of(samples.astype(samples.dtype.newbyteorder("="), copy=False), self.planar),
            quality=self.quality,
            layout=layout_of(self.planar),
            device=self.device,
        )
        return spec.prototype.buffer.from_bytes(data)

    async def decode(self, chunks_and_specs: Iterable[tuple[Any, Any]]) -> list[Any]:
        return await asyncio.to_thread(self._decode_batch, list(chunks_and_specs))

    def _decode_batch(self, chunks_and_specs: list[tuple[Any, Any]]) -> list[Any]:
        # A chunk that was never written is None.
        stored = [chunk.as_numpy_array() for chunk, _ in chunks_and_specs if chunk is not None]
        images = iter(
            decoder_for(self.device).decode(stored, host=True, layout=layout_of(self.planar))
        )
        return [
            None if chunk is None else _chunk_of(next(images), spec)
            for chunk, spec in chunks_and_specs
        ]


def _chunk_of(image: Any, spec: Any) -> Any:
    dtype = spec.dtype.to_native_dtype()
    if image.size != math.prod(spec.shape) or not np.can_cast(image.dtype, dtype, "equiv"):
        raise Error(
            f"a chunk holds {image.shape} of {image.dtype}, and not {spec.shape} of {dtype}"
        )
    return spec.prototype.nd_buffer.from_numpy_array(image.reshape(spec.shape))


zarr.registry.register_codec(_NAME, Codec)
