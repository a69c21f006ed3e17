// Finding devices.
#pragma once

#include "khronos/api.hpp"

#include <array>
#include <vector>

namespace lazycl::khronos {

struct FoundDevice {
    cl_platform_id platform = nullptr;
    cl_device_id id = nullptr;
    std::string name, vendor, driver, version;
    /// All but the text.
    lazycl_device_info info{};

    bool is_pocl_cpu = false;
    /// For PoCL's CPU device: whether a launch runs within the call that queues it, and where it compiles.
    bool runs_on_caller = false;
    std::string cache_folder{};
    bool is_nvidia = false;
    /// If not 0, the size of group that the driver promises for every kernel. Only a launch tells the truth.
    std::size_t stock_group_items = 0;
    /// It lacks markers and fills.
    bool before_1_2 = false;
};

struct Problem {
    std::string text, mend;
};

struct Found {
    std::vector<FoundDevice> devices;
    std::vector<Problem> problems;
};

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

/// Has `fill_api` fill `cl` in; if it could, asks each platform whose name contains `only`. GPUs come first.
Found find_devices(bool (*fill_api)(), std::string_view only = {});

/// Each module defines this, to say what it offers.
Found discover();

/// The tables that both modules hand out.
const lazycl_plugin* plugin();

} // namespace lazycl::khronos
