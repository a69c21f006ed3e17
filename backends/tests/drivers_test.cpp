// Drivers that are missing, odd or failing, seen at the port point.
#include "tests/sandbox.hpp"

#include <lazycl/runtime.hpp>

#include <pthread.h>

#include <cfenv>

namespace {

using namespace lazycl;
using namespace lazycl::nets;

bool is_explained(std::string_view problem) {
    const auto all = devices();
    return std::any_of(all.begin(), all.end(), [&](const DeviceEntry& entry) {
        return !entry.info && !entry.mend.empty() && entry.problem.find(problem) != std::string::npos;
    });
}

bool is_loaded(const char* library) { return dlopen(library, RTLD_LAZY | RTLD_NOLOAD) != nullptr; }

/// Ends the program with Meson's status for a skipped test if there is no PoCL to stand behind the fake.
struct RequirePocl {
    void setup() {
        if (Sandbox::status_of(fork_and_look()) != 0) std::_Exit(77);
    }
    static pid_t fork_and_look() {
        const pid_t child = fork();
        if (child == 0) std::_Exit(dlopen("libpocl.so.2", RTLD_LAZY) == nullptr ? 1 : 0);
        return child;
    }
};

} // namespace

BOOST_TEST_GLOBAL_FIXTURE(RequirePocl);

BOOST_FIXTURE_TEST_SUITE(drivers, Sandbox)

BOOST_AUTO_TEST_CASE(what_works_is_listed_and_the_rest_is_explained) {
    in_child([] {
        BOOST_TEST(is_explained("the platform 'Empty' has no device"));
        BOOST_TEST(is_explained("'Broken' doesn't answer: clGetDeviceIDs failed with CL_OUT_OF_HOST_MEMORY"));
        BOOST_TEST(is_explained("'busy' is not available"));
        BOOST_TEST(is_explained("'embedded' has no compiler"));
        for (const char* name : {"plain", "spinning", "old"}) {
            const auto port = open_backend(backend_of(name));
            BOOST_TEST(port->info().name == name);
            check_adds(*port);
            BOOST_TEST(words_of(*zeros_on(*port, 3)) == Words(3));
        }
        BOOST_CHECK_EXCEPTION(open_backend("icd:4"), BackendUnavailable, says("is 'plain'"));
    });
}

BOOST_AUTO_TEST_CASE(the_default_is_the_gpu_however_odd_its_answers) {
    in_child([] {
        const auto port = open_backend("");
        BOOST_TEST(port->info().backend == "icd:0");
        BOOST_TEST(port->info().name == std::string(4096, 'x'));
        BOOST_TEST(port->info().address_bits == 32U);
        BOOST_TEST(port->info().memory_bytes == 0U);
        check_adds(*port);
    });
}

BOOST_AUTO_TEST_CASE(with_no_platform_pocl_is_opened_from_its_library) {
    list_only("no-such-driver.so");
    in_child([] {
        BOOST_TEST(is_explained("lists no platform"));
        BOOST_CHECK_EXCEPTION(open_backend("icd"), BackendUnavailable, says("/etc/OpenCL/vendors"));
        const auto port = open_backend("");
        BOOST_TEST(port->info().backend == "pocl");
        check_adds(*port);
    });
}

BOOST_AUTO_TEST_CASE(abilities_can_be_hidden) {
    in_child([] {
        const std::string plain = backend_of("plain");
        BOOST_TEST(emulated(open_backend(plain)->info()).empty());
        setenv("LAZYCL_WITHOUT", "atomics64, doubles", 1);
        BOOST_CHECK(
            (emulated(open_backend(plain)->info()) == std::vector<std::string>{"doubles", "atomics64"}));
        BOOST_TEST(open_backend("reference")->info().doubles);
        setenv("LAZYCL_WITHOUT", "double", 1);
        BOOST_CHECK_EXCEPTION(open_backend(plain), ArgumentError,
                              says("LAZYCL_WITHOUT: can't hide 'double'"));
    });
}

BOOST_AUTO_TEST_CASE(an_unknown_driver_is_tested_once_for_each_version) {
    unsetenv("LAZYCL_SELF_TEST");
    const auto info = [] { return open_backend(backend_of("plain"))->info(); };
    in_child([&] {
        BOOST_TEST(info().unfit.empty());
        BOOST_TEST(emulated(info()).empty());
    });
    setenv("FAKE_ICD_FLIP", "1", 1);
    in_child([&] { BOOST_TEST(info().unfit.empty()); });
    in_child([&] {
        fake().driver_version = "2";
        BOOST_TEST(info().unfit.find("driver 2;") != std::string::npos);
        const Runtime lz{{.backend = backend_of("plain")}};
        const Blob y = lz.call("opencl1.2:(global int* out) { *out = 1; }", {.global = 1}, {out(1)});
        BOOST_CHECK_EXCEPTION(lz.eval({y}), Unsupported, says("RESULT(as_uint(a + b)); item 0 gave"));
    });
    unsetenv("FAKE_ICD_FLIP");
}

BOOST_AUTO_TEST_CASE(the_default_passes_over_a_gpu_that_is_unfit) {
    in_child([] {
        fake().embedded_profile = true;
        BOOST_TEST(open_backend("icd:0")->info().unfit.find("embedded profile") != std::string::npos);
        BOOST_TEST(open_backend("")->info().backend == "pocl");
    });
}

BOOST_AUTO_TEST_CASE(reference_loads_no_driver) {
    in_child([] {
        setenv("LAZYCL_BACKEND", "reference", 1);
        check_adds(*open_backend(""));
        BOOST_TEST(!is_loaded("libOpenCL.so.1"));
        BOOST_TEST(!is_loaded("libpocl.so.2"));
    });
}

