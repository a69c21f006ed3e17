"""Times GPT-2 small, with seeded weights, in LazyCL and in PyTorch, and prints lines "WORK SECONDS".

The arguments are the backend, the text of kernels/gpt2.cl, "full" or "smoke", and the device's name.
"""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import lazycl
import numpy as np
from lazycl import Blob, consume, out

BACKEND, CODE, SMOKE = sys.argv[1], "opencl1.2:" + sys.argv[2], sys.argv[3] == "smoke"
LAYERS, HEADS, WIDTH, VOCABULARY, CONTEXT = (2, 2, 128, 1001, 64) if SMOKE else (12, 12, 768, 50257, 1024)
PREFILL, DECODED = CONTEXT // 2, range(CONTEXT // 4, CONTEXT // 4 + 8)
TOKENS = (np.arange(PREFILL) ** 2 * 7919 + 13) % VOCABULARY

Cache = list[tuple[Any, Any]]  # the keys and the values of each layer


def report(name: str, work: Callable[[], object], warm_up: float = 0.1, count: int = 1) -> None:
    """As `median_seconds` does it. `work` does `count` of what is timed, and waits for the device."""
    for at_least, seconds in [(1, 0)] if SMOKE else [(2, 0), (0, warm_up), (5, 0.3)]:
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < at_least or time.perf_counter() < end:
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    print(name, statistics.median(times) / count, flush=True)


def seeded_weights(lz: lazycl.Runtime) -> dict[str, Blob]:
    sizes = {"wte": VOCABULARY * WIDTH, "wpe": CONTEXT * WIDTH, "ln": WIDTH, "ln.bias": WIDTH}
    shapes = dict(
        ln_1=(1, 1), ln_2=(1, 1), qkv=(WIDTH, 3), mix=(WIDTH, 1), up=(WIDTH, 4), down=(4 * WIDTH, 1)
    )
    for layer in range(LAYERS):
        for name, (rows, widths) in shapes.items():
            sizes |= {f"{layer}.{name}": rows * widths * WIDTH, f"{layer}.{name}.bias": widths * WIDTH}
    spread = """opencl1.2:(global float* out, global const float* u, float mean) {
        out[get_global_id(0)] = mean + (u[get_global_id(0)] - 0.5f) * 0.07f; }"""
    weights = {}
    for seed, (name, size) in enumerate(sizes.items()):
        is_gain = "ln" in name and "bias" not in name
        weights[name] = lz.call(spread, [out(size), lz.uniform(seed, size), is_gain], global_size=size)
    lz.eval(weights)
    return weights


