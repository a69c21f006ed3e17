// The same drivers, and the two example ports, seen through the Runtime and the program.
#include "example_backend/direct_port.hpp"
#include "tests/sandbox.hpp"

#include <lazycl/lazycl.hpp>

#include <fcntl.h>

namespace {

using lazycl::Blob;
using lazycl::Runtime;
using lazycl::nets::counting;

constexpr int launch_out_of_memory = -4, out_of_resources = -5, invalid_operation = -59;

/// 0, 1, 2 and so on, plus `k`. The kernel may leave elements unwritten, so its output is zeroed first.
Blob added(const Runtime& lz, const Blob& x, unsigned k) {
    return lz.call(R"(opencl1.2:(global uint* out, global const uint* x, uint k) {
        size_t i = get_global_id(0);
        if (k != 0) out[i] = x[i] + k;
    })",
                   {.global = x.size()}, {lazycl::out(x.size()), x, k});
}

/// Uploads, zeros, two branches of kernels, copies and a download. Its value is 0 to 127, plus 3.
Blob typical_job(const Runtime& lz) {
    const auto x = lz.wrap(counting(64));
    return lazycl::concat({added(lz, added(lz, x, 1), 2), added(lz, x, 67)});
}

/// Runs the job on a new Runtime with one call failing, and says whether it got as far as that call.
bool survives_failure_of_call(const std::string& backend, long call, int code) {
    auto& fake = Sandbox::fake();
    fake.calls = 0;
    fake.failure_code = code;
    fake.failing_call = call;
    const auto once_more_if_it_fails = [](const auto& step) {
        try {
            return step();
        } catch (const lazycl::Error& error) {
            BOOST_TEST(lazycl::nets::says("CL_")(error), error.what());
            return step();
        }
    };
    {
        const auto lz = once_more_if_it_fails([&] { return Runtime{{backend, lazycl::Fusion::never}}; });
        const auto result = typical_job(lz);
        BOOST_TEST(once_more_if_it_fails([&] { return result.to_vector<std::uint32_t>(); }) ==
                   counting(128, 3));
    }
    BOOST_TEST(fake.live_objects == 0);
    return fake.calls > call;
}

struct ProgramSandbox : Sandbox {
    /// Runs the `lazycl` program, checks its exit status, and returns what it printed.
    [[nodiscard]] std::string output_of(std::vector<const char*> args, int status, const char* variable,
                                        const std::string& value) const {
        const auto log = folder / "output";
        args.insert(args.begin(), LAZYCL_PROGRAM);
        args.push_back(nullptr);
        const int ended = status_of(start_child([&] {
            setenv(variable, value.c_str(), 1);
            setenv("LAZYCL_CACHE_LIMIT", "0", 1);
            dup2(creat(log.c_str(), 0600), STDOUT_FILENO);
            execv(args[0], const_cast<char**>(args.data()));
        }));
        auto output = lazycl::base::read_file(log);
        BOOST_TEST((WIFEXITED(ended) && WEXITSTATUS(ended) == status), ended << " after:\n" << output);
        return output;
    }
};

