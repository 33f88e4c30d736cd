"""JPEG 2000, HTJ2K and JPEG XR as arrays and tensors, on NVIDIA GPUs or the CPU."""

from importlib import import_module
from types import ModuleType

from . import _core
from ._arrays import DeviceArray
from ._batch import Batch
from ._decoder import Decoder, decode
from ._encoder import Encoder, encode, transcode
from ._errors import ColorWarning, DamageWarning, Error
from ._frames import Frames, frames
from ._image import Image, Info, info, open

__version__ = _core.version
__all__ = [
    "Batch",
    "ColorWarning",
    "DamageWarning",
    "Decoder",
    "DeviceArray",
    "Encoder",
    "Error",
    "Frames",
    "Image",
    "Info",
    "decode",
    "encode",
    "frames",
    "info",
    "open",
    "transcode",
]


def __getattr__(name: str) -> ModuleType:
    # Each needs a package that the user may not have.
    if name in ("numcodecs", "pydicom", "tifffile", "zarr"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
