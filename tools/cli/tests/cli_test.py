#!/usr/bin/env python3
"""Runs the program that the first argument names as a user does, on the backend in LAZYCL_BACKEND."""

import decimal
import functools
import hashlib
import json
import os
import pty
import resource
import select
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(sys.argv.pop(1)).resolve()
BACKEND = os.environ["LAZYCL_BACKEND"]
JOBS = Path(os.environ["LAZYCL_TESTDATA"]) / "jobs"
STEP, NET = JOBS / "step.json", JOBS / "net.json"
# These tests don't depend on the device, so one backend is enough.
once = unittest.skipUnless(BACKEND == "reference", "runs with the reference backend")

ENDLESS = """opencl1.2:(global ulong* out, ulong n) {
    ulong x = 1;
    for (ulong i = 0; i < n; i++) x = x * x + i;
    out[get_global_id(0)] = x;
}"""


def lazycl(*args, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([PROGRAM, *map(str, args)], text=True, timeout=300, **options)


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def to_float(value):
    return struct.unpack("<f", floats(value))[0]


def npy_floats(path):
    data = path.read_bytes()[128:]
    return struct.unpack(f"<{len(data) // 4}f", data)


def exact_sigmoid(x):
    with decimal.localcontext(decimal.Context(prec=60)):
        exact = 1 / (1 + (-decimal.Decimal(x)).exp())
        (bits,) = struct.unpack("<I", floats(float(exact)))
        near = struct.unpack("<3f", struct.pack("<3I", bits - 1, bits, bits + 1))
        return min(near, key=lambda candidate: abs(decimal.Decimal(candidate) - exact))


@functools.cache
def net_digest():
    """Doubles have over twice the digits of floats, so rounding their sums and products again is exact."""
    weights, state = npy_floats(JOBS / "net_weights.npy"), npy_floats(JOBS / "net_state.npy")
    for _ in range(10):
        sums = [0.0] * 100
        for at, weight in enumerate(weights):
            sums[at // 100] = to_float(sums[at // 100] + to_float(weight * state[at % 100]))
        state = [exact_sigmoid(x) for x in sums]
    return hashlib.sha256(floats(*state)).hexdigest()


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="lazycl cli "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.out = self.folder / "results" / "today"

    def succeeds(self, *args, **options):
        result = lazycl(*args, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def fails(self, status, cause, *args, **options):
        result = lazycl(*args, **options)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertTrue(result.stderr.startswith("lazycl: "), result.stderr)
        self.assertIn(cause, result.stderr)
        self.assertFalse(result.stdout)

    def run_json(self, *args, **options):
        return json.loads(self.succeeds("run", "--json", *args, **options))

    def job(self, **blobs):
        path = self.folder / "job.json"
        path.write_text(json.dumps({"lazycl": 1, "blobs": blobs, "outputs": list(blobs)}))
        return path

    def chain(self, length):
        code = "opencl1.2:(global int* o, global const int* a) {o[get_global_id(0)] = a[get_global_id(0)]+1;}"
        blobs = {f"c{i + 1}": {"code": code, "global": [3], "args": {"a": f"c{i}"}} for i in range(length)}
        blobs["c0"] = {"type": "int", "values": [1, 2, 3]}
        path = self.folder / "chain.json"
        path.write_text(json.dumps({"lazycl": 1, "blobs": blobs, "outputs": [f"c{length}"]}))
        return path

    def test_the_net_has_the_oracles_bits_and_one_download(self):
        report = self.run_json(NET, "--fusion", "never")
        self.assertTrue(report["backend"].startswith(BACKEND))
        output, stats = report["outputs"]["state10"], report["stats"]
        self.assertEqual(
            (output["sha256"], output["bytes"], output["reproducible"]), (net_digest(), 400, True)
        )
        self.assertEqual(stats["launches"], 20)
        self.assertLessEqual(stats["compiles"], 2)
        self.assertEqual((stats["uploads"], stats["downloads"]), (2, 1))
        self.assertGreater(stats["peak_device_bytes"], 0)

    def test_fusion_changes_launches_and_no_bit(self):
        report = self.run_json(NET, "--fusion", "always")
        self.assertEqual(report["outputs"]["state10"]["sha256"], net_digest())
        self.assertLessEqual(report["stats"]["launches"], 20 if BACKEND == "reference" else 2)

    def test_outputs_are_printed_and_written(self):
        text = self.succeeds("run", STEP, "--out", self.out)
        self.assertIn("y: float[4], 16 bytes\n  values 21 7 -47 6\n", text)
        self.assertIn(hashlib.sha256(floats(21, 7, -47, 6)).hexdigest(), text)
        self.assertEqual(npy_floats(self.out / "y.npy"), (21, 7, -47, 6))
        report = self.run_json("step.json", "--out", self.out, "--raw", cwd=JOBS)
        self.assertIn(report["outputs"]["z"]["id"], text)
        self.assertEqual((self.out / "z.bin").read_bytes(), floats(-13))
        self.assertEqual(sorted(os.listdir(self.out)), ["y.bin", "y.npy", "z.bin", "z.npy"])

    def test_the_trace_has_every_kind_of_work(self):
        self.run_json(NET, "--fusion", "never", "--trace", self.folder / "trace.json")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        kinds = [event["cat"] for event in events if event["ph"] == "X"]
        self.assertEqual(kinds.count("kernel"), 20)
        self.assertIn("plan", kinds)

    def test_another_backends_stored_result_is_reused(self):
        first = self.run_json(NET, "--store", self.folder, "--backend", "reference")
        second = self.run_json(NET, "--store", self.folder)
        self.assertEqual((first["stats"]["store_stored"], second["stats"]["launches"]), (20, 0))
        self.assertEqual(first["outputs"], second["outputs"])

    @once
    def test_the_releases_store_is_reported_or_taken_over(self):
        job, trust = JOBS / "../released/job/saved.json", "--trust-strict-version"
        stores = [shutil.copytree(JOBS / "../released/store", self.folder / name) for name in "ab"]
        wary = lazycl("run", job, "--json", "--store", stores[0])
        self.assertRegex(wary.stderr, f"(?s)older entries for 8 .*{trust} 1")
        trusting = lazycl("run", job, "--json", "--store", stores[1], trust, 1)
        self.assertEqual(trusting.stderr, "")
        wary, trusting = json.loads(wary.stdout), json.loads(trusting.stdout)
        self.assertEqual(wary["outputs"], trusting["outputs"])
        self.assertEqual((wary["stats"]["store_found"], wary["stats"]["store_older"]), (0, 8))
        self.assertEqual((trusting["stats"]["store_taken_over"], trusting["stats"]["launches"]), (8, 1))
        self.fails(2, "--store", "run", job, trust, 1)
        self.fails(2, trust, "run", job, "--store", stores[0], trust, 99)

    def test_verify_agrees_with_reference(self):
        text = self.succeeds("verify", "--backend", "reference", "--backend", BACKEND, NET)
        self.assertIn(f"state10: same, sha256 {net_digest()}", text)

    @unittest.skipIf(BACKEND == "reference", "needs a vendor's compiler")
    def test_verify_finds_where_native_math_differs(self):
        code = """opencl1.2:(global float* out) {
            out[get_global_id(0)] = native_exp(get_global_id(0) / 99.f) + native_sin(get_global_id(0) * 9.f);
        }"""
        job = self.job(rough={"code": code, "math": "native", "global": [999], "args": [{"count": 999}]})
        result = lazycl("verify", job, "--backend", "reference", "--backend", BACKEND)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("rough: differs (not reproducible)", result.stdout)
        self.assertIn("The first call that differs is 'rough'", result.stdout)

    def test_an_output_says_why_it_is_not_reproducible(self):
        code = "opencl1.2:kernel void bins(global int* out) {\n atomic_cmpxchg(out, 0, 1); }"
        job = self.job(rough={"code": code, "global": [2], "args": [{"count": 1}]})
        why = json.loads(self.succeeds("run", job, "--json"))["outputs"]["rough"]["why_not_reproducible"]
        self.assertRegex(why, "call to 'bins'.*:2: atomic_cmpxchg .* atomic_add_exact")
        self.assertIn(why, self.succeeds("run", job))
        self.assertIn(why, self.succeeds("verify", job, "--backend", "reference", "--backend", BACKEND))

    def test_a_stray_load_warns_once_and_a_stray_store_leaves_nothing_behind(self):
        def job(statement, **launch):
            code = f"opencl1.2:(global int* o, global const int* at) {{ int i = at[0]; {statement}; }}"
            calls = {
                f"y{n}": {"code": code, "global": [1], "args": [{"count": n}, "at"], **launch} for n in (1, 2)
            }
            return self.job(at={"type": "int", "values": [7]}, **calls)

        load = "o[0] = at[i] + 1"
        quiet = lazycl("run", job(load, bounds="zero"))
        self.assertEqual((quiet.returncode, quiet.stderr), (0, ""))
        self.fails(1, "read of 4 bytes at byte 28 of buffer 'at'", "run", job(load, bounds="fault"))
        if BACKEND != "reference":
            result = lazycl("run", "--json", job(load))
            self.assertEqual(result.stderr.count("lazycl: warning: "), 1, result.stderr)
            self.assertIn(":1, work-item 0: out-of-bounds read", result.stderr)
            self.assertEqual(json.loads(result.stdout)["stats"]["stray_loads"], 2)
        store = self.folder / "store"
        self.fails(1, "out-of-bounds write", "run", job("o[i] = 1"), "--out", self.out, "--store", store)
        self.assertEqual([path for path in store.rglob("*") if path.is_file()], [])
        self.assertFalse(self.out.exists())

    def test_graph_shows_sizes_and_fused_groups(self):
        dot = self.succeeds("graph", self.chain(3))
        self.assertIn("o: int[3], 12 bytes", dot)
        if BACKEND != "reference":
            self.assertEqual(dot.count("subgraph cluster"), 1)
        if shutil.which("dot"):
            drawn = subprocess.run(["dot", "-Tsvg"], input=dot, text=True, capture_output=True, check=True)
            self.assertEqual((drawn.stderr, drawn.stdout.count('class="node"')), ("", 5))

    @unittest.skipIf(BACKEND == "icd", "an endless kernel would hold up a GPU that draws the screen")
    def test_a_long_run_shows_progress_and_ends_at_ctrl_c(self):
        job = self.job(slow={"code": ENDLESS, "global": [1], "args": {"n": 2**62}})
        terminal, its_other_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        command = [PROGRAM, "run", job, "--out", self.out, "--trace", self.folder / "trace.json"]
        # A test runner in the background may have been told to ignore Ctrl-C.
        heed_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen(command, stderr=its_other_end, preexec_fn=heed_ctrl_c) as process:
            os.close(its_other_end)
            try:
                self.assertTrue(select.select([terminal], [], [], 120)[0])
                self.assertIn(b" calls, ", os.read(terminal, 1000))
                process.send_signal(signal.SIGINT)
                self.assertEqual(process.wait(120), -signal.SIGINT)
            finally:
                process.kill()
        self.assertEqual(os.listdir(self.folder), ["job.json"])

    def test_a_call_over_the_memory_limit_fails(self):
        self.fails(1, "1000", "run", NET, "--memory-limit", 1000, "--out", self.out)
        self.assertEqual(os.listdir(self.folder), [])

    @once
    def test_devices_and_version(self):
        self.assertRegex(self.succeeds("devices"), r"(?m)^reference ")
        entries = json.loads(self.succeeds("devices", "--json"))["devices"]
        self.assertIn(("reference", True), [(entry["backend"], entry["usable"]) for entry in entries])
        self.assertTrue(all(entry["usable"] or entry["problem"] for entry in entries))
        self.assertRegex(self.succeeds("--version"), r"^lazycl \d+\.\d+")
        self.assertIn("--memory-limit", self.succeeds("run", "--help"))

    @once
    def test_lower(self):
        (self.folder / "k.h").write_text("#define K 4321\n")
        source = self.folder / "two.cl"
        source.write_text(
            "#include <k.h>\nkernel void one(global int* o) { o[0] = K; o[1] = N; }\nkernel void other() {}"
        )
        text = self.succeeds("lower", "-I", self.folder, "-DN=o[2] + 8765", "--kernel", "one", source)
        for part in ("FP_CONTRACT OFF", "4321", "8765"):
            self.assertIn(part, text)
        self.assertNotIn("other", text)
        options = f'-DN=8765 -I "{self.folder}"'
        self.assertIn("other", self.succeeds("lower", source, "--options", options))
        self.fails(2, "two.cl:1", "lower", source)

    @once
    def test_include_folders_start_from_a_job_with_an_odd_path(self):
        home = self.folder / 'it\'s "odd" \\ -DK=1'
        (home / "inc").mkdir(parents=True)
        (home / "inc" / "k.h").write_text("#define K 4321\n")
        code = "opencl1.2:#include <k.h>\nkernel void f(global int* o) { o[get_global_id(0)] = K; }"
        job = self.job(y={"code": code, "options": "-Iinc", "global": [1]}).rename(home / "job.json")
        self.assertIn("values 4321\n", self.succeeds("run", job))

    @once
    def test_bad_usage_and_input_give_status_2(self):
        self.fails(2, "a command is needed")
        self.fails(2, "walk", "walk")
        self.fails(2, "JOB", "run")
        self.fails(2, "sometimes", "run", STEP, "--fusion", "sometimes")
        self.fails(2, "-1", "run", STEP, "--memory-limit=-1")
        self.fails(2, "abacus", "run", STEP, "--backend", "abacus")
        self.fails(2, "absent.json", "verify", self.folder / "absent.json")
        self.fails(2, "not a folder", "run", STEP, "--out", STEP)
        self.fails(2, "not a regular file", "run", STEP, "--trace", self.folder)
        (self.folder / "bad.cl").write_text("kernel void f(global int* o) {\n  o[0] = nothing;\n}\n")
        self.fails(2, "bad.cl:2:10", "run", self.job(y={"code_file": "bad.cl", "global": [1]}))

    @once
    def test_a_fault_gives_status_1_and_writes_nothing(self):
        code = "opencl1.2:(global int* o) { o[o[0] + 5] = 1; }"
        job = self.job(
            fine={"type": "int", "values": [1]}, y={"code": code, "global": [1], "args": [{"count": 1}]}
        )
        self.fails(1, "work-item", "run", job, "--out", self.out)
        self.assertEqual(os.listdir(self.folder), ["job.json"])

    @once
    def test_a_full_disk_leaves_the_old_outputs(self):
        job = self.job(a={"type": "int", "values": [1]}, b={"type": "int", "values": [2] * 5000})
        self.out.mkdir(parents=True)
        (self.out / "a.npy").write_text("old")
        small_files = functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (4096, 4096))
        self.fails(
            2, f"{self.out}/b.npy': File too large", "run", job, "--out", self.out, preexec_fn=small_files
        )
        self.fails(
            2, "b.bin': File too large", "run", job, "--out", self.out, "--raw", preexec_fn=small_files
        )
        self.assertEqual((os.listdir(self.out), (self.out / "a.npy").read_text()), (["a.npy"], "old"))

    @once
    def test_a_lost_stdout_is_an_error(self):
        with open("/dev/full", "w") as full:
            self.fails(1, "standard output", "run", STEP, stdout=full)
        self.fails(1, "standard output", "run", STEP, preexec_fn=lambda: os.close(1))

    @once
    def test_processes_share_a_store_while_one_is_killed(self):
        store = self.folder / "store"
        command = [PROGRAM, "run", self.chain(600), "--store", store]
        victim = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while victim.poll() is None and not any(store.glob("*/*/*")):
            select.select([], [], [], 0.001)
        others = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
        victim.kill()
        victim.wait()
        for process in others:
            self.assertIn("values 601 602 603\n", process.communicate()[0])
            self.assertEqual(process.returncode, 0)
        self.assertEqual(self.run_json(*command[2:])["stats"]["launches"], 0)


if __name__ == "__main__":
    devices = json.loads(lazycl("devices", "--json", check=True).stdout)["devices"]
    if not any(entry["usable"] and entry["backend"].startswith(BACKEND) for entry in devices):
        sys.exit(77)  # Meson's status for a skipped test
    unittest.main()
