#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>

#include <boost/test/unit_test.hpp>

#include <cstdio>
#include <cstdlib>

namespace {

/// Why the suite's device isn't worth a run of its own, if so.
std::string reason_to_skip(const lazycl::DeviceInfo& device) {
    if (!device.unfit.empty()) return device.unfit;
    if (device.name.starts_with("llvmpipe")) return "llvmpipe is too slow to compile these tests";
    for (const lazycl::DeviceEntry& other : lazycl::devices())
        if (other.backend == "pocl" && other.info && other.info->name == device.name &&
            other.info->driver == device.driver)
            return "the suite 'pocl' runs this device";
    return {};
}

/// Ends the program with Meson's status for a skipped test if the suite's backend has no device.
struct RequireBackend {
    RequireBackend() {
        std::string reason;
        try {
            const auto port = lazycl::open_backend("");
            if (std::getenv("LAZYCL_TEST_LISTED") != nullptr) reason = reason_to_skip(port->info());
        } catch (const lazycl::BackendUnavailable& error) {
            reason = error.what();
        }
        if (reason.empty()) return;
        std::printf("skipped: %s\n", reason.c_str());
        std::fflush(stdout);
        std::_Exit(77);
    }
};

} // namespace

BOOST_TEST_GLOBAL_FIXTURE(RequireBackend);
