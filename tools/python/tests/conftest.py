import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import lazycl
import pytest

os.environ.setdefault("LAZYCL_GARBAGE", "1")


@pytest.fixture(params=["reference", "pocl"])
def lz(request):
    try:
        return lazycl.Runtime(request.param)
    except lazycl.BackendUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def ref():
    return lazycl.Runtime("reference")


@pytest.fixture
def ref_as_default(ref, monkeypatch):
    """An earlier test may have opened the real default on another backend."""
    monkeypatch.setattr("lazycl._runtime._shared_runtime", lambda: ref)
    return ref


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[3]


@pytest.fixture
def net(root):
    return SimpleNamespace(**runpy.run_path(str(root / "examples/recurrent_net.py")))
