"""Writes the digests, the store and the pickles. `lazycl`, as a program and a module, must be the release."""

import json
import pickle
import re
import subprocess
from pathlib import Path
from typing import Any

import lazycl
import numpy as np
from numpy.typing import NDArray

HERE = Path(__file__).parent
TYPES = {"float": 32, "double": 64}
RANDOM_ROWS = 2048


def run(job: Path, *options: str) -> dict[str, Any]:
    command = ["lazycl", "run", str(job), "--json", "--backend", "reference", *options]
    return dict(json.loads(subprocess.check_output(command))["outputs"])


def operands(bits: int) -> NDArray[Any]:
    """Rows of four: every pair of edge values, and then seeded numbers of several kinds."""
    real, word = np.dtype(f"f{bits // 8}"), np.dtype(f"u{bits // 8}")
    limits, random = np.finfo(real), np.random.default_rng(bits)
    below_one, above_one = 1 - limits.epsneg, 1 + limits.eps
    small = [0, limits.smallest_subnormal, limits.tiny, limits.eps, 0.5, below_one, 1, above_one, 2, 2.5, 3]
    edges = np.array([*small, np.pi, np.log(limits.max), 1 / limits.eps, limits.max, np.inf, np.nan], real)
    signalling = (np.array([np.inf], real).view(word) + word.type(5)).view(real)
    edges = np.concatenate([edges, -edges, signalling])
    pairs = np.stack([*np.meshgrid(edges, edges), *random.choice(edges, (2, len(edges), len(edges)))], -1)
    shape = (RANDOM_ROWS // 8, 4)
    seeded = [random.integers(0, 2**bits, shape, word).view(real) for _ in range(2)]
    seeded += [
        random.uniform(-size, size, shape).astype(real) for size in (1, 4, 30, -np.log(limits.tiny) * 1.2)
    ]
    seeded.append((random.integers(-80, 80, shape) / 4).astype(real))
    seeded.append((random.normal(size=shape) * 2.0 ** random.integers(-bits, bits, shape)).astype(real))
    return np.concatenate([pairs.reshape(-1, 4), *seeded])


def math_calls(kind: str, rows: int) -> dict[str, Any]:
    cases = re.findall(r"case (\d+): \S+ = (\w+)", (HERE / "digests/math.cl").read_text())
    launch = {"code_file": "math.cl", "options": f"-DBITS={TYPES[kind]}", "global": [rows]}
    return {
        f"{name}-{kind}": launch | {"args": {"rows": kind, "function": int(number)}}
        for number, name in cases
        if name != "exp_fdlibm" or kind == "double"
    }


def op_calls(kind: str, rows: int) -> dict[str, Any]:
    """The sizes reach the plain kernels and the tuned ones, with ragged ends."""
    calls: dict[str, Any] = {}

    def op(name: str, label: str, *args: str | int) -> str:
        calls[f"op-{name}-{label}-{kind}"] = {"code": "op:" + name, "args": args}
        return f"op-{name}-{label}-{kind}"

    def normal(seed: int, count: int) -> str:
        return op("normal", f"{seed}-{count}", seed, count, TYPES[kind])

    for seed, count in (0, 1), (2**64 - 1, 1001):
        op("uniform", f"{seed}-{count}", seed, count, TYPES[kind])
        calls[f"op-random-{seed}-{count}"] = {"code": "op:random", "args": [seed, count]}
    for name in "exp", "sigmoid", "tanh", "sigmoid_derivative", "tanh_derivative":
        op(name, "edges", kind)
        op(name, "7", normal(1, 7))
    for name in "sum", "dot", "min", "max", "argmax":
        arity = 2 if name == "dot" else 1
        op(name, "edges", *[kind] * arity, rows)
        for count, parts in (0, 1), (7, 1), (1001, 13), (20_003, 1), (20_003, 83):
            op(name, f"{count}-in-{parts}", *[normal(1 + i, count) for i in range(arity)], parts)
    op("matmul", "edges", kind, kind, 4, rows, 4, 1, 0)
    for m, k, n, *transposed in [(2, 0, 3, 0, 0), (3, 7, 5, 0, 0), (3, 7, 5, 1, 1), (37, 29, 35, 0, 0),
                                 (37, 29, 35, 0, 1), (36, 28, 40, 1, 0), (1, 241, 166, 0, 0)]:  # fmt: skip
        label = "{}x{}x{}-{}{}".format(m, k, n, *transposed)
        op("matmul", label, normal(1, m * k), normal(2, k * n), m, k, n, *transposed)
    return calls


def write_digests() -> None:
    for name, calls_for in ("math", math_calls), ("ops", op_calls):
        blobs: dict[str, Any] = {}
        for kind, bits in TYPES.items():
            rows = operands(bits)
            np.save(HERE / f"digests/{kind}.npy", rows)
            blobs |= {kind: {"file": f"{kind}.npy"}} | calls_for(kind, len(rows))
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in blobs.items())
        outputs = json.dumps([key for key in blobs if key not in TYPES])
        job = HERE / f"digests/{name}.json"
        job.write_text(f'{{"lazycl": 1, "blobs": {{\n{lines}\n}}, "outputs": {outputs}}}\n')
        write_results(job.with_suffix(".txt"), run(job), "sha256")


