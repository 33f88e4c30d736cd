import math
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import SAMPLE_TYPES, DeviceArray, borrow
from ._errors import ColorWarning, DamageWarning, Error, failure_of, warn
from ._options import Layout
from ._sources import Sources


class Group(NamedTuple):
    """Images whose channels have the same heights and widths, and one sample type."""

    images: int
    sizes: list[tuple[int, int]]
    sample_type: int

    @property
    def dtype(self) -> np.dtype[Any]:
        return SAMPLE_TYPES[self.sample_type]

    def image_shape(self, layout: Layout) -> tuple[int, ...]:
        channels, size = len(self.sizes), self.sizes[0]
        if layout == "planes":
            return (sum(map(math.prod, self.sizes)),)
        if self.sizes.count(size) != channels:
            raise ValueError("the channels differ in size, so the layout must be 'planes'")
        if layout == "chw":
            return (channels, *size)
        return size if channels == 1 else (*size, channels)


class Batch:
    """Decoded images, in the order of their sources: NumPy arrays, or DeviceArrays on a GPU."""

    def __init__(self, read: _core.Batch, sources: Sources, layout: Layout) -> None:
        self._read, self._sources, self._layout = read, sources, layout
        self._groups = [Group(*fields) for fields in read.groups()]
        self._arrays: list[Any] = []
        self._submission: _core.Submission | None = None
        self._is_on_device = False
        self._errors: dict[int, Error] | None = None
        self._damage: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self._sources.buffers)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Any:
        """Raises the image's Error if it has no picture."""
        index = range(len(self))[operator.index(index)]
        if index in self.errors:
            raise self.errors[index]
        _, _, number, place = self._read.image(index)
        group, array = self._groups[number], self._arrays[number]
        if self._layout != "planes" and not isinstance(array, DeviceArray):
            return array[place]
        shape = group.image_shape(self._layout)
        first, parts = place * math.prod(shape), []
        for size in group.sizes if self._layout == "planes" else [shape]:
            parts.append(_part_of(array, first, size))
            first += math.prod(size)
        return parts if self._layout == "planes" else parts[0]

    def stack(self) -> Any:
        """All the images as one array, with no copy. One that has no picture is zeros."""
        if not self._is_on_device:
            self.wait()
        if not self._groups and self.errors:
            raise self.errors[0]
        if len(self._groups) != 1 or self._layout == "planes":
            raise ValueError(f"only images of one shape and type can be stacked; {self._kinds()}")
        return self._arrays[0]

    @property
    def errors(self) -> dict[int, Error]:
        """By index, why an image has no picture."""
        return self._finish()

    @property
    def damage(self) -> dict[int, str]:
        """By index, what is wrong with an image that still has one."""
        self._finish()
        return self._damage

    def wait(self) -> None:
        """Waits for the pixels, and warns of each image that is bad."""
        self._finish()

    def _kinds(self) -> str:
        shapes = [f"{group.image_shape(self._layout)} {group.dtype}" for group in self._groups[:3]]
        return f"the batch has {', '.join(shapes) or 'none'}, in the layout {self._layout!r}"

    def _submit(
        self, decoder: _core.Decoder, device: int | None, out: Any, stream: int, is_lone: bool
    ) -> None:
        """With a device and no `out`, the pixels go to the decoder's own memory there."""
        shapes = [(group.images, *group.image_shape(self._layout)) for group in self._groups]
        tensors = []
        if out is not None and self._groups:
            tensors = [self._take(out, shapes[0][1:] if is_lone else shapes[0], stream)]
            self._arrays = [[out] if is_lone else out]
        elif device is None:
            self._arrays = [
                np.empty(shape, group.dtype)
                for shape, group in zip(shapes, self._groups, strict=True)
            ]
            tensors = [_core.Tensor(array) for array in self._arrays]
        submission = self._submission = _core.Submission(
            decoder, self._read, self._layout == "hwc", tensors, stream
        )
        self._is_on_device = tensors[0].device >= 0 if tensors else device is not None
        if tensors and self._is_on_device:
            submission.order_before(stream)
        elif not tensors and device is not None:
            self._arrays = [
                DeviceArray(
                    submission, submission.address(number), shapes[number], group.dtype, device
                )
                for number, group in enumerate(self._groups)
            ]

    def _take(self, out: Any, shape: tuple[int, ...], stream: int) -> _core.Tensor:
        if len(self._groups) > 1 or self._layout == "planes":
            raise ValueError(f"out needs images of one shape and type; {self._kinds()}")
        tensor, group = borrow(out, stream, to_write=True), self._groups[0]
        if tuple(tensor.shape) != shape or tensor.sample_type != group.sample_type:
            raise ValueError(f"out must be {group.dtype} with the shape {shape}")
        return tensor

    def _abandon(self) -> None:
        self._submission, self._arrays = None, []

    def _finish(self, warns_of_errors: bool = True) -> dict[int, Error]:
        if self._errors is not None:
            return self._errors
        assert self._submission is not None
        sources, errors = self._sources, {}
        doubts: dict[str, int] = {}
        damage = {index: named.damage for index, named in sources.named.items() if named.damage}
        for index, status, message, doubt in self._submission.wait():
            if status != 0:
                errors[index] = sources.explain(index, failure_of(status, message))
            elif message:
                damage.setdefault(index, message)
            if doubt:
                doubts.setdefault(doubt, index)
        self._errors = errors
        self._damage = {index: cause for index, cause in damage.items() if index not in errors}
        for error in errors.values() if warns_of_errors else ():
            warn(str(error), DamageWarning)
        for index, cause in self._damage.items():
            warn(sources.about(index, cause), DamageWarning)
        for doubt, index in doubts.items():
            warn(sources.about(index, doubt), ColorWarning)
        return errors


def _part_of(array: Any, first: int, shape: tuple[int, ...]) -> Any:
    if isinstance(array, DeviceArray):
        return array.part(first, shape)
    return array.reshape(-1)[first : first + math.prod(shape)].reshape(shape)
