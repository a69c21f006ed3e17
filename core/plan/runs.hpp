// Neighbouring tasks that can be one kernel.
#pragma once

#include "plan/studies.hpp"

namespace lazycl::plan {

/// What one call of `fuse` goes by.
struct Circumstances {
    Studies& studies;
    std::span<const std::byte> scalars;
    /// Where the scalars are that nothing may rest on.
    const std::set<std::size_t>& unsteady;
    /// See `Tuning::forced`.
    bool is_forced = false;
};

struct GroupRun {
    std::size_t size = 0;
    /// An upper bound, since it counts temporaries too.
    std::size_t parameter_bytes = 0;
};
/// The most tasks, from the first on, that should be one work-group.
GroupRun group_run(std::span<const Task> tasks, const DeviceInfo& device);

/// Whether the device takes all the parameters that these tasks may need as one kernel.
bool has_room(std::span<const Task> tasks, const DeviceInfo& device);

/// A task whose work-items each have one element of all that the run makes.
struct Member {
    compiler::Ownership ownership;
    /// It reads or updates a buffer that the run has made.
    bool is_fed = false;
    /// It and all before it are `is_plain`, and follow no op.
    bool is_plain = false;
    /// Its loops may be long. Unless the run is plain, only the first task's are.
    bool is_long = false;
};
/// The most tasks, from the first on, that can be run one after another on each element. So can any fewer of
/// them. `giver` is the task before them, if that is to hand them its results.
std::vector<Member> element_run(std::span<const Task> tasks, const Circumstances& given,
                                const Task* giver = nullptr);

} // namespace lazycl::plan
