// A driver for the real loader to load, which misbehaves on demand and has PoCL do the work.
//
// Its platforms: "Empty" has no device, "Broken" fails, "Fake" has the devices below but the last, and
// "NVIDIA look-alike" has that one. Every device rejects zero sizes and an empty list of context properties.
#pragma once

#include <atomic>
#include <chrono>
#include <string>

namespace fake_icd {

enum class Device { plain, odd_gpu, version_1_0, unavailable, no_compiler, nvidia };

struct Controls {
    /// Makes the call with this number fail. Releases are neither counted nor failed.
    std::atomic<long> calls = 0, failing_call = -1;
    int failure_code = 0;
    /// While buffers hold more than this, allocating still works but launching doesn't.
    std::atomic<std::size_t> memory = SIZE_MAX;
    std::atomic<bool> lost = false;
    std::string driver_version = "1";
    bool poses_as_pocl = false;
    bool embedded_profile = false;
    /// Whether any call has come in a floating-point mode other than the default.
    std::atomic<bool> saw_another_fp_mode = false;
    std::chrono::seconds build_delay{0};
    /// Events say that they are running until then.
    std::chrono::steady_clock::time_point busy_until;

    std::atomic<long> live_objects = 0, binaries_loaded = 0, arguments_set = 0, events_made = 0;
    std::atomic<long> spinning_waits = 0, polls_in_last_100ms = 0;
};

/// With FAKE_ICD_FLIP set, it also flips the lowest bit of every read.
extern "C" __attribute__((visibility("default"))) Controls* fake_icd_controls();

} // namespace fake_icd
