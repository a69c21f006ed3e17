"""Element-wise functions, promotion and whole expressions, against NumPy."""

import itertools
import math

import lazycl
import lazycl.array as xp
import numpy as np
import pytest
from array_support import DTYPES, FMA, INTEGERS, REALS, edges, same, sample

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

# Those whose bits IEEE 754 or the integers fix, by the kinds of dtype that they take.
EXACT_UNARY = {
    "biuf": "abs isfinite isinf isnan logical_not",
    "iuf": "ceil floor trunc round negative positive sign square",
    "biu": "bitwise_invert",
    "f": "reciprocal signbit sqrt",
}
EXACT_BINARY = {
    "biuf": "add multiply divide equal not_equal less less_equal greater greater_equal logical_and "
    "logical_or logical_xor",
    "iuf": "subtract remainder fmod",
    "biu": "bitwise_and bitwise_or bitwise_xor maximum minimum fmax fmin",
    "iu": "floor_divide bitwise_left_shift bitwise_right_shift",
    "f": "copysign nextafter",
}


def names(table, dtype):
    return [name for kinds, some in table.items() if dtype.kind in kinds for name in some.split()]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_exact_functions_match_numpy_on_every_pair_of_edges(ref, dtype):
    values = edges(dtype)
    x = xp.asarray(values, device=ref)
    for name in names(EXACT_UNARY, dtype):
        same(getattr(xp, name)(x), getattr(np, name)(values), name)
    for name in names(EXACT_BINARY, dtype):
        same(getattr(xp, name)(x[:, None], x), getattr(np, name)(values[:, None], values), name)
    for to in DTYPES:
        if dtype.kind != "f" or to.kind in "bf":
            same(xp.astype(x, to), values.astype(to), to)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_real_cases_that_numpy_leaves_open(ref, dtype):
    def of(*values):
        return xp.asarray(values, dtype=dtype, device=ref)

    inf, nan = math.inf, math.nan
    finite = edges(dtype)[np.isfinite(edges(dtype))]
    same(of(*finite)[:, None] // finite, finite[:, None] // finite)
    same(of(inf, -inf, 1, -1, inf) // of(2, 2, -inf, -inf, inf), np.array([inf, -inf, -0.0, 0, nan], dtype))
    a, b = of(nan, 1, 0.0, -0.0, 2), of(1, nan, -0.0, 0.0, 3)
    same(xp.maximum(a, b), np.array([nan, nan, 0, 0, 3], dtype))
    same(xp.minimum(a, b), np.array([nan, nan, -0.0, -0.0, 2], dtype))
    same(xp.logaddexp(of(inf, -inf, inf, nan), of(inf, -inf, 1, inf)), np.array([inf, -inf, inf, nan], dtype))
    same(xp.astype(of(nan, inf, -inf, -2.7), xp.int8), np.int8([0, 127, -128, -2]))
    assert xp.signbit(xp.copysign(of(nan, nan), of(-1, 1))).numpy().tolist() == [True, False]
    assert (-of(nan)).numpy().tobytes() == (-np.array([nan], dtype)).tobytes()


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_integer_powers(ref, dtype):
    values = edges(dtype)
    x = xp.asarray(values, device=ref)
    same(x[:, None] ** values[values >= 0], values[:, None] ** values[values >= 0])
    if dtype.kind == "i":
        same(xp.asarray([1, -1, 2, 0], dtype=dtype, device=ref) ** -3, np.array([1, -1, 0, 0], dtype))


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_math_functions_are_those_of_kernels(ref, dtype):
    rng = np.random.default_rng(1)
    a, b = (sample(rng, 40, dtype, 0.3) for _ in range(2))
    n = rng.integers(-4, 5, 40)
    x, real = xp.asarray(a, device=ref), ref.wrap(a).type

    def check(got, expression):
        code = f"""opencl1.2:(global double* out, global {real}* as, global {real}* bs,
            global long* ns) {{
            int i = get_global_id(0), n = ns[i], k; {real} a = as[i], b = bs[i], r;
            out[i] = {expression}; }}"""
        same(
            got,
            ref.call(code, [lazycl.out(40), a, b, n], global_size=40).numpy().astype(got.dtype),
            expression,
        )

    unary = """acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp10
        exp2 expm1 ilogb lgamma log log10 log1p log2 logb rsqrt sigmoid sigmoid_derivative sin sinh sinpi tan
        tanh tanh_derivative tanpi tgamma"""
    for name in unary.split():
        check(getattr(xp, name)(x), f"{name}(a)")
    for name in "atan2 atan2pi fdim fmax fmin hypot maxmag minmag pow powr".split():
        check(getattr(xp, name)(x, b), f"{name}(a, b)")
    for name in ("ldexp", "pown", "rootn"):
        check(getattr(xp, name)(x, n), f"{name}(a, n)")
    check(x**2, "pow(a, 2)")
    check(xp.round_away(x), "round(a)")
    check(xp.exp_fdlibm(x), "exp_fdlibm((double)a)")
    check(xp.fract(x), "fract(a, &r)")
    check(xp.remquo(x, b)[0], "remquo(a, b, &k)")
    check(xp.remquo(x, b)[1], "(remquo(a, b, &k), k)")
    check(xp.lgamma_r(x)[1], "(lgamma_r(a, &k), k)")
    for got, expected in zip(xp.frexp(x) + xp.modf(x), np.frexp(a) + np.modf(a), strict=True):
        same(got, expected)
    same(xp.fma(x, b, x), FMA[dtype](a, b, a))
    np.testing.assert_allclose(xp.logaddexp(x, b), np.logaddexp(a, b), rtol=1e-5, atol=1e-7)


def test_promotion_is_numpys(ref):
    for a, b in itertools.product(DTYPES, DTYPES):
        x, y = xp.ones(1, dtype=a, device=ref), xp.ones(1, dtype=b, device=ref)
        if np.uint64 in (a, b) and "i" in (a.kind, b.kind):
            with pytest.raises(TypeError, match="no type holds both"):
                x + y
            continue
        assert (x + y).dtype == xp.result_type(x, b) == np.result_type(a, b)
        assert xp.can_cast(a, b) == np.can_cast(a, b)
    for dtype, number in itertools.product(DTYPES, (True, 3, 0.1)):
        same(number * xp.ones(2, dtype=dtype, device=ref), number * np.ones(2, dtype))
        assert xp.result_type(dtype, number) == np.result_type(dtype, number)
    same(xp.ones(1, dtype=xp.float32, device=ref) * 10**30, np.float32([1e30]))
    same(xp.ones(1, dtype=xp.float32, device=ref) * np.float64(0.1), np.float64([0.1]))
    for number in (256, -1, 10**30):
        with pytest.raises(lazycl.ArgumentError, match="uint8 can't hold"):
            xp.ones(1, dtype=xp.uint8, device=ref) + number


def random_view(rng, x, a):
    match rng.integers(5):
        case 0:
            axes = rng.permutation(a.ndim).tolist()
            return xp.permute_dims(x, axes), a.transpose(axes)
        case 1:
            key = tuple(slice(None, None, int(rng.choice([1, -1, 2, -2]))) for _ in a.shape)
            return x[key], a[key]
        case 2 if a.ndim > 0:
            return x[..., -1], a[..., -1]
        case 3:
            shape = (*rng.permutation(a.shape).tolist(), 1)[: rng.integers(a.ndim, a.ndim + 2)]
            return xp.reshape(x, shape), a.reshape(shape)
    return xp.broadcast_to(x, (2, *a.shape)), np.broadcast_to(a, (2, *a.shape))


def random_expression(rng, lz, steps):
    """Pairs of an array and what NumPy makes of the same steps."""
    dtypes = [dtype for dtype in DTYPES if dtype != np.uint64]
    start = sample(rng, tuple(rng.integers(1, 5, rng.integers(5))), rng.choice(dtypes), 0.1)
    made = [(xp.asarray(start, device=lz), start)]
    for _ in range(steps):
        x, a = made[-1]
        if rng.random() < 0.3 and a.size < 500 and a.ndim < 7:
            made.append(random_view(rng, x, a))
            continue
        y, b = made[rng.integers(len(made))]
        if b.shape != a.shape or rng.random() < 0.5:
            shape = [size if rng.random() < 0.7 else 1 for size in a.shape[rng.integers(a.ndim + 1) :]]
            y = b = sample(rng, shape, rng.choice(dtypes), 0.1)
        name = rng.choice([n for n in names(EXACT_BINARY, np.result_type(a, b)) if n != "copysign"])
        if a.dtype.kind != "f" or b.dtype.kind != "f":
            name = "add" if name == "nextafter" else name
        made.append((getattr(xp, name)(x, y), getattr(np, name)(a, b)))
        if made[-1][1].dtype == bool:
            made.append((xp.where(made[-1][0], x, y), np.where(made[-1][1], a, b)))
    return made


def test_random_expressions_match_numpy(lz):
    for seed in range(80 if lz.device.backend == "reference" else 6):
        rng = np.random.default_rng(seed)
        made = random_expression(rng, lz, rng.choice([5, 8, 12, 20, 100]) if seed > 5 else 10)
        same(*made[-1], seed)


def test_an_expression_is_one_kernel_for_all_sizes(lz):
    def run(rows, columns, k):
        a, b = sample(np.random.default_rng(0), (rows, columns), "f4"), np.arange(columns, dtype="f4")
        x = xp.asarray(a, device=lz)
        before = lz.stats
        same(xp.sqrt(abs(x * b - k)) / (x * x + 1) - x, np.sqrt(abs(a * b - k)) / (a * a + 1) - a)
        return lz.stats.launches - before.launches, lz.stats.compiles - before.compiles

    assert run(3, 5, 0.5)[0] == 1
    assert run(70, 33, math.inf) == (1, 0)


def test_long_chains_are_cut_into_kernels(ref):
    x, a = xp.asarray([1, 2, 3], device=ref), np.array([1, 2, 3])
    nothing = x[:0]
    for i in range(5000):
        x, a, nothing = x * x + i, a * a + i, nothing + 1
    same(x, a)
    assert nothing.shape == (0,) and ref.stats.launches < 500


def test_numpy_operands_stay_lazy(ref):
    a = np.float32([1, 2, 3])
    x = xp.asarray(a, device=ref)
    results = [a + x, np.float32(2) * x, np.sqrt(x), a @ x, np.sum(x), np.all(a == x), a < x]
    assert ref.stats.launches == 0 and all(result.device is ref for result in results)
    a[:] = 0
    for got, expected in zip(results, [2 * x, 2 * x, xp.sqrt(x), x @ x, xp.sum(x), True, x < x], strict=True):
        same(got, expected)
    with pytest.raises(TypeError, match="a = a \\+ x"):
        a += x


def test_wrong_shapes_and_types_are_refused_at_once(ref):
    x = xp.zeros((2, 3), device=ref)
    for action in (lambda y: x + y, lambda y: x @ y, lambda y: xp.concat([x, y]), lambda y: xp.stack([x, y])):
        with pytest.raises(lazycl.ArgumentError, match=r"\(2, 3\) and \(4, 5\)"):
            action(xp.zeros((4, 5), device=ref))
    for action, message in [
        (lambda: x & x, "bitwise_and: it doesn't take float64"),
        (lambda: xp.asarray([1j], device=ref), "complex128"),
        (lambda: xp.add(1, 2), "must be an array"),
        (lambda: bool(x), r"\(2, 3\) is not one number"),
        (lambda: x + "a", "unsupported operand"),
    ]:
        with pytest.raises(TypeError, match=message):
            action()
    for shape in ((2**40, 2**40), (1,) * 65, (-2,)):
        with pytest.raises(lazycl.ArgumentError):
            xp.zeros(shape, device=ref)
    with pytest.raises(AttributeError, match="complex types are left out"):
        _ = xp.complex64