def write_results(path: Path, outputs: dict[str, Any], *fields: str) -> None:
    lines = (" ".join([name, *(facts[field] for field in fields)]) + "\n" for name, facts in outputs.items())
    path.write_text("".join(lines))


def write_store() -> None:
    outputs = run(HERE / "job/saved.json", "--store", str(HERE / "store"))
    write_results(HERE / "job/saved.txt", outputs, "sha256", "id")


def write_pickles() -> None:
    lz = lazycl.Runtime("reference")
    split = """opencl1.2:(global int* low, global int* high, global const int* x, int2 by, local int* spare) {
        low[get_global_id(0)] = x[get_global_id(0)] % by.x;
        high[get_global_id(0)] = x[get_global_id(0)] / by.y;
    }"""
    scale = "opencl1.2:(global float* x, float k) { x[get_global_id(0)] *= k; }"
    halves = lz.call_all(split, {"x": np.array([12, 34], np.int32), "by": (10, 5), "spare": 4}, global_size=2)
    native = lz.call(scale, [np.array([3], np.float32), 2], global_size=1, math="native")
    product = lz.matmul(lz.normal(1, 6), lz.uniform(2, 12), 2, 3, 4)
    code = lz.concat([scale[:20].encode(), scale[20:].encode()])
    pickles = {
        "evaluated": lz.wrap(np.array([0.1, -0.0, np.nan, 5e-324], np.float64)),
        "untyped": lz.wrap(b"abc"),
        "not_reproducible": native,
        "pieces": lz.concat(halves.values()).view(np.uint32).slice(1, 3),
        "ops": lz.sum(lz.tanh(product), 2),
        "scalars": lz.concat(
            [lz.call(scale, [np.array([3], np.float32), k], global_size=1) for k in (0.1, 1e-41, np.inf)]
        ),
        "code_blob": lz.call(code, [product, 0.1], global_size=8),
        "try": lz.call("try:", [lz.max(product), product]),
        "int_for_float": lz.call(scale, [np.array([3], np.float32), np.array(2, "i4")], global_size=1),
    }
    (HERE / "pickles").mkdir(exist_ok=True)
    pickled = {name: pickle.dumps(blob, 4) for name, blob in pickles.items() if blob is not native}
    lz.eval([native])
    for name, data in (pickled | {"not_reproducible": pickle.dumps(native, 5)}).items():
        (HERE / f"pickles/{name}.pickle").write_bytes(data)
    facts = {name: {"sha256": blob.digest(), "type": blob.type} for name, blob in pickles.items()}
    write_results(HERE / "pickles/pickles.txt", facts, "sha256", "type")


if __name__ == "__main__":
    assert lazycl.strict_version() == 1
    write_digests()
    write_store()
    write_pickles()
