#pragma once

#include "tests/relay.hpp"

#include <lazycl/lazycl.hpp>
#include <lazycl/ops.hpp>

#include <boost/test/unit_test.hpp>

#include <cmath>
#include <limits>
#include <random>

namespace ops_test {

using namespace lazycl;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
constexpr T nan = std::numeric_limits<T>::quiet_NaN();
/// Negative and with a payload, so that a result that merely passes it on shows.
template <class T>
const T odd_nan = std::bit_cast<T>(~Bits<T>{0} - 5);

template <class T>
T canonical(T x) {
    return std::isnan(x) ? nan<T> : x;
}

/// Of both signs and many magnitudes, so that another order of arithmetic gives other bits.
template <class T>
std::vector<T> scattered(std::size_t count, std::uint64_t seed) {
    std::mt19937_64 generator{seed};
    std::vector<T> values(count);
    for (T& value : values) {
        const auto bits = static_cast<std::int64_t>(generator());
        value = std::ldexp(static_cast<T>(bits), -60 - static_cast<int>(bits & 7));
    }
    return values;
}

/// The documented tree: the largest power of two that leaves something, and then the rest.
template <class T>
T tree_sum(const T* x, std::size_t count) {
    if (count <= 1) return count == 0 ? T{0} : *x;
    const std::size_t left = std::bit_floor(count - 1);
    return tree_sum(x, left) + tree_sum(x + left, count - left);
}

template <class T>
void check_bits(const Blob& blob, const std::vector<T>& expected) {
    BOOST_REQUIRE(blob.type() == type_of<T>());
    const auto got = blob.to_vector<T>();
    BOOST_REQUIRE_EQUAL(got.size(), expected.size());
    std::size_t i = 0;
    while (i < got.size() && std::bit_cast<Bits<T>>(got[i]) == std::bit_cast<Bits<T>>(expected[i])) ++i;
    if (i < got.size())
        BOOST_ERROR("element " << i << " is " << std::hexfloat << got[i] << ", not " << expected[i]);
    BOOST_CHECK(blob.reproducible());
}

template <class Call>
void check_refused(Call call, std::string_view cause) {
    BOOST_CHECK_EXCEPTION(call(), ArgumentError, [&](const ArgumentError& error) {
        BOOST_TEST_INFO(error.what());
        return std::string_view{error.what()}.find(cause) != std::string_view::npos;
    });
}

/// The suite's backend, opened once so that each kernel compiles once.
inline const std::shared_ptr<OpenCL>& backend() {
    static const auto port = open_backend("");
    return port;
}

/// Fusion has tests of its own, and would compile a kernel for each forest here.
inline Runtime plain_runtime(std::shared_ptr<OpenCL> port = backend()) {
    return Runtime{std::move(port), {.fusion = Fusion::never}};
}

/// The suite's backend under another description, so that any driver runs the kernels of every path.
class Disguise : public test::Relay {
public:
    /// As PoCL or NVIDIA, whose tuned kernels run as written.
    explicit Disguise(DeviceInfo::Kind kind) : Relay(backend()) {
        claimed.kind = kind;
        claimed.vendor = "NVIDIA Corporation";
        claimed.name = "pthread-haswell";
        claimed.driver = "580.1";
    }

    DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                std::span<const DependParam> outs) override {
        for (const DependOp& op : ops)
            if (op.code) {
                last_kernel = *op.code;
                last_fork = op.fork;
            }
        return Relay::call_dependnet(ins, ops, outs);
    }

    KernelCode last_kernel;
    ForkSize last_fork;
};

/// A backend that is strict by itself never gets tuned kernels.
inline boost::test_tools::assertion_result has_driver(boost::unit_test::test_unit_id /*test*/) {
    return !backend()->info().strict;
}
inline boost::test_tools::assertion_result has_no_driver(boost::unit_test::test_unit_id /*test*/) {
    return backend()->info().strict;
}

} // namespace ops_test
