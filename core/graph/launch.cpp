#include "graph/launch.hpp"

#include "clc/tree/builtins.hpp"
#include "graph/binding.hpp"

namespace lazycl::graph {
namespace {

constexpr std::size_t default_group_items = 256;

void copy_sizes(std::string_view label, std::string_view name, const Sizes& sizes, std::size_t dimensions,
                std::array<std::size_t, 3>& into) {
    if (sizes.dimensions == 0) return;
    if (sizes.dimensions != dimensions)
        refuse_call(label, "'{}' has {} dimensions, but 'global' has {}.", name, sizes.dimensions,
                    dimensions);
    for (std::size_t d = 0; d < dimensions; ++d) {
        if (sizes.values[d] > largest_size)
            refuse_call(label, "'{}' is {} in dimension {}, but must be from 0 to 2^48.", name,
                        static_cast<std::int64_t>(sizes.values[d]), d);
        into[d] = sizes.values[d];
    }
}

void check_local(const KernelSource& source, const ForkSize& fork) {
    const auto& required = source.kernel->required_local;
    for (std::size_t d = 0; d < 3; ++d) {
        if (required && fork.local[d] != (*required)[d])
            refuse_call(source.label, "'local' is {} in dimension {}, but reqd_work_group_size says {}.",
                        fork.local[d], d, (*required)[d]);
        if (fork.local[d] == 0 ||
            (fork.global[d] % fork.local[d] != 0 && !source.kernel->takes_uneven_groups))
            refuse_call(
                source.label, "in dimension {}, the 'local' size {} doesn't divide the 'global' size {}.{}",
                d, fork.local[d], fork.global[d],
                fork.local[d] == 0
                    ? ""
                    : "\nOnly a strict call under -cl-std=CL2.0 or CL3.0 may end in a smaller group.");
    }
    const auto& local = fork.local;
    if (source.kernel->exchange_slots != 0 &&
        double(local[0]) * double(local[1]) * double(local[2]) > clc::most_collective_items)
        refuse_call(source.label,
                    "the 'local' size is {}x{}x{}, but work-group and sub-group functions take at most {} "
                    "work-items.",
                    local[0], local[1], local[2], clc::most_collective_items);
}

} // namespace

std::array<std::size_t, 3> dividing_group(const ForkSize& fork, std::size_t most_items) {
    std::array<std::size_t, 3> local{1, 1, 1};
    std::size_t room = most_items;
    for (std::size_t d = 0; d < fork.dimensions; ++d) {
        local[d] = std::clamp<std::size_t>(fork.global[d], 1, room);
        while (fork.global[d] % local[d] != 0) --local[d];
        room /= local[d];
    }
    return local;
}

ForkSize fork_for(const KernelSource& source, const Launch& launch) {
    const std::size_t dimensions = launch.global.dimensions;
    if (dimensions < 1 || dimensions > 3)
        refuse_call(source.label, "the launch needs a 'global' size in 1 to 3 dimensions, but has {}.",
                    dimensions);
    ForkSize fork{.dimensions = static_cast<std::uint32_t>(dimensions)};
    copy_sizes(source.label, "global", launch.global, dimensions, fork.global);
    copy_sizes(source.label, "offset", launch.offset, dimensions, fork.offset);
    std::size_t items = 1;
    for (const std::size_t size : fork.global)
        if (__builtin_mul_overflow(items, size, &items) || items > largest_size)
            refuse_call(source.label, "the launch has more than 2^48 work-items.");

    if (launch.local.dimensions != 0) {
        fork.local = {1, 1, 1};
        copy_sizes(source.label, "local", launch.local, dimensions, fork.local);
    } else if (source.kernel->required_local) {
        fork.local = *source.kernel->required_local;
    } else {
        if (source.kernel->observes_group && !source.native)
            fork.local = dividing_group(fork, default_group_items);
        return fork;
    }
    check_local(source, fork);
    return fork;
}

} // namespace lazycl::graph