void check_has(const std::string& output, const char* part) {
    BOOST_TEST(output.find(part) != std::string::npos, "no '" << part << "' in:\n" << output);
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(runtime, ProgramSandbox)

BOOST_AUTO_TEST_CASE(each_driver_call_of_a_job_fails_in_turn) {
    const std::tuple<const char*, int, bool> rounds[]{{"plain", out_of_resources, false},
                                                      {"spinning", invalid_operation, true},
                                                      {"plain", launch_out_of_memory, true}};
    for (const auto& round : rounds)
        in_child([&] {
            const auto [device, code, cached] = round;
            if (!cached) setenv("LAZYCL_CACHE_LIMIT", "0", 1);
            const auto backend = backend_of(device);
            survives_failure_of_call(backend, -1, code);
            // How often a wait polls varies, so the loop ends at the first job that is over before the
            // failure.
            long call = 0;
            for (bool reached = true; reached && call < 100; ++call) {
                BOOST_TEST_CONTEXT("call " << call << " fails with " << code) {
                    reached = survives_failure_of_call(backend, call, code);
                }
            }
            BOOST_TEST(call > 25);
        });
}

BOOST_AUTO_TEST_CASE(a_full_device_spills_then_fails_and_the_blob_is_read_later) {
    in_child([] {
        constexpr std::size_t count = 1024;
        const Runtime lz{{backend_of("plain"), lazycl::Fusion::never}};
        const auto x = lz.wrap(counting(count));
        std::vector<Blob> held;
        fake().memory = 3 * 4 * count;
        for (unsigned k = 1; k <= 6; ++k) lz.eval({held.emplace_back(added(lz, x, k))});
        BOOST_TEST(lz.stats().spills > 0U);
        for (unsigned k = 1; k <= 6; ++k)
            BOOST_TEST(held[k - 1].to_vector<std::uint32_t>() == counting(count, k));

        fake().memory = 100;
        const auto late = added(lz, x, 9);
        BOOST_CHECK_THROW(lz.eval({late}), lazycl::OutOfMemory);
        fake().memory = SIZE_MAX;
        BOOST_TEST(late.to_vector<std::uint32_t>() == counting(count, 9));
    });
}

BOOST_AUTO_TEST_CASE(a_flipped_bit_fails_conform_and_verify_finds_it) {
    check_has(
        output_of({"conform", "--backend", "icd:1", "--group", "rules: integers"}, 1, "FAKE_ICD_FLIP", "1"),
        "DOES NOT CONFORM");
    const auto job = folder / "job.json";
    lazycl::base::write_file(job, {R"({"lazycl": 1, "outputs": ["second"], "blobs": {
        "first": {"code": "opencl1.2:(global int* o) { o[get_global_id(0)] = 4; }", "global": [2]},
        "second": {"code": "opencl1.2:(global int* o, global const int* a) { o[get_global_id(0)] = a[1]; }",
                   "global": [2], "args": {"a": "first"}}}})"});
    const auto report = output_of({"verify", job.c_str(), "--backend", "reference", "--backend", "icd:1"}, 1,
                                  "FAKE_ICD_FLIP", "1");
    check_has(report, "'first'");
    check_has(report, "element 0");
}

BOOST_AUTO_TEST_CASE(with_no_loader_icd_is_explained_and_pocl_works) {
    lazycl::base::write_file(folder / "libOpenCL.so.1", {"This hides the real one.\n"});
    const char* others = std::getenv("LD_LIBRARY_PATH");
    const std::string path = others != nullptr ? folder.string() + ":" + others : folder.string();
    const auto listing = output_of({"devices"}, 0, "LD_LIBRARY_PATH", path);
    check_has(listing, "Install an OpenCL loader");
    const auto job = std::string{std::getenv("LAZYCL_TESTDATA")} + "/jobs/step.json";
    check_has(output_of({"run", job.c_str(), "--json"}, 0, "LD_LIBRARY_PATH", path), "\"pocl\"");
}

BOOST_AUTO_TEST_CASE(the_example_plugin_conforms) {
    list_only("libpocl.so.2");
    // The other groups try the driver behind the port, as the suite `pocl` does.
    check_has(output_of({"conform", "--backend", "example", "--group", "port", "--group", "calls", "--group",
                         "bounds", "--group", "images", "--group", "rules: work-groups"},
                        0, "LAZYCL_PLUGIN_PATH", TEST_FOLDER),
              "0 rightly refused, 0 failed");
}

BOOST_AUTO_TEST_CASE(a_runtime_works_on_the_direct_port) {
    in_child([] {
        const Runtime lz{std::make_shared<example::DirectPort>(lazycl::open_backend("reference"))};
        const auto first = typical_job(lz);
        lz.eval({first});
        lz.use(std::make_shared<example::DirectPort>(lazycl::open_backend("pocl")));
        BOOST_TEST(added(lz, first, 1).to_vector<std::uint32_t>() == counting(128, 4));
        BOOST_TEST(typical_job(lz).to_vector<std::uint32_t>() == counting(128, 3));
    });
}

BOOST_AUTO_TEST_SUITE_END()
