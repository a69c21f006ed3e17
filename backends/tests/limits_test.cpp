// Requests that would make PoCL end the process, and callers whose threads are unfit to run kernels on.
#include "tests/sandbox.hpp"
#include "tests/support.hpp"

#include <fmt/core.h>

#include <sys/resource.h>

#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace limits_tests {

using namespace lazycl;
using test::check_equal;
using test::check_throws;

/// `body` has `o` to write, `x`, which holds 1 to 4, and its id `i`.
Blob run(const Runtime& lz, const Launch& launch, const std::string& body, const std::string& helpers = "") {
    auto result = lz.call(fmt::format("opencl1.2:{} (global int* o, global const int* x) {{"
                                      "const size_t i = get_global_id(0); {} }}",
                                      helpers, body),
                          launch, {out(2), lz.wrap(test::counting(4, 1))});
    lz.eval({result});
    return result;
}

/// Gives {7, 0}.
std::string with_array(std::size_t bytes) {
    return fmt::format("int a[{}]; a[x[0]] = 7; a[x[1]] = 0; if (i < 2) o[i] = a[x[i]];", bytes / 4);
}

void enter_an_odd_fp_mode() {
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
#ifdef __x86_64__
    _mm_setcsr(_mm_getcsr() | 0x8040); // subnormal operands and results are zero
#endif
}

void limit_file_size(rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &limit);
}

struct PoclSandbox : Sandbox {
    PoclSandbox() {
        list_only("libpocl.so.2");
        setenv("LAZYCL_CACHE_LIMIT", "0", 1);
    }
};

BOOST_FIXTURE_TEST_SUITE(limits, PoclSandbox)

BOOST_AUTO_TEST_CASE(private_memory_fits_or_is_refused) {
    in_child([] {
        const Runtime lz{{.backend = "pocl"}};
        const std::size_t room = lz.device().private_bytes;
        std::string vectors = "barrier(CLK_LOCAL_MEM_FENCE); if (i == 0) *o = 0";
        for (std::size_t v = 0; v < 3 * room / 4096 / 128; ++v)
            vectors = fmt::format("double16 v{0} = x[i & 1]; v{0}[x[0]] = i; {1} + v{0}[x[1]]", v, vectors);
        const auto by_value = fmt::format("typedef struct {{ int a[{}]; }} S;"
                                          "int f(S s, int k) {{ s.a[k]++; return s.a[2 * k]; }}",
                                          room / 4 / 4);
        std::string calls = "S s; s.a[x[0]] = 1; *o = 0";
        for (int call = 0; call < 12; ++call) calls += fmt::format(" + f(s, x[{}])", call % 4);

        for (const Math math : {Math::strict, Math::native}) {
            const auto check_refused = [&](std::size_t group, const std::string& body,
                                           const std::string& helpers) {
                check_throws<Unsupported>(
                    [&] { run(lz, {.global = group, .local = group, .math = math}, body, helpers); },
                    {"private memory"});
            };
            check_refused(1, with_array(3 * room), "");
            check_refused(4096, vectors + ";", "");
            check_refused(1, calls + ";", by_value);
            check_equal(run(lz, {.global = 2, .math = math}, with_array(room - 4096)), std::vector{7, 0});
        }
        // By itself PoCL would make one group of these.
        check_equal(run(lz, {.global = 4096, .math = Math::native}, with_array(room / 512)),
                    std::vector{7, 0});
    });
}

BOOST_AUTO_TEST_CASE(private_bytes_is_true_of_threads_that_were_started_before) {
    in_child([] {
        const std::size_t first = open_backend("icd")->info().private_bytes;
        BOOST_TEST(first >= std::size_t{4} << 20);
        BOOST_TEST(open_backend("pocl")->info().private_bytes == first);
    });
}

