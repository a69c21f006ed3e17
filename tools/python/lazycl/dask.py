"""Runs forests on a Dask cluster. Each worker uses its own default backend."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import getitem

from dask.task_spec import Task, TaskRef

from . import _core
from ._blob import Blob
from ._errors import InputError, Unsupported
from ._forest import Call, Leaf, Reinterpret, Step, steps_of
from ._nested import Blobs
from ._runtime import default_runtime

__all__ = ["to_tasks"]

_Make = Callable[..., list[Blob]]


def to_tasks(blobs: Blobs) -> tuple[dict[str, Task], list[str]]:
    """A Dask graph, and the keys of `blobs` in it, for `client.get(graph, keys)`.

    A key is "lazycl-" and a Merkle id. Its task gives that blob, evaluated.
    """
    steps, roots = steps_of(blobs)
    graph: dict[str, Task] = {}
    for step in _join_chains(list(_Splitter(steps, roots).works()), roots):
        make, inputs = step.make, [TaskRef(_key(name)) for name in step.inputs]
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
class _Work:
    """Like a Step, but `make` may make several calls."""

    make: _Make
    inputs: list[str]
    outputs: list[str]


@dataclass
class _Chain:
    """Calls that are evaluated together. Nothing holds the blobs between them, so they can fuse."""

    inputs: list[str]
    steps: list[_Work]

    def __call__(self, *inputs: Blob) -> list[Blob]:
        blobs = dict(zip(self.inputs, inputs, strict=True))
        for step in self.steps:
            blobs.update(zip(step.outputs, step.make(*(blobs[name] for name in step.inputs)), strict=True))
        return [blobs[name] for name in self.steps[-1].outputs]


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
    """Cuts a forest into calls. A task fails with any of its inputs, so `try:` holds its own arguments."""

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

    def works(self) -> Iterator[_Work]:
        """Inputs first."""
        for index, step in enumerate(self._steps):
            if not self._needed_by[index] and not isinstance(step.make, Leaf):
                continue
            if self._sure_inputs(step) == step.inputs:
                yield _Work(step.make, step.inputs, step.outputs)
            else:
                guarded = self._guard(index)
                yield _Work(guarded, guarded.inputs, step.outputs)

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


def _only_selects(make: _Make) -> bool:
    return isinstance(make, Leaf | Reinterpret) or (isinstance(make, Call) and make.code == b"slice:")


def _join_chains(works: list[_Work], roots: list[str]) -> Iterator[_Work]:
    """Puts a work into the task of its only user, unless that user waits for something that it doesn't.

    So whatever could run side by side still can. Inputs, and slices and views of them, count as at hand.
    """
    makers = {name: index for index, work in enumerate(works) for name in work.outputs}
    awaited: dict[int, set[int]] = {}  # for each work that computes, the others that it waits for
    users: defaultdict[int, set[int]] = defaultdict(set)
    for index, work in enumerate(works):
        inputs = {makers[name] for name in work.inputs if makers[name] in awaited}
        if inputs or not _only_selects(work.make):
            awaited[index] = inputs
        for other in inputs:
            users[other].add(index)

    wanted = {makers[root] for root in roots}
    joins: dict[int, int] = {}
    for index in awaited:
        while awaited[index]:
            last = max(awaited[index])
            if last in wanted or users[last] != {index} or not awaited[index] - {last} <= awaited[last]:
                break
            joins[last], awaited[index] = index, awaited[last]
            for other in awaited[last]:
                users[other].remove(last)
                users[other].add(index)

    tasks: defaultdict[int, list[_Work]] = defaultdict(list)
    for index in sorted(joins, reverse=True):
        joins[index] = joins.get(joins[index], joins[index])
    for index, work in enumerate(works):
        tasks[joins.get(index, index)].append(work)
    return map(_as_one, tasks.values())


def _as_one(works: list[_Work]) -> _Work:
    if len(works) == 1:
        return works[0]
    made = {name for work in works for name in work.outputs}
    inputs = sorted({name for work in works for name in work.inputs} - made)
    return _Work(_Chain(inputs, works), inputs, works[-1].outputs)


def _strict_versions(make: _Make) -> set[int]:
    if isinstance(make, _Chain | _Guarded):
        return {version for step in make.steps for version in _strict_versions(step.make)}
    return {make.strict_version} if isinstance(make, Call) else set()


def _key(merkle_id: str) -> str:
    return "lazycl-" + merkle_id


def _evaluate(make: _Make, *inputs: Blob) -> list[Blob]:
    # The keys hold the client's version, so a result of another would go under a false name.
    if others := _strict_versions(make) - {_core.strict_version()}:
        raise Unsupported(
            f"this task was made under strict version {min(others)}, and this worker has version "
            f"{_core.strict_version()}; install one release of lazycl on the client and the workers"
        )
    blobs = make(*inputs)
    default_runtime().eval(blobs)
    return blobs


def _evaluate_one(make: _Make, *inputs: Blob) -> Blob:
    return _evaluate(make, *inputs)[0]
