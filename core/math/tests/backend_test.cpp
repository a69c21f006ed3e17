// Kernels against the host build, which host_test.cpp holds to the oracles.
#include "math/bits.hpp"
#include "math/tests/on_backend.hpp"
#include "math/tests/oracle.hpp"

#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>

#include <boost/test/unit_test.hpp>

#include <cmath>

using namespace lazycl;
using namespace lazycl::math;
using namespace lazycl::math::test;

namespace {

void check_agreement(int bits, const Runtime& runtime = Runtime{}, bool only_guessed = false) {
    std::vector<CaseList> lists;
    for (const Function& f : functions()) {
        if (f.bits != bits || (only_guessed && !has_function("lzm_" + f.name + "_floats_f32"))) continue;
        std::vector<Operands> cases = edge_cases(f);
        for (const auto& more : {random_cases(f, 500, 3), constructed_cases(f), hard_cases(f, 16)})
            cases.insert(cases.end(), more.begin(), more.end());
        lists.push_back({&f, std::move(cases)});
    }
    const std::vector<Result> results = run_on(runtime, lists);
    auto result = results.begin();
    for (const CaseList& list : lists) {
        const HostFunction host = host_function(list.function->symbol());
        int failures = 0;
        for (const auto& arguments : list.cases) {
            if (*result++ != run_on_host(host, arguments) && ++failures <= 3)
                BOOST_ERROR(list.function->describe(arguments) << " differs from the host's");
        }
    }
    BOOST_TEST((result == results.end()));
}

} // namespace

BOOST_AUTO_TEST_CASE(every_float_function_has_the_hosts_bits) { check_agreement(32); }

BOOST_AUTO_TEST_CASE(so_has_each_by_the_way_that_the_device_doesnt_take) {
    check_agreement(32, with_doubles(!Runtime{}.device().slow_doubles), true);
}

BOOST_AUTO_TEST_CASE(the_way_can_be_forced_and_a_timing_is_kept) {
    const auto is_slow = [](const char* setting) {
        setenv("LAZYCL_DOUBLES", setting, 1);
        const std::shared_ptr<void> unset{nullptr, [](void*) { unsetenv("LAZYCL_DOUBLES"); }};
        return open_backend("")->info().slow_doubles;
    };
    BOOST_TEST(is_slow("slow"));
    BOOST_TEST(!is_slow("quick"));
    BOOST_TEST(is_slow("timed") == is_slow("timed"));
    BOOST_CHECK_THROW(is_slow("fast"), ArgumentError);
}

BOOST_AUTO_TEST_CASE(every_double_function_has_the_hosts_bits) { check_agreement(64); }

BOOST_AUTO_TEST_CASE(each_lane_of_a_vector_is_correctly_rounded) {
    const Runtime runtime;
    const std::vector<double> x{-738.483546534767, 0x1p-52, -0x1p-53, 1, 709.5, -3.25, 800, -0.0};
    const char* const code =
        R"(opencl1.2:(global double8* exps, global float8* sigmoids, global const double8* x) {
        *exps = exp(*x);
        *sigmoids = sigmoid(convert_float8(*x));
    })";
    const Outputs outputs = runtime.call_all(code, {.global = 1}, {out(1), out(1), runtime.wrap(x)});
    const auto exps = outputs["exps"].as<double>().to_vector<double>();
    const auto sigmoids = outputs["sigmoids"].as<float>().to_vector<float>();
    BOOST_TEST(exps[0] == std::ldexp(386.0, -1074));
    for (std::size_t i = 0; i < x.size(); ++i) {
        BOOST_TEST(to_bits(exps[i]) == to_bits(oracle::exp(x[i])));
        BOOST_TEST(to_bits(sigmoids[i]) == to_bits(oracle::sigmoid(static_cast<float>(x[i]))));
    }
}
