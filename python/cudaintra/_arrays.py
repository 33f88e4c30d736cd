"""Exchanges tensors with other libraries."""

import math
from typing import Any

import numpy as np

from . import _core

# In the order of cudaintra_sample_type.
SAMPLE_TYPES: list[np.dtype[Any]] = [
    np.dtype(code) for code in ("u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4")
]
# DLPack's numbers. The stream's is also its handle in CUDA.
_HOST_DEVICES, _CUDA = (1, 3), 2
_LEGACY_STREAM, _NO_ORDER = 1, -1


def stream_handle(stream: Any) -> int:
    """Of a number, or a stream of PyTorch or CuPy. None is the legacy default stream."""
    name = "cuda_stream" if hasattr(stream, "cuda_stream") else "ptr"
    return int(getattr(stream, name, stream) or 0)


def borrow(array: Any, stream: int, *, to_write: bool) -> _core.Tensor:
    """The work that its owner has queued on it comes before later work on `stream`."""
    if isinstance(array, np.ndarray):
        if to_write and not array.flags.writeable:
            raise ValueError("out is read-only")
        if not to_write:
            array = np.require(array, array.dtype.newbyteorder("="), ["C", "A"])
        if array.dtype not in SAMPLE_TYPES:
            raise ValueError(f"samples cannot be {array.dtype}")
        tensor = _core.Tensor(array)
    elif not hasattr(array, "__dlpack__"):
        raise TypeError(f"a {type(array).__name__} is neither a NumPy array nor a DLPack tensor")
    elif array.__dlpack_device__()[0] in _HOST_DEVICES:
        return borrow(np.from_dlpack(array), stream, to_write=to_write)
    else:
        tensor = _core.Tensor(array.__dlpack__(stream=stream or _LEGACY_STREAM))
    if not tensor.is_dense:
        raise ValueError("the tensor is not contiguous")
    return tensor


class DeviceArray:
    """Pixels on a GPU, for `torch.from_dlpack`, `cupy.from_dlpack` and the like.

    The memory lives as long as this, or any tensor that was made from it.
    """

    def __init__(
        self,
        submission: _core.Submission,
        address: int,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        device: int,
    ) -> None:
        self._submission, self._address = submission, address
        self.shape, self.dtype, self.device = shape, dtype, device

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device})"

    def __len__(self) -> int:
        return self.shape[0]

    def part(self, first: int, shape: tuple[int, ...]) -> "DeviceArray":
        """A view of the samples from `first` on."""
        if not 0 <= first <= math.prod(self.shape) - math.prod(shape):
            raise IndexError("the part lies outside the array")
        address = self._address + first * self.dtype.itemsize
        return DeviceArray(self._submission, address, shape, self.dtype, self.device)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        raise TypeError("the pixels are on a GPU; decode with host=True for a NumPy array")

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, self.device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Makes the consumer's stream wait for the pixels."""
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("the pixels can only be shared where they are; copy the tensor")
        if stream != _NO_ORDER:
            self._submission.order_before(stream or _LEGACY_STREAM)
        is_versioned = max_version is not None and max_version[0] >= 1
        export = _core.export_versioned if is_versioned else _core.export_unversioned
        return export(
            self._submission, self._address, self.shape, SAMPLE_TYPES.index(self.dtype), self.device
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # It could name only one stream to wait on, and the decoder has several.
        self._submission.wait()
        return {
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self._address, False),
            "stream": None,
            "version": 3,
        }
