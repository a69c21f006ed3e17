"""Runs forests on a Dask cluster. Each worker uses its own default backend."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from operator import getitem

from dask.task_spec import Task, TaskRef

from . import _core
from ._blob import Blob
from ._errors import InputError, Unsupported
from ._forest import Call, Leaf, Step, steps_of
from ._runtime import default_runtime

__all__ = ["to_tasks"]

_Make = Callable[..., list[Blob]]


def to_tasks(blobs: Iterable[Blob]) -> tuple[dict[str, Task], list[str]]:
    """A Dask graph, and the keys of `blobs` in it, for `client.get(graph, keys)`.

    A key is "lazycl-" and a Merkle id. Its task gives that blob, evaluated.
    """
    steps, roots = steps_of(list(blobs))
    graph: dict[str, Task] = {}
    for make, needed, step in _Splitter(steps, roots).tasks():
        inputs = [TaskRef(_key(name)) for name in needed]
        keys = [_key(name) for name in step.outputs]
        if len(keys) == 1:
            graph[keys[0]] = Task(keys[0], _evaluate_one, make, *inputs)
            continue
        # A call runs once, however many of its outputs are wanted.
        call = "lazycl_outputs-" + "-".join(step.outputs)
        graph[call] = Task(call, _evaluate, make, *inputs)
        graph |= {key: Task(key, getitem, TaskRef(call), i) for i, key in enumerate(keys)}
    return graph, [_key(root) for root in roots]


@dataclass
class _Guarded:
    """A call that may survive the failure of an argument, after the steps that may fail beneath it."""

    inputs: list[str]
    steps: list[Step]

    def __call__(self, *inputs: Blob) -> list[Blob]:
        blobs = dict(zip(self.inputs, inputs, strict=True))
        *beneath, call = self.steps
        for step in beneath:
            try:
                made = step.make(*(blobs[name] for name in step.inputs))
            except InputError as error:
                # With its inputs at hand, a call is refused at once where it would have failed later.
                made = [Blob(default_runtime()._handle.refusal(str(error)))] * len(step.outputs)
            blobs.update(zip(step.outputs, made, strict=True))
        return call.make(*(blobs[name] for name in call.inputs))


class _Splitter:
    """Cuts a forest into tasks. A task fails with any of its inputs, so `try:` holds its own arguments."""

    def __init__(self, steps: list[Step], roots: list[str]) -> None:
        self._steps = steps
        self._makers = {name: index for index, step in enumerate(steps) for name in step.outputs}
        # For each step, a bit for each root that fails if it does.
        self._needed_by = [0] * len(steps)
        for bit, root in enumerate(roots):
            self._needed_by[self._makers[root]] |= 1 << bit
        for index in reversed(range(len(steps))):
            for name in self._sure_inputs(steps[index]):
                self._needed_by[self._makers[name]] |= self._needed_by[index]

    def tasks(self) -> Iterator[tuple[_Make, list[str], Step]]:
        """What each task calls, the ids of its inputs, and the step whose outputs it gives."""
        for index, step in enumerate(self._steps):
            if not self._needed_by[index] and not isinstance(step.make, Leaf):
                continue
            if self._sure_inputs(step) == step.inputs:
                yield step.make, step.inputs, step
            else:
                guarded = self._guard(index)
                yield guarded, guarded.inputs, step

    def _sure_inputs(self, step: Step) -> list[str]:
        if not isinstance(step.make, Call):
            return step.inputs
        if step.make.code is not None:
            return [] if step.make.code == b"try:" else step.inputs
        # Code that has yet to be computed may turn out to be `try:`.
        code = self._steps[self._makers[step.inputs[0]]].make
        is_other = isinstance(code, Leaf) and not code.data.tobytes().endswith(b"try:")
        return step.inputs if is_other else step.inputs[:1]

    def _guard(self, top: int) -> _Guarded:
        roots, inside, outside, waiting = self._needed_by[top], {top}, set(), [top]
        while waiting:
            for name in self._steps[waiting.pop()].inputs:
                index = self._makers[name]
                if isinstance(self._steps[index].make, Leaf) or self._needed_by[index] & roots == roots:
                    outside.add(name)
                elif index not in inside:
                    inside.add(index)
                    waiting.append(index)
        return _Guarded(sorted(outside), [self._steps[index] for index in sorted(inside)])


def _key(merkle_id: str) -> str:
    return "lazycl-" + merkle_id


def _evaluate(make: _Make, *inputs: Blob) -> list[Blob]:
    # The keys hold the client's version, so a result of another would go under a false name.
    call = make.steps[-1].make if isinstance(make, _Guarded) else make
    if isinstance(call, Call) and call.strict_version != _core.strict_version():
        raise Unsupported(
            f"this task was made under strict version {call.strict_version}, and this worker has version "
            f"{_core.strict_version()}; install one release of lazycl on the client and the workers"
        )
    blobs = make(*inputs)
    default_runtime().eval(blobs)
    return blobs


def _evaluate_one(make: _Make, *inputs: Blob) -> Blob:
    return _evaluate(make, *inputs)[0]
