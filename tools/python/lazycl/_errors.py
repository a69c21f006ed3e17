"""The errors of the C++ library, under the same names, and their messages in Python's words."""

import re
import sys
import warnings

# NumPy's names for the element types.
DTYPE_NAMES = dict(
    char="int8", uchar="uint8", short="int16", ushort="uint16", int="int32", uint="uint32", long="int64",
    ulong="uint64", half="float16", float="float32", double="float64",
)  # fmt: skip


class Error(Exception):
    """The base of everything the library raises."""


class InputError(Error):
    """The request is wrong, so trying it again can't help."""


class CompileError(InputError):
    """Code was refused. The message holds the place."""


class ArgumentError(InputError, ValueError):
    """An argument, an index or a launch size doesn't fit."""


class FileError(InputError):
    """A file can't be read, or its contents are broken."""


class Unsupported(InputError):
    """This device can't run the call exactly, or at this size. Another device may."""


class BackendUnavailable(InputError):
    """The backend doesn't exist or has no usable device."""


class EvaluationError(Error):
    """An evaluation failed. What had not finished can be tried again."""


class KernelFault(EvaluationError):
    """A kernel went out of bounds, or broke a rule that only `reference` checks (races, barriers)."""


class OutOfMemory(EvaluationError):
    """The device's memory, or the limit set on it, is used up."""


class DeviceLost(EvaluationError):
    """The device is gone, with every value that only it held."""


class Cancelled(EvaluationError):
    """The evaluation was cancelled through its handle."""


class StrayLoadWarning(RuntimeWarning):
    """A kernel loaded from out of bounds, and read zero."""


def warn_of_stray_load(message: str) -> None:
    """Blames the nearest caller outside this package."""
    level, frame = 2, sys._getframe(1)
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("lazycl."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, StrayLoadWarning, stacklevel=level)


_PHRASES = {
    **{rf"\.as<{name}>\(\)": f".view(np.{dtype})" for name, dtype in DTYPE_NAMES.items()},
    r"'(global|local)'(?: size\b|(?= has | is ))": r"\1_size",
    r"as in out\(count\)": "as in lazycl.out(count)",
    r"an empty Blob handle": "a blob that consume() has emptied",
    r"this Blob is an empty handle: .*": "this blob was given to consume(), which emptied it",
    r"A job file needs --allow-download": "A call needs allow_network=True, and load_job allow_download=True",
}


def in_python_words(kind: type[Error], message: str) -> str:
    """The library's message, with Python's spelling for what it names of C++ and the command line."""
    if issubclass(kind, CompileError):  # it quotes the user's source
        return message
    for pattern, replacement in _PHRASES.items():
        message = re.sub(pattern, replacement, message)
    return message


def require(what: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise ArgumentError(f"{what} must be a {kind.__name__}, not {type(value).__name__}")
