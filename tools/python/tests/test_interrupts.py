"""Ctrl-C ends a wait."""

import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import lazycl
import pytest


@pytest.mark.skipif("download" not in lazycl.languages(), reason="built without libcurl")
@pytest.mark.parametrize(
    "wait",
    [
        lambda lz, x, folder: x.numpy(),
        lambda lz, x, folder: len(x),
        lambda lz, x, folder: lz.eval(x),
        lambda lz, x, folder: lz.start(x).wait(),
        lambda lz, x, folder: x.save(folder / "x.npy"),
        lambda lz, x, folder: lazycl.ResultStore(folder).eval(lz, x),
    ],
)
def test_an_interrupted_wait_leaves_its_blob_valid(ref, wait, monkeypatch, tmp_path):
    """The server answers only after the wait has ended."""
    interrupted = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            in_time = interrupted.wait(30)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"served" if in_time else b"late")

    monkeypatch.setenv("no_proxy", "*")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        blob = ref.call(f"download:http://127.0.0.1:{server.server_port}/ timeout_ms=60000")
        with pytest.raises(KeyboardInterrupt):
            wait(ref, blob, tmp_path)
        signal.signal(signal.SIGINT, before)
        assert ref.random(0, 1).numpy().tolist() == [0x6627E8D5]
        interrupted.set()
        assert blob.numpy().tobytes() == b"served"


def test_ctrl_c_ends_a_program_inside_an_endless_kernel(lz):
    script = """if True:
        import os, signal, sys, threading, time, lazycl
        signal.signal(signal.SIGINT, signal.default_int_handler)
        lz = lazycl.Runtime(sys.argv[1])
        code = "opencl1.2:(global ulong* x, ulong n) { for (ulong i = 0; i < n; i++) *x += *x * i + 1; }"
        lz.call(code, [lazycl.out(1), 1], global_size=1).numpy()
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        lz.call(code, [lazycl.out(1), 2**60], global_size=1).numpy()
    """
    done = subprocess.run([sys.executable, "-c", script, lz.device.backend], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGINT and b"KeyboardInterrupt" in done.stderr
