"""What release 0.1.0 pickled; see testdata/released/README.md."""

import copyreg
import pickle
from pathlib import Path

import dask
import lazycl
import numpy as np
import pytest
from lazycl.dask import to_tasks

PICKLES = Path(__file__).resolve().parents[3] / "testdata/released/pickles"
FACTS = {name: facts for name, *facts in map(str.split, (PICKLES / "pickles.txt").read_text().splitlines())}


@pytest.fixture
def load(lz, monkeypatch):
    monkeypatch.setattr("lazycl._runtime._shared_runtime", lambda: lz)
    return lambda name: pickle.loads((PICKLES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", sorted(FACTS.keys() - {"int_for_float"}))
def test_a_released_pickle_keeps_its_bits_type_and_standing(load, name):
    blob = load(name)
    assert blob.evaluated == (name in ("evaluated", "untyped", "not_reproducible"))
    assert [blob.digest(), blob.type] == FACTS[name]
    assert blob.reproducible == (name != "not_reproducible")


def test_a_released_recipe_gives_the_corrected_result(load):
    blob = load("int_for_float")
    assert blob.numpy().tolist() == [6]
    assert blob.digest() != FACTS["int_for_float"][0]


def test_only_a_newer_recipe_is_refused(lz):
    restore, (steps, *rest) = copyreg.dispatch_table[lazycl.Blob](lz.random(0, 1))
    steps[-1].make.strict_version = lazycl.strict_version() + 1
    with pytest.raises(lazycl.Unsupported, match="newer"):
        restore(steps, *rest)


@pytest.mark.parametrize("step", [-1, 1])
@pytest.mark.parametrize("code", ["op:sum", "try:"])
def test_a_worker_of_another_version_refuses_a_task(lz, monkeypatch, step, code):
    graph, keys = to_tasks([lz.call(code, [np.float32([1])])])
    monkeypatch.setattr("lazycl._core.strict_version", lambda: lazycl.strict_version() + step)
    with pytest.raises(lazycl.Unsupported, match="worker"):
        dask.get(graph, keys)