BOOST_AUTO_TEST_CASE(too_many_groups_and_too_much_local_memory_are_refused) {
    in_child([] {
        const Runtime lz{{.backend = "pocl"}};
        const std::string body = "if (i < 2) o[i] = 1 + get_local_id(0);";
        constexpr std::size_t half = std::size_t{1} << 16;
        for (const Launch& launch : {Launch{.global = half * half, .local = 1, .math = Math::native},
                                     Launch{.global = {half, half}, .local = {1, 1}, .math = Math::native},
                                     Launch{.global = half * half * half, .math = Math::native}})
            check_throws<Unsupported>([&] { run(lz, launch, body); }, {"work-groups"});
        const auto tile =
            fmt::format("local char a[{}]; a[x[i]] = 1; barrier(CLK_LOCAL_MEM_FENCE); *o = a[x[1]];",
                        4 * lz.device().local_bytes);
        check_throws<Unsupported>([&] { run(lz, {.global = 1, .math = Math::native}, tile); },
                                  {"'local' memory"});
        check_equal(run(lz, {.global = 2, .local = 2, .math = Math::native}, body), std::vector{1, 2});
    });
}

BOOST_AUTO_TEST_CASE(a_compile_without_room_on_disk_fails_and_works_later) {
    in_child([&] {
        setenv("POCL_CACHE_DIR", (folder / "pocl").c_str(), 1);
        const Runtime lz{{.backend = "pocl"}};
        const auto attempt = [&](std::size_t group) {
            return run(lz, {.global = 2, .local = group, .math = Math::native}, "o[i] = x[i];");
        };
        for (const std::size_t group : {1, 2}) { // the second needs only machine code
            limit_file_size(4096);
            std::string message;
            try {
                attempt(group);
            } catch (const EvaluationError& error) {
                message = error.what();
            }
            limit_file_size(RLIM_INFINITY);
            BOOST_TEST(message.find("POCL_CACHE_DIR") != std::string::npos, message);
            check_equal(attempt(group), std::vector{1, 2});
        }
    });
}

BOOST_AUTO_TEST_CASE(a_compiler_that_calls_exit_ends_the_process) {
    const int status = status_of(start_child([] {
        alarm(60);
        const auto port = std::make_shared<test::Relay>(open_backend("reference"));
        port->before_prepare = [](const KernelCode&) { std::exit(3); };
        const Runtime lz{port};
        lz.start({test::add(lz, lz.wrap(test::counting(1)), 1)}).wait();
    }));
    BOOST_TEST((WIFEXITED(status) && WEXITSTATUS(status) == 3), status);
}

BOOST_AUTO_TEST_CASE(a_device_without_threads_takes_neither_the_callers_stack_nor_its_mode) {
    in_child([] {
        setenv("POCL_DEVICES", "basic", 1);
        const Runtime lz{{.backend = "pocl"}};
        test::on_small_stack([&] {
            enter_an_odd_fp_mode();
            for (const Math math : {Math::strict, Math::native}) {
                check_equal(run(lz, {.global = 2, .math = math}, with_array(1 << 22)), std::vector{7, 0});
                check_equal(run(lz, {.global = 1, .math = math},
                                "o[0] = as_int(x[0] + 0x1p-30f) + isinf(1.0f / (x[0] - 1));"
                                "o[1] = as_int(as_float(x[3]) * x[1]);"),
                            std::vector{0x3f800001, 8});
            }
            BOOST_TEST(std::fegetround() == FE_UPWARD);
        });
    });
}

BOOST_FIXTURE_TEST_CASE(no_driver_and_no_port_is_called_in_the_callers_mode, Sandbox) {
    in_child([] {
        enter_an_odd_fp_mode();
        const auto port = std::make_shared<test::Relay>(open_backend(backend_of("plain")));
        check_adds(*port->device);
        std::atomic<int> calls_to_nearest = 0;
        port->before_dependnet = [&] { calls_to_nearest += std::fegetround() == FE_TONEAREST ? 1 : 0; };
        port->before_prepare = [&](const KernelCode&) { port->before_dependnet(); };
        check_equal(run(Runtime{port}, {.global = 2}, "o[i] = x[i];"), std::vector{1, 2});
        BOOST_TEST(calls_to_nearest == 2);
        BOOST_TEST(!fake().saw_another_fp_mode);
        BOOST_TEST(std::fegetround() == FE_UPWARD);
        BOOST_TEST(fegetexcept() == FE_DIVBYZERO);
    });
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace limits_tests
