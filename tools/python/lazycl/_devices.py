"""What can be learnt of devices and of a Runtime's work."""

from __future__ import annotations

import os
from typing import Any, Literal, NamedTuple, TypeVar

from . import _core

_Record = TypeVar("_Record", "Device", "Stats")


class _DeviceTuple(NamedTuple):
    backend: str
    name: str
    vendor: str
    driver: str
    kind: Literal["cpu", "gpu", "other"]
    compute_units: int
    memory_bytes: int
    doubles: bool


class _StatsTuple(NamedTuple):
    launches: int
    compiles: int
    uploads: int
    downloads: int
    batches: int
    device_bytes: int
    peak_device_bytes: int


# Programs unpack these two tuples, so their lengths stay, and further fields have names alone.


class Device(_DeviceTuple):
    """The fields of C++'s `DeviceInfo`."""

    strict: bool
    shares_host_memory: bool
    max_group_items: int
    max_group_size: tuple[int, int, int]
    local_bytes: int
    constant_bytes: int
    parameter_bytes: int
    private_bytes: int
    max_allocation: int
    address_bits: int
    little_endian: bool
    subnormals: bool
    exact_division: bool
    atomics64: bool
    normal_floats: bool
    exact_fma: bool
    slow_doubles: bool
    exact_sums: bool
    later_language: bool
    constant_arguments: int
    unfit: str
    images: bool
    null_buffers: bool

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | vars(self)


class Stats(_StatsTuple):
    """The fields of C++'s `Stats`."""

    idle_bytes: int
    plans: int
    spills: int
    pending_nodes: int
    pending_bytes: int
    stray_loads: int

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | vars(self)

    def __repr__(self) -> str:
        return f"Stats({', '.join(f'{name}={value}' for name, value in self._asdict().items())})"


def from_fields(kind: type[_Record], fields: dict[str, Any]) -> _Record:
    record = kind._make(fields.pop(name) for name in kind._fields)
    vars(record).update(fields)
    return record


class DeviceEntry(NamedTuple):
    """If `device` is None, `problem` says why and `mend` what to do."""

    backend: str
    device: Device | None
    problem: str
    mend: str


def devices() -> list[DeviceEntry]:
    """Every device, and every backend that has none to offer."""
    return [
        DeviceEntry(name, None if info is None else from_fields(Device, info), problem, mend)
        for name, info, problem, mend in _core.devices()
    ]


class TraceEvent(NamedTuple):
    """`begin` and `end` are seconds, on the clock of `time.monotonic`."""

    category: Literal["plan", "compile", "transfer", "kernel"]
    name: str
    track: str
    begin: float
    end: float


class ChromeTrace:
    """Collects the events of each Runtime that gets it as `trace`."""

    def __init__(self) -> None:
        self._handle = _core.Trace()

    @property
    def events(self) -> list[TraceEvent]:
        return [TraceEvent(*event) for event in self._handle.events()]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the events so far, for chrome://tracing and Perfetto."""
        self._handle.save(os.fspath(path))
