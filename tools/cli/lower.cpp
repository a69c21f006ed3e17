#include "commands.hpp"
#include "console.hpp"

#include <lazycl/devices.hpp>

#include <iomanip>
#include <sstream>

namespace lazycl::cli {

int lower_command(const LowerRequest& request) {
    std::ostringstream words;
    for (const auto& definition : request.defines) words << " -D" << std::quoted(definition);
    for (const auto& folder : request.includes) words << " -I" << std::quoted(folder);
    Launch launch = request.launch;
    launch.options += words.str();
    const DeviceInfo any_gpu{.kind = DeviceInfo::Kind::gpu,
                             .max_group_items = 256,
                             .max_group_size = {256, 256, 64},
                             .subnormals = true,
                             .exact_division = true,
                             .doubles = true,
                             .atomics64 = true};
    const DeviceInfo device =
        without(request.backend.empty() ? any_gpu : open_backend(request.backend)->info(), request.without);
    print(strict_source(load_code(launch.file), launch, device, request.after));
    return 0;
}

} // namespace lazycl::cli
