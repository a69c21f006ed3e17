"""The net of recurrent_net.hpp from Python, on every backend found."""

import sys

import lazycl
import numpy as np
from numpy.typing import NDArray

NODES = 100
CYCLES = 10

PRODUCT = """opencl1.2:(global float* out, global const float* a, global const float* b, int k) {
    int row = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < k; i++) sum += a[row * k + i] * b[i];
    out[row] = sum;
}"""

SIGMOID = """opencl1.2:(global float* out, global const float* x) {
    out[get_global_id(0)] = sigmoid(x[get_global_id(0)]);
}"""


def first_state() -> NDArray[np.float32]:
    return (np.arange(NODES) ** 3 % 19 / 19).astype(np.float32)


def weights() -> NDArray[np.float32]:
    i = np.arange(NODES * NODES, dtype=np.float64)
    return (np.fmod(i * i + 17 + i * np.sqrt(i), 23) / 23 * 6 - 3).astype(np.float32)


def frame(lz: lazycl.Runtime, weights: lazycl.Blob, state: lazycl.Blob) -> lazycl.Blob:
    for _ in range(CYCLES):
        sums = lz.call(PRODUCT, {"a": weights, "b": state, "k": NODES}, global_size=NODES)
        state = lz.call(SIGMOID, {"x": sums}, global_size=NODES)
    return state


def main() -> int:
    digests = set()
    for entry in lazycl.devices():
        if entry.device is None:
            print(f"{entry.backend}: unusable\n  {entry.problem}\n  {entry.mend}")
            continue
        lz = lazycl.Runtime(entry.backend)
        digest = frame(lz, lz.wrap(weights()), lz.wrap(first_state())).digest()
        print(f"{entry.backend}: {digest}")
        digests.add(digest)
    return 0 if len(digests) == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
