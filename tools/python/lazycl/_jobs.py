"""Forests as data: job files, ids, the store, and comparing backends."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from . import _core
from ._blob import Blob
from ._errors import ArgumentError, require
from ._nested import Blobs, handles, named_handles
from ._runtime import Runtime


class Job(dict[str, Blob]):
    """A job file's outputs, by name. Reports and pictures also use the file's other names."""

    _names = _core.Names()

    def __reduce__(self) -> tuple[type[Job], tuple[dict[str, Blob]]]:
        return Job, (dict(self),)  # those names mean nothing in another process


def _names_in(outputs: Blobs) -> _core.Names:
    return outputs._names if isinstance(outputs, Job) else Job._names


def _handle_of(runtime: Runtime) -> _core.Runtime:
    require("the first argument", runtime, Runtime)
    return runtime._handle


def load_job(runtime: Runtime, path: str | os.PathLike[str], *, allow_download: bool = False) -> Job:
    """Reads a job file and the files that it names, and makes its calls. Nothing is run."""
    outputs, names = _core.load_job(_handle_of(runtime), os.fspath(path), bool(allow_download))
    job = Job((name, Blob(handle)) for name, handle in outputs)
    job._names = names
    return job


def save_job(path: str | os.PathLike[str], outputs: Blobs) -> None:
    """Writes a job file, with its inputs and kernels in the folder `PATH.files`. The outputs stay pending."""
    _core.save_job(os.fspath(path), named_handles(outputs), _names_in(outputs))


def load_code(path: str | os.PathLike[str]) -> str:
    """A file of OpenCL C, as code for `Runtime.call`. Pass its path as `file` too."""
    return _core.load_code(os.fspath(path))


def to_dot(runtime: Runtime, outputs: Blobs) -> str:
    """The forest in Graphviz DOT, with sizes and the groups that `runtime` would fuse."""
    return _core.to_dot(_handle_of(runtime), named_handles(outputs), _names_in(outputs))


def merkle_ids(blobs: Blobs) -> list[str]:
    """Each blob's id: a hash of its recipe, or of its contents once it is evaluated."""
    return _core.merkle_ids(handles(blobs))


class VerifiedOutput(NamedTuple):
    name: str
    reproducible: bool
    digests: list[str]  # one for each backend


class Difference(NamedTuple):
    """The first call that differs when nothing is fused."""

    blob: str
    code: str
    reproducible: bool
    element: int
    backends: tuple[str, str]
    values: tuple[str, str]


@dataclass(frozen=True)
class Verification:
    """True if the backends agree. `report` says all of it in lines for a person."""

    backends: list[str]
    outputs: list[VerifiedOutput]
    first_difference: Difference | None
    agree: bool
    report: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.agree

    def __str__(self) -> str:
        return self.report


def verify(outputs: Blobs, backends: str | Iterable[str] = ()) -> Verification:
    """Runs a copy of the pending calls on each backend, and compares the outputs with the first backend's.

    With no `backends`: every usable device, `reference` first. The outputs stay pending.
    """
    names = [backends] if isinstance(backends, str) else list(backends)
    for name in names:
        require("a backend's name", name, str)
    named = named_handles(outputs)
    if not named:
        raise ArgumentError("verify: there are no outputs to compare")
    evaluated = [name for name, handle in named if handle.evaluated()]
    # A job file may list one of its inputs among its outputs.
    if evaluated and (len(evaluated) == len(named) or not isinstance(outputs, Job)):
        raise ArgumentError(
            f"verify: '{evaluated[0]}' has no recipe, so there is nothing to run again.\n"
            "A blob loses its recipe when it is evaluated: verify it first."
        )
    ran, digests, first, agree, report = _core.verify(named, _names_in(outputs), names)
    difference = None if first is None else Difference(*first)
    return Verification(ran, [VerifiedOutput(*output) for output in digests], difference, agree, report)


class StoreReport(NamedTuple):
    """`older` counts what was computed although an earlier strict version has an entry for it."""

    found: int
    stored: int
    older: int
    taken_over: int


class ResultStore:
    """A folder of results by Merkle id, which any number of threads and processes may share."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._handle = _core.ResultStore(os.fspath(folder))

    def eval(self, runtime: Runtime, blobs: Blobs, *, trust_strict_version: int = 0) -> StoreReport:
        """Like `Runtime.eval`, but takes what it can from the store, and stores what it computes.

        Entries of `trust_strict_version` and later are taken over; 0 trusts only today's.
        """
        trusted = _core.size_from("trust_strict_version", trust_strict_version)
        return StoreReport(*self._handle.eval(_handle_of(runtime), handles(blobs), trusted))

    def find(self, runtime: Runtime, merkle_id: str) -> Blob | None:
        """None if the entry is missing or broken."""
        require("a Merkle id", merkle_id, str)
        handle = self._handle.find(_handle_of(runtime), merkle_id)
        return None if handle is None else Blob(handle)
