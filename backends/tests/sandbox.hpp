// A process lists its drivers once, so each test runs in a child, and the parent never touches the library.
#pragma once

#include "base/files.hpp"
#include "device/tests/nets.hpp"
#include "tests/fake_icd.hpp"

#include <boost/test/results_collector.hpp>
#include <boost/test/unit_test.hpp>

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

/// A fresh folder with a cache, and a list of vendors that holds the fake alone.
struct Sandbox {
    const std::filesystem::path folder =
        std::filesystem::path{TEST_FOLDER} / ("sandbox-" + std::to_string(getpid()));

    Sandbox() {
        std::filesystem::create_directories(folder / "vendors");
        lazycl::base::write_file(folder / "vendors/fake.icd", {TEST_FOLDER "/fake_icd.so\n"});
        // Some loaders join a file's name to this with no slash.
        setenv("OCL_ICD_VENDORS", (folder / "vendors/").c_str(), 1);
        setenv("LAZYCL_CACHE_DIR", (folder / "cache").c_str(), 1);
        setenv("LAZYCL_SELF_TEST", "0", 1);
        setenv("LAZYCL_DOUBLES", "quick", 1);
        // The self-test and garbage would add driver calls to those that the tests count and fail.
        for (const char* name :
             {"OCL_ICD_FILENAMES", "LAZYCL_BACKEND", "LAZYCL_CACHE_LIMIT", "LAZYCL_GARBAGE"})
            unsetenv(name);
    }
    ~Sandbox() { std::filesystem::remove_all(folder); }

    void list_only(const char* driver) const {
        lazycl::base::write_file(folder / "vendors/fake.icd", {driver, "\n"});
    }

    static fake_icd::Controls& fake() {
        void* library = dlopen(TEST_FOLDER "/fake_icd.so", RTLD_NOW);
        return *reinterpret_cast<decltype(&fake_icd::fake_icd_controls)>(
            dlsym(library, "fake_icd_controls"))();
    }

    /// Loaders order platforms as they like.
    static std::string backend_of(const std::string& device) {
        for (const auto& entry : lazycl::devices())
            if (entry.info && entry.info->name == device) return entry.backend;
        throw std::runtime_error{"no device is called " + device};
    }

    static pid_t start_child(const std::function<void()>& body) {
        std::fflush(nullptr);
        const pid_t child = fork();
        if (child != 0) return child;
        for (const int crash : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGCHLD})
            std::signal(crash, SIG_DFL);
        try {
            body();
        } catch (const std::exception& error) {
            BOOST_ERROR(error.what());
        } catch (...) { // a BOOST_REQUIRE, which has been counted
        }
        namespace test = boost::unit_test;
        const auto& results = test::results_collector.results(test::framework::current_test_case_id());
        std::exit(results.p_assertions_failed == 0 ? 0 : 1);
    }

    static int status_of(pid_t child) {
        int status = -1;
        waitpid(child, &status, 0);
        return status;
    }

    static void in_child(const std::function<void()>& body) { BOOST_TEST(status_of(start_child(body)) == 0); }

    /// Adds `k` to 0, 1, 2 and so on, in a chain of `links` launches.
    static lazycl::nets::Net adding(std::uint32_t k, std::uint32_t links = 1, std::string options = {}) {
        using namespace lazycl::nets;
        const auto code = code_of("kernel void add(global uint* x, uint k) { x[get_global_id(0)] += k; }",
                                  "add", std::move(options));
        const auto x = words_param(0, 8);
        Net net{{{x, mem_of(counting(8))}, {words_param(1, 1), mem_of({k})}}, {}, {x}};
        for (std::uint32_t i = 0; i < links; ++i)
            net.ops.push_back(
                kernel_op(code, 8, {updates(x), lazycl::ValuePar{1, 0, 4}}, i == 0 ? Words{} : Words{i - 1}));
        return net;
    }

    static void check_adds(lazycl::OpenCL& port, std::string options = {}) {
        using namespace lazycl::nets;
        const auto words = words_of(*adding(5, 1, std::move(options)).start(port).outs[0]);
        BOOST_TEST(words == counting(8, 5));
    }
};
