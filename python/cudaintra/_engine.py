"""What decoders and encoders share: a device, and a handle for each process."""

import os
import re
from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

from . import _core
from ._errors import Error
from ._options import bounded

# "auto", "cpu", a GPU's number, "cuda:1", or a torch.device.
Device: TypeAlias = Any
Handle = TypeVar("Handle", bound=_core.Decoder | _core.Encoder)
_CPU = -1


def _number_of(device: Device) -> int | None:
    """None for "auto"."""
    name = str(device).lower()
    if name in ("auto", "cpu"):
        return None if name == "auto" else _CPU
    if found := re.fullmatch(r"cuda|(?:cuda:)?(\d{1,4})", name):
        return int(found[1] or 0)
    raise ValueError(f"device takes 'auto', 'cpu' or a GPU's number, not {device!r}")


class Engine(Generic[Handle]):
    """It starts nothing until it is used, so it can be made before a fork, and pickled."""

    _create: Callable[[int, int, int, int], Handle]

    def __init__(
        self,
        device: Device = "auto",
        *,
        threads: int = 0,
        max_device_bytes: int = 0,
        max_host_bytes: int = 0,
    ) -> None:
        self._wanted = _number_of(device)
        self._limits = (
            bounded("threads", threads, 0, 2**16),
            bounded("max_device_bytes", max_device_bytes, 0, 2**63),
            bounded("max_host_bytes", max_host_bytes, 0, 2**63),
        )
        self._started: tuple[int, int, Handle] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_started": None}

    @property
    def device(self) -> int | None:
        """The GPU's number, or None for the CPU."""
        number = self._start()[0]
        return None if number == _CPU else number

    @property
    def counters(self) -> dict[str, int]:
        return self._start()[1].counters()

    def _start(self) -> tuple[int, Handle]:
        if self._started is None or self._started[0] != os.getpid():
            self._started = (os.getpid(), *self._open())
        return self._started[1:]

    def _open(self) -> tuple[int, Handle]:
        number = self._wanted or 0
        try:
            return number, self._create(number, *self._limits)
        except Error:
            if self._wanted is not None:
                raise
        return _CPU, self._create(_CPU, *self._limits)
