"""The part of cudaintra.h that the PyTorch sample needs, through ctypes."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any, ClassVar, Self

OK, PENDING = 0, 1
BACKEND_CUDA, BACKEND_CPU = 0, 1
# By cudaintra_sample_type, under the names that NumPy and PyTorch share.
SAMPLE_TYPES = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32")


class Sized(ctypes.Structure):
    """Fields may be left off the end of these structs, and then have their defaults."""

    _fields_: ClassVar[Any] = (("struct_size", c_size_t),)

    def __init__(self, **fields: Any) -> None:
        super().__init__(struct_size=ctypes.sizeof(self), **fields)


class DecoderOptions(Sized):
    _fields_ = (("backend", c_int), ("device", c_int))


class Input(Sized):
    _fields_ = (("data", c_char_p), ("size", c_size_t))


class RawGroup(Sized):
    _fields_ = (
        ("image_count", c_size_t),
        ("indices", POINTER(c_size_t)),
        ("image_bytes", c_size_t),
        ("width", c_uint32),
        ("height", c_uint32),
        ("channel_count", c_uint32),
        ("sample_type", c_int),
    )


class Output(Sized):
    _fields_ = (("layout", c_int), ("memory", c_int), ("data", c_void_p), ("size", c_size_t))


library = ctypes.CDLL("libcudaintra.so.0")
library.cudaintra_last_error.restype = c_char_p
library.cudaintra_batch_group_count.restype = c_size_t


def check(status: int) -> None:
    if status != OK:
        raise RuntimeError(library.cudaintra_last_error().decode(errors="replace"))


class Handle:
    """Destroys its handle at the end of a `with` block."""

    kind: str

    def __init__(self) -> None:
        self.handle = c_void_p()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        getattr(library, f"cudaintra_{self.kind}_destroy")(self.handle)


class Decoder(Handle):
    kind = "decoder"

    def __init__(self, backend: int = BACKEND_CUDA, device: int = 0) -> None:
        super().__init__()
        options = DecoderOptions(backend=backend, device=device)
        check(library.cudaintra_decoder_create(byref(options), byref(self.handle)))

    def counter(self, name: str) -> int:
        value = c_uint64()
        check(library.cudaintra_decoder_counter(self.handle, name.encode(), byref(value)))
        return value.value


@dataclass
class Group:
    indices: list[int]
    # NCHW; flat images where the channels differ in size.
    shape: tuple[int, ...]
    sample_type: str


class Batch(Handle):
    kind = "batch"

    def __init__(self, decoder: Decoder, files: Sequence[bytes]) -> None:
        super().__init__()
        self.files = list(files)  # The library does not copy them.
        inputs = (Input * len(files))(*(Input(data=file, size=len(file)) for file in self.files))
        count = c_size_t(len(files))
        check(library.cudaintra_prepare(decoder.handle, inputs, count, byref(self.handle)))
        self.groups = list(
            map(self._group, range(library.cudaintra_batch_group_count(self.handle)))
        )

    def _group(self, index: int) -> Group:
        raw = RawGroup()
        check(library.cudaintra_batch_group(self.handle, c_size_t(index), byref(raw)))
        sample_type = SAMPLE_TYPES[raw.sample_type]
        samples = raw.image_bytes // (1, 1, 2, 2, 4, 4, 2, 4)[raw.sample_type]
        is_regular = samples == raw.channel_count * raw.height * raw.width
        image = (raw.channel_count, raw.height, raw.width) if is_regular else (samples,)
        return Group(raw.indices[: raw.image_count], (raw.image_count, *image), sample_type)


class Submission(Handle):
    kind = "submission"

    def __init__(
        self, decoder: Decoder, batch: Batch, memory: Sequence[tuple[int, int]], stream: int = 0
    ) -> None:
        """`memory` is an address and a size for each group."""
        super().__init__()
        self.batch = batch
        outputs = (Output * len(memory))(*(Output(data=data, size=size) for data, size in memory))
        arguments = (outputs, c_size_t(len(memory)), c_void_p(stream), byref(self.handle))
        check(library.cudaintra_submit(decoder.handle, batch.handle, *arguments))

    def is_pending(self) -> bool:
        return bool(library.cudaintra_submission_poll(self.handle) == PENDING)

    def wait(self) -> None:
        check(library.cudaintra_submission_wait(self.handle))

    def stream_wait(self, stream: int) -> None:
        check(library.cudaintra_submission_stream_wait(self.handle, c_void_p(stream)))
