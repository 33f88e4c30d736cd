import sys
import warnings

_INVALID_ARGUMENT = 3
_KINDS = {
    4: "damaged",
    5: "unsupported",
    6: "over a limit",
    7: "out of memory",
    8: "device",
    9: "device",
}


class Error(Exception):
    """An image cannot be read or written, or the GPU has failed.

    `kind` is "damaged", "unsupported", "over a limit", "unreadable", "out of memory" or "device".
    """

    def __init__(self, message: str, kind: str = "damaged") -> None:
        super().__init__(message)
        self.kind = kind


class DamageWarning(UserWarning):
    """An image is damaged, or one of a batch has no picture."""


class ColorWarning(UserWarning):
    """A conversion to RGB could not follow all of a file's labels."""


def failure_of(status: int | None, message: str) -> Error:
    return Error(message, _KINDS.get(status or 0, "unreadable"))


def error_of(status: int | None, message: str) -> Exception:
    """What the extension module raises."""
    return ValueError(message) if status == _INVALID_ARGUMENT else failure_of(status, message)


def warn(message: str, category: type[Warning]) -> None:
    """At the caller of the package."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    # With no registry, a second damaged image is not taken for a repeat of the first.
    warnings.warn_explicit(
        message,
        category,
        frame.f_code.co_filename,
        frame.f_lineno,
        frame.f_globals.get("__name__", ""),
    )
