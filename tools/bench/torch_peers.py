"""Times PyTorch on the first CUDA device, and prints a line "WORK SECONDS" for each work."""

import statistics
import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found,unused-ignore]

NODES = 100
CYCLES = 10


def sample(work: Callable[[], object], at_least: int, seconds: float) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + seconds
    wait = torch.cuda.current_stream().synchronize
    while len(times) < at_least or time.perf_counter() < end:
        start = time.perf_counter()
        work()
        wait()
        times.append(time.perf_counter() - start)
    return times


def report(name: str, work: Callable[[], object]) -> None:
    sample(work, 1, 0)
    sample(work, 0, 0.1)
    print(name, statistics.median(sample(work, 5, 0.3)))


def report_net() -> None:
    """The upload and the download are part of the graph, from pinned memory: its fastest form."""
    i = torch.arange(NODES * NODES, dtype=torch.float64)
    weights = ((i * i + 17 + i * i.sqrt()) % 23 / 23 * 6 - 3).float().reshape(NODES, NODES).cuda()
    first = (i[:NODES] ** 3 % 19 / 19).float().pin_memory()
    last = torch.empty(NODES).pin_memory()

    def frame() -> None:
        state = first.to("cuda", non_blocking=True)
        for _ in range(CYCLES):
            state = torch.sigmoid(weights @ state)
        last.copy_(state, non_blocking=True)

    report("net", frame)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        frame()
    report("net_graph", graph.replay)


def report_matmul(side: int) -> None:
    a, b = torch.rand(2, side, side, device="cuda")
    report(f"matmul_{side}", lambda: a @ b)


def report_matvec(side: int) -> None:
    a, x = torch.rand(side, side, device="cuda"), torch.rand(side, device="cuda")
    report(f"matvec_{side}", lambda: a @ x)


def report_other_products() -> None:
    matrix, vector = torch.rand(16384, 16384, device="cuda"), torch.rand(16384, device="cuda")
    report("matrix_vector", lambda: matrix @ vector)
    report("vector_matrix", lambda: vector @ matrix)
    a, b = torch.rand(2, 4096, 4096, device="cuda", dtype=torch.float64)
    report("matmul_double", lambda: a @ b)


def report_arrays() -> None:
    x = torch.randn(2**16, 1024, device="cuda")
    report("softmax", lambda: x.softmax(-1))
    report("layer_norm", lambda: torch.nn.functional.layer_norm(x, (1024,)))
    report("cumulative_sum", lambda: x.view(-1).cumsum(0))
    report("sort", lambda: x.view(-1).sort(stable=True))


def report_index_add(bins: int) -> None:
    x = torch.rand(2**26, device="cuda")
    places = torch.randint(bins, x.shape, device="cuda", dtype=torch.int32)
    report(f"index_add_{bins}", lambda: torch.zeros(bins, device="cuda").index_add_(0, places, x))


def main() -> None:
    torch.backends.cuda.matmul.allow_tf32 = False
    report_net()
    floats = torch.randn(2**28, device="cuda")
    report("sigmoid", floats.sigmoid)
    report("sum", floats.sum)
    report("exp", torch.randn(2**27, device="cuda", dtype=torch.float64).exp)
    report_matmul(1000)
    report_matmul(4096)
    report_matvec(16384)
    report_other_products()
    report("uniform", floats.uniform_)
    report("normal", floats.normal_)
    report_arrays()
    report_index_add(4096)
    report_index_add(2**20)


if __name__ == "__main__":
    main()