class Model:
    def __init__(self, lz: lazycl.Runtime, weights: dict[str, Blob]) -> None:
        self.lz, self.weights = lz, weights

    def call(self, kernel: str, arguments: list[Any], items: int, group: int | None = None) -> Any:
        return self.lz.call_all(CODE, arguments, kernel=kernel, global_size=items, local_size=group)

    def norm(self, x: Blob, name: str) -> Any:
        arguments = [out(len(x)), x, self.weights[name], self.weights[name + ".bias"], WIDTH]
        return self.call("layer_norm", arguments, len(x) // WIDTH * 256, 256)["out"]

    def product(self, x: Blob, name: str, rows: int) -> tuple[Blob, Blob]:
        """With the bias that is still to be added."""
        bias = self.weights[name + ".bias"]
        return self.lz.matmul(x, self.weights[name], rows, len(x) // rows, len(bias)), bias

    def forward(self, tokens: Any, position: int, cache: Cache) -> tuple[Blob, Cache]:
        rows, w, updated = len(tokens), self.weights, []
        size, sizes = rows * WIDTH, [position, WIDTH, CONTEXT]
        x = self.call("embed", [out(size), w["wte"], w["wpe"], tokens, position, WIDTH], size)["out"]
        for i in range(LAYERS):
            old = map(consume, cache[i]) if cache else [out(CONTEXT * WIDTH)] * 2
            qkv = self.product(self.norm(x, f"{i}.ln_1"), f"{i}.qkv", rows)
            q, keys, values = self.call("split_qkv", [out(size), *old, *qkv, *sizes], size).values()
            updated.append((keys, values))
            arguments = [out(size), q, keys, values, *sizes, HEADS]
            h = self.call("attention", arguments, rows * HEADS * 64, 64)["out"]
            x = self.call("bias_residual", [out(size), *self.product(h, f"{i}.mix", rows), x, WIDTH], size)[
                "out"
            ]
            h = self.product(self.norm(x, f"{i}.ln_2"), f"{i}.up", rows)
            h = self.call("bias_gelu", [out(4 * size), *h, 4 * WIDTH], 4 * size)["out"]
            x = self.call("bias_residual", [out(size), *self.product(h, f"{i}.down", rows), x, WIDTH], size)[
                "out"
            ]
        return self.lz.matmul(
            self.norm(x, "ln"), w["wte"], rows, WIDTH, VOCABULARY, transpose_b=True
        ), updated


def time_lazycl(model: Model) -> Any:
    """Gives the logits of the first decoded token, after it has checked all against the prefill's."""
    lz, forward = model.lz, model.lz.record(model.forward)
    prompt = lz.wrap(TOKENS)
    report("prefill", lambda: lz.eval(forward(prompt, 0, [])))
    whole = forward(prompt, 0, [])[0].slice(DECODED[0] * VOCABULARY, len(DECODED) * VOCABULARY).numpy()
    cache = forward(lz.wrap(TOKENS[: DECODED[0]]), 0, [])[1]
    logits: dict[int, Blob] = {}

    def decode() -> None:
        nonlocal cache
        for position in DECODED:
            logits[position], cache = forward(lz.wrap(TOKENS[position : position + 1]), position, cache)
            lz.argmax(logits[position]).numpy()

    report("token", decode, count=len(DECODED))
    if whole.tobytes() != lz.concat(logits.values()).numpy().tobytes():
        sys.exit("gpt2.py: decoding token by token gave other bits than the prefill")
    return whole[:VOCABULARY]


def time_call(lz: lazycl.Runtime) -> None:
    code = (
        "opencl1.2:(global float* out, global const float* x, float k) { out[get_global_id(0)] = x[0] * k; }"
    )
    first, space = lz.uniform(1, 64), out(64)

    def chain() -> None:
        x = first
        for _ in range(1000):
            x = lz.call(code, [space, x, 0.5], global_size=64)

    report("call", chain, count=1000)


def time_torch(weights: dict[str, Blob], ours: Any) -> None:
    import torch  # type: ignore[import-not-found,unused-ignore]

    functional = torch.nn.functional
    torch.backends.cuda.matmul.allow_tf32 = False
    w = {name: torch.tensor(blob.numpy(), device="cuda") for name, blob in weights.items()}
    wte, wpe = w["wte"].view(-1, WIDTH), w["wpe"].view(-1, WIDTH)
    keys, values = torch.zeros(2, LAYERS, 1, HEADS, CONTEXT, WIDTH // HEADS, device="cuda")
    layers = [
        {name: (w[f"{i}.{name}"].view(-1, len(w[f"{i}.{name}.bias"])).squeeze(), w[f"{i}.{name}.bias"])
         for name in ("ln_1", "ln_2", "qkv", "mix", "up", "down")}
        for i in range(LAYERS)
    ]  # fmt: skip

    def linear(x: Any, weight: Any, bias: Any) -> Any:
        return torch.addmm(bias, x, weight)

    def forward(tokens: Any, position: int) -> Any:
        rows, end = len(tokens), position + len(tokens)
        x = wte[tokens] + wpe[position:end]
        for i, layer in enumerate(layers):
            h = linear(functional.layer_norm(x, (WIDTH,), *layer["ln_1"]), *layer["qkv"])
            q, k, v = h.view(1, rows, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
            keys[i, :, :, position:end], values[i, :, :, position:end] = k, v
            h = functional.scaled_dot_product_attention(
                q, keys[i, :, :, :end], values[i, :, :, :end], is_causal=rows > 1
            )
            x = x + linear(h.transpose(1, 2).reshape(rows, WIDTH), *layer["mix"])
            h = linear(functional.layer_norm(x, (WIDTH,), *layer["ln_2"]), *layer["up"])
            x = x + linear(functional.gelu(h, approximate="tanh"), *layer["down"])
        return functional.layer_norm(x, (WIDTH,), w["ln"], w["ln.bias"]) @ wte.T

    position = DECODED[0]
    prompt, token = torch.tensor(TOKENS, device="cuda"), torch.tensor(TOKENS[position : position + 1])
    report("torch_prefill", lambda: (forward(prompt, 0), torch.cuda.synchronize()))
    report("torch_token", lambda: forward(token.cuda(), position).argmax().item())
    if not np.allclose(forward(token.cuda(), position).cpu().numpy()[0], ours, atol=1e-3):
        sys.exit("gpt2.py: PyTorch's model gives other logits than ours")
    graph, fixed = torch.cuda.CUDAGraph(), token.cuda()
    with torch.cuda.graph(graph):
        best = forward(fixed, position).argmax()
    report("torch_token_graph", lambda: (fixed.copy_(token), graph.replay(), best.item()))


def main() -> None:
    lz = lazycl.Runtime(BACKEND, fusion="always")
    if lz.device.name != sys.argv[4]:
        sys.exit(f"gpt2.py: {BACKEND} is {lz.device.name} here, and not {sys.argv[4]}")
    weights = seeded_weights(lz)
    logits = time_lazycl(Model(lz, weights))
    time_call(lz)
    if not SMOKE and importlib.util.find_spec("torch"):
        time_torch(weights, logits)


if __name__ == "__main__":
    main()