BOOST_AUTO_TEST_CASE(the_driver_sees_no_zero_size) {
    in_child([] {
        const auto port = open_backend(backend_of("plain"));
        const std::array<std::byte, 4> k{};
        const std::array<CallParam, 2> params{{{CallParam::Kind::output}, {CallParam::Kind::value, k}}};
        BOOST_TEST(port->call(adding(0).ops[0].code, {.global = {0, 1, 1}}, params).at(0).empty());
    });
}

BOOST_AUTO_TEST_CASE(a_chain_sets_only_what_changes_and_makes_few_events) {
    in_child([] {
        const auto port = open_backend(backend_of("plain"));
        BOOST_TEST(words_of(*adding(1, 3000).start(*port).outs[0]) == counting(8, 3000));
        BOOST_TEST(fake().arguments_set == 2);
        BOOST_TEST(fake().events_made < 70);
    });
}

BOOST_AUTO_TEST_CASE(a_buffer_at_a_recycled_address_is_set_again) {
    in_child([] {
        const auto port = open_backend(backend_of("plain"), {.idle_limit = 1});
        for (int i = 0; i < 20; ++i) check_adds(*port);
        BOOST_TEST(fake().arguments_set == 21);
    });
}

BOOST_AUTO_TEST_CASE(a_launch_that_fails_for_memory_trims_the_pool) {
    in_child([] {
        const auto port = open_backend(backend_of("plain"));
        fake().memory = 1000;
        zeros_on(*port, 1000);
        check_adds(*port);
        auto held = zeros_on(*port, 1000);
        BOOST_CHECK_EXCEPTION(adding(1).run(*port), OutOfMemory, says("CL_MEM_OBJECT_ALLOCATION_FAILURE"));
        BOOST_TEST(port->stats().idle_bytes == 0U);
        held.reset();
        check_adds(*port);
    });
}

BOOST_AUTO_TEST_CASE(a_lost_device_takes_its_values_with_it) {
    in_child([] {
        {
            const auto port = open_backend(backend_of("plain"));
            const auto value = adding(1).run(*port)[0];
            fake().lost = true;
            BOOST_CHECK_THROW(adding(2).run(*port), DeviceLost);
            fake().lost = false;
            BOOST_CHECK_THROW(words_of(*value), DeviceLost);
            check_adds(*open_backend(backend_of("plain")));
        }
        BOOST_TEST(fake().live_objects == 0);
    });
}

BOOST_AUTO_TEST_CASE(a_long_wait_sleeps_where_the_driver_would_spin) {
    in_child([] {
        const auto port = open_backend(backend_of("spinning"));
        check_adds(*port);
        const auto result = adding(1).start(*port);
        fake().busy_until = std::chrono::steady_clock::now() + std::chrono::milliseconds{400};
        BOOST_TEST(words_of(*result.outs[0]) == counting(8, 1));
        BOOST_TEST(fake().spinning_waits == 0);
        BOOST_TEST(fake().polls_in_last_100ms < 1000);
    });
}

BOOST_AUTO_TEST_CASE(exit_is_clean_with_work_queued) {
    setenv("POCL_KERNEL_CACHE", "0", 1); // so that its threads are compiling when the process exits
    in_child([] {
        static DependResult destroyed_after_the_driver;
        static auto* const never_destroyed = new DependResult;
        const auto port = open_backend("pocl");
        destroyed_after_the_driver = adding(1, 100).start(*port);
        auto net = adding(1);
        net.ops[0].fork.global[0] = 7;
        *never_destroyed = net.start(*port);
    });
    unsetenv("POCL_KERNEL_CACHE");
}

BOOST_AUTO_TEST_CASE(pocl_ignores_the_flags_and_stack_size_that_it_is_opened_with) {
    list_only("libpocl.so.2");
    const auto code = code_of(R"(kernel void k(global uint* out, float one) {
        double a[7][512];
        for (int i = 0; i < 7 * 512; ++i) a[i / 512][i % 512] = i + get_global_id(0);
        barrier(CLK_GLOBAL_MEM_FENCE);
        size_t i = get_global_id(0);
        out[i] = i == 0 ? as_uint(one + 0x1p-30f) : i == 1 ? as_uint(one / 0) : (uint)a[i % 7][i % 512];
    })",
                              "k");
    Words expected{0x3f800000, 0x7f800000};
    for (std::uint32_t i = 2; i < 4096; ++i) expected.push_back(i % 7 * 512 + i % 512 + i);
    for (const char* backend : {"pocl", "icd"})
        in_child([&] {
            pthread_attr_t small;
            pthread_getattr_default_np(&small);
            pthread_attr_setstacksize(&small, 2 << 20);
            pthread_setattr_default_np(&small);
            pthread_attr_destroy(&small);
            std::fesetround(FE_UPWARD);
            feenableexcept(FE_DIVBYZERO);
            const auto port = open_backend(backend);
            BOOST_REQUIRE(port->info().private_bytes >= 7 * 512 * 8 * 128);
            const float one = 1;
            const std::array<CallParam, 2> params{
                {{CallParam::Kind::output, {}, 4 * 4096},
                 {CallParam::Kind::value, std::as_bytes(std::span{&one, 1})}}};
            const auto out = port->call(code, {.global = {4096, 1, 1}, .local = {128, 1, 1}}, params).at(0);
            BOOST_CHECK(words_of(*host_mem(out, nullptr)) == expected);
        });
}

BOOST_AUTO_TEST_SUITE_END()
