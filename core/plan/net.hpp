// A schedule as a dependnet: buffers share device memory where their lives don't overlap.
#pragma once

#include "plan/schedule.hpp"

#include <lazycl/opencl.hpp>

namespace lazycl::plan {

/// The two ins that by-value arguments come from: the batch's scalars, and `Net::constants`.
inline constexpr std::uint32_t scalars_id = 0;
inline constexpr std::uint32_t constants_id = 1;

struct Net {
    struct In {
        enum class Use : std::uint8_t { read, overwrite, by_value };
        std::uint32_t buffer;
        DependParam param;
        Use use = Use::read;
    };
    struct Launch {
        std::uint32_t op;
        std::uint32_t task;
    };
    /// A copy whose offset in its source is among the batch's scalars.
    struct Slice {
        std::size_t op;
        std::size_t scalar;
    };

    std::vector<In> ins;
    /// A kernel's op has the user's fork and the task's arguments, and no code yet.
    std::vector<DependOp> ops;
    std::vector<Launch> launches;
    std::vector<Slice> slices;
    /// The kept buffers, new and uploaded, and where each ends up. Empty ones are left out.
    std::vector<std::uint32_t> out_buffers;
    std::vector<DependParam> outs;
    std::vector<std::byte> constants;
    /// Further ins, from `add_zeros`.
    std::vector<DependIn> zeros;

    std::uint32_t next_id = constants_id + 1;
    /// Device memory: of all the params, and of the largest.
    std::size_t bytes = 0;
    std::size_t largest_param = 0;

    ValuePar add_constant(std::uint64_t bits, std::size_t size);
    /// An argument: a new buffer that starts as zeros.
    LockPar add_zeros(std::size_t size);
    /// The ops with their slices' offsets as `scalars` has them, or nothing if `ops` has those already.
    [[nodiscard]] std::optional<std::vector<DependOp>> ops_for(std::span<const std::byte> scalars) const;
};

Net make_net(const Schedule& schedule, const DeviceInfo& device);

} // namespace lazycl::plan
