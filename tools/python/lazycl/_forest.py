"""Forests as plain data, for pickles and Dask. They are flat lists, so nothing recurses over a chain.

Users' pickles name these classes, their fields and `restore`, so those stay.
"""

from __future__ import annotations

import copyreg
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from . import _core
from ._blob import Blob
from ._errors import Unsupported
from ._nested import Blobs, handles
from ._runtime import default_runtime


@dataclass
class Leaf:
    data: NDArray[Any]
    type: str
    reproducible: bool
    doubt: str = ""  # older pickles have none

    @classmethod
    def of(cls, blob: Blob) -> Leaf:
        return cls(blob.numpy(), blob.type, blob.reproducible, blob.why_not_reproducible or "")

    def __call__(self) -> list[Blob]:
        blob = default_runtime().wrap(self.data.view("V1") if self.type == "bytes" else self.data)
        return [blob if self.reproducible else Blob(blob._handle.not_reproducible(self.doubt))]


@dataclass
class Reinterpret:
    type: str

    def __call__(self, blob: Blob) -> list[Blob]:
        return [Blob(blob._handle.as_type(self.type))]


def _filled(value: _core.Constant | None, inputs: Iterator[_core.Blob]) -> _core.Constant | _core.Blob:
    if isinstance(value, dict) and "pixels" in value:
        return value | {"pixels": next(inputs)}
    return next(inputs) if value is None else value


@dataclass
class Call:
    """None, as the code, an argument or an image's pixels, stands for the next input."""

    code: bytes | None
    launch: _core.Launch
    arguments: list[tuple[str, _core.Constant | None]]
    outputs: list[int] = field(default_factory=list)
    strict_version: int = field(default_factory=_core.strict_version)

    def __call__(self, *blobs: Blob) -> list[Blob]:
        if self.strict_version > _core.strict_version():
            raise Unsupported(
                f"this recipe was made under strict version {self.strict_version}, "
                f"which is newer than this process's version {_core.strict_version()}"
            )
        inputs = (blob._handle for blob in blobs)
        code = next(inputs) if self.code is None else self.code
        arguments = [(name, _filled(value, inputs)) for name, value in self.arguments]
        made, _ = default_runtime()._handle.call_all(code, self.launch, arguments)
        return [Blob(made[output][1]) for output in self.outputs]


@dataclass
class Step:
    """`make` takes the blobs with the ids `inputs`, and gives those with the ids `outputs`."""

    make: Leaf | Reinterpret | Call
    inputs: list[str]
    outputs: list[str]


def steps_of(blobs: Blobs) -> tuple[list[Step], list[str]]:
    """Steps that make each id once, inputs first, and the ids of `blobs`."""
    nodes, roots = _core.forest_of(handles(blobs))
    steps: list[Step] = []
    calls: dict[int, tuple[Call, Step]] = {}
    made: set[str] = set()
    for name, indices, what in nodes:
        if name in made:
            continue
        made.add(name)
        inputs = [nodes[index][0] for index in indices]
        if not isinstance(what, tuple):
            steps.append(
                Step(Reinterpret(what) if isinstance(what, str) else Leaf.of(Blob(what)), inputs, [name])
            )
            continue
        address, output, code, launch, arguments = what
        if address not in calls:
            call = Call(code, launch, arguments)
            steps.append(Step(call, inputs, []))
            calls[address] = call, steps[-1]
        call, step = calls[address]
        call.outputs.append(output)
        step.outputs.append(name)
    return steps, [nodes[root][0] for root in roots]


def restore(steps: list[Step], root: str, record_bytes: int = 0) -> Blob:
    blobs: dict[str, Blob] = {}
    for step in steps:
        blobs.update(zip(step.outputs, step.make(*(blobs[name] for name in step.inputs)), strict=True))
    return Blob(blobs[root]._handle, record_bytes)


def reduce_blob(blob: Blob) -> tuple[Any, ...]:
    # Left out if it can be, so that an earlier release gets as far as its own check of the version.
    records = (blob._record_bytes,) if blob._record_bytes else ()
    if blob.evaluated:  # spares hashing it
        return restore, ([Step(Leaf.of(blob), [], [""])], "", *records)
    steps, (root,) = steps_of([blob])
    return restore, (steps, root, *records)


copyreg.pickle(Blob, reduce_blob)
