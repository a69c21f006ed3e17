"""Runs OpenCL C kernels lazily, with the same bits on every backend."""

from . import _forest  # noqa: F401 (it makes blobs picklable)
from ._blob import Blob
from ._calls import Consumed, Launch, Space, consume, local, out, strict_source
from ._core import Evaluation, languages, strict_version
from ._core import version as _version
from ._devices import ChromeTrace, Device, DeviceEntry, Stats, TraceEvent, devices
from ._errors import (
    ArgumentError,
    BackendUnavailable,
    Cancelled,
    CompileError,
    DeviceLost,
    Error,
    EvaluationError,
    FileError,
    InputError,
    KernelFault,
    OutOfMemory,
    StrayLoadWarning,
    Unsupported,
)
from ._images import Image, image, sampler
from ._jobs import (
    Difference,
    Job,
    ResultStore,
    StoreReport,
    Verification,
    VerifiedOutput,
    load_code,
    load_job,
    merkle_ids,
    save_job,
    to_dot,
    verify,
)
from ._runtime import Runtime, default_runtime

__version__ = _version()

__all__ = [
    "ArgumentError", "BackendUnavailable", "Blob", "Cancelled", "ChromeTrace", "CompileError", "Consumed",
    "Device", "DeviceEntry", "DeviceLost", "Difference", "Error", "Evaluation", "EvaluationError",
    "FileError", "InputError", "Job", "KernelFault", "Launch", "OutOfMemory", "ResultStore", "Runtime",
    "Space", "Stats", "StoreReport", "StrayLoadWarning",
    "TraceEvent", "Unsupported", "Verification", "VerifiedOutput", "consume",
    "default_runtime", "devices", "languages", "load_code", "load_job", "local", "merkle_ids", "out",
    "save_job", "strict_source", "strict_version", "to_dot", "verify",
    "Image", "image", "sampler",
]  # fmt: skip
