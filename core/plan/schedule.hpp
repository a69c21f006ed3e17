// An outline as launches and copies over buffers that are each written once.
#pragma once

#include "compiler/chain.hpp"
#include "plan/outline.hpp"

#include <set>

namespace lazycl::plan {

using Start = compiler::Chain::Buffer::Start;

/// One argument of a task.
struct Use {
    enum class Kind : std::uint8_t {
        read,      // the first `bytes` of `buffer`
        write,     // all of `buffer`, which starts as `start` says
        scalar,    // `bytes` of the batch's scalars from `offset`
        constant,  // the low `bytes` of `offset` itself
        immediate, // all of `buffer`, by value
        local,
    };
    Kind kind = Kind::read;
    Start start = Start::anything;
    std::uint32_t buffer = none;
    /// What `Start::copy` copies.
    std::uint32_t source = none;
    std::size_t offset = 0;
    std::size_t bytes = 0;
    /// If not 0, `buffer` holds the accumulators of exact sums for a buffer of this size.
    std::size_t summed_bytes = 0;
    /// If not 0, the kernel sees only so many bytes of `buffer`. The task's last uses say where each such
    /// view starts.
    std::size_t viewed_bytes = 0;
    /// Of the piece of a slice, and of an input that an op's tuned kernel may get as a view.
    std::size_t element_bytes = 0;

    [[nodiscard]] bool is_by_value() const { return kind == Kind::scalar || kind == Kind::constant; }
    /// The size of the buffer as the kernel's source sees it.
    [[nodiscard]] std::size_t seen_bytes() const {
        return summed_bytes != 0 ? summed_bytes : viewed_bytes != 0 ? viewed_bytes : bytes;
    }
    /// The buffer whose contents it needs, if any.
    [[nodiscard]] std::uint32_t input() const {
        return kind == Kind::write ? source : kind == Kind::read ? buffer : none;
    }
};

struct Fused {
    compiler::Chain chain;
    /// Each step's.
    std::vector<graph::KernelSourcePtr> kernels;
    /// The outline's call that each step is from.
    std::vector<std::uint32_t> calls;
    /// The op's kernel that calls a `guest`. Its uses follow the chain's, with nothing for those handed over.
    graph::KernelSourcePtr host;
    /// Where the scalars are that must stay as they were when it was made.
    std::vector<std::size_t> premises;

    /// All that its code depends on in this process, but for checks and views.
    [[nodiscard]] std::vector<std::uint64_t> code_key() const;
};

struct Task {
    /// With neither, the first use is written with the others, end to end. A scalar after a piece says
    /// where in its buffer that piece starts.
    graph::KernelSourcePtr kernel;
    std::shared_ptr<const Fused> fused;
    ForkSize fork;
    std::vector<Use> uses;
    /// The outline's calls that it stands for.
    std::uint32_t first_call = 0;
    std::uint32_t last_call = 0;
    /// It only zeroes the outputs of later tasks on the first queue.
    bool zeroes_ahead = false;
    graph::Guests guests{};

    [[nodiscard]] bool launches() const { return (kernel || fused) && fork.items() != 0; }
    [[nodiscard]] bool loops() const;
};

struct Schedule {
    /// The outline's buffers, then the ops' temporaries.
    std::vector<Buffer> buffers;
    std::vector<Task> tasks;

    /// For each buffer, the last task that writes or reads it.
    [[nodiscard]] std::vector<std::uint32_t> last_uses() const;
    /// The tasks, and the zeroings that come before them.
    [[nodiscard]] std::size_t commands() const;
};

/// Each of a batch's scalars has whole words to itself.
std::uint64_t word_at(std::span<const std::byte> scalars, std::size_t offset);
compiler::Call call_of(const Task& task, std::span<const std::byte> scalars);

/// Chooses the ops' kernels. Throws Unsupported for a call that the device can't run as it was asked for.
Schedule expand(const Outline& outline, const DeviceInfo& device);

class Studies;
/// Merges runs of tasks into single kernels where that is safe and pays. `scalars` are those of one batch of
/// this shape. The result serves any others that keep its `Fused::premises`, none of which is `unsteady`.
Schedule fuse(const Schedule& schedule, std::span<const std::byte> scalars, Studies& studies,
              const std::set<std::size_t>& unsteady = {});

/// Lets kernels read slices of at least `least_bytes` where they lie. Nothing is fused after that.
Schedule view_slices(Schedule schedule, const DeviceInfo& device, std::size_t least_bytes);

/// Lets one launch zero many small outputs. `memory_bytes` is what the Runtime may use.
Schedule share_zeroing(Schedule schedule, const DeviceInfo& device, std::size_t memory_bytes);

/// A queue for each task, so that long launches which are too small to fill the device run side by side.
std::vector<std::uint8_t> assign_queues(const Schedule& schedule, const DeviceInfo& device);

} // namespace lazycl::plan
