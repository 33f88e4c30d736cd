"""Codecs for numcodecs, and so for Zarr arrays of format 2."""

from typing import Any, ClassVar

import numcodecs
import numcodecs.abc
import numcodecs.compat

from ._chunks import image_of, layout_of
from ._decoder import decode
from ._encoder import encode


class Codec(numcodecs.abc.Codec):  # type: ignore[misc]
    """Stores each chunk as one HTJ2K image: losslessly, unless there is a quality.

    Without its dimensions of length 1, a chunk is HW, HWC or, if `planar`, CHW.
    """

    codec_id = "cudaintra"
    # For all such codecs. It is not stored with an array, which must open on any machine.
    device: ClassVar[Any] = "cpu"

    def __init__(self, quality: int | None = None, planar: bool = False) -> None:
        self.quality, self.planar = quality, planar

    def encode(self, buf: Any) -> bytes:
        chunk = numcodecs.compat.ensure_ndarray(buf)
        if not chunk.dtype.isnative:
            # It would decode with its bytes swapped.
            raise ValueError("a chunk must have this machine's byte order")
        # `decode` gives bytes, which the reader takes to be in the order that the chunk had.
        if chunk.flags.f_contiguous and not chunk.flags.c_contiguous:
            chunk = chunk.T
        return encode(
            image_of(chunk, self.planar),
            quality=self.quality,
            layout=layout_of(self.planar),
            device=self.device,
        )

    def decode(self, buf: Any, out: Any = None) -> Any:
        data = numcodecs.compat.ensure_contiguous_ndarray(buf)
        image = decode(data, layout=layout_of(self.planar), device=self.device)
        return numcodecs.compat.ndarray_copy(image, out)


class _Imagecodecs(Codec):
    """Reads what imagecodecs has written. Its settings for encoding are kept, and not used."""

    def __init__(self, **settings: Any) -> None:
        self.__dict__.update(settings)

    def encode(self, buf: Any) -> bytes:
        raise NotImplementedError(f"cudaintra can only read arrays of {self.codec_id}")

    def decode(self, buf: Any, out: Any = None) -> Any:
        image = decode(
            numcodecs.compat.ensure_contiguous_ndarray(buf),
            layout=layout_of(bool(getattr(self, "planar", None))),
            reduce=getattr(self, "skipres", None) or 0,
            # This matters only to subsampled chunks, which OpenJPEG takes for sYCC.
            assume="sycc",
            device=Codec.device,
        )
        return numcodecs.compat.ndarray_copy(image, out)


def register() -> None:
    """Makes `Codec` known, which installing the package does too."""
    numcodecs.register_codec(Codec)


def register_as_imagecodecs() -> None:
    """Takes over the reading of arrays that name imagecodecs' JPEG 2000, HTJ2K or JPEG XR codec."""
    for name in ("jpeg2k", "htj2k", "jpegxr"):
        numcodecs.register_codec(type(name, (_Imagecodecs,), {"codec_id": f"imagecodecs_{name}"}))
