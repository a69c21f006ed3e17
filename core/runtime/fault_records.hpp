// Where a net's checked launches say what went out of bounds, and what the host makes of that.
#pragma once

#include "plan/net.hpp"

#include <map>

namespace lazycl::runtime {

/// What one call did.
struct StrayAccess {
    /// Of the outline.
    std::uint32_t call = 0;
    bool is_fatal = false;
    /// "'blur' (blur.cl) on pocl: blur.cl:12"
    std::string place;
    /// "work-item (7, 0): out-of-bounds read of ..."
    std::string what;
};

/// A net whose accesses are all proven has none. Each queue has one buffer for its launches' records, since a
/// buffer that two queues wrote would make one wait for the other.
class FaultRecords {
public:
    struct Launch {
        std::uint32_t op = 0;
        std::shared_ptr<const plan::Task> task;
        /// Only its sizes count: later batches have other scalars.
        compiler::Call call;
        /// One for each step. Each step has a `compiler::FaultRecord`, from `offset` on.
        std::vector<std::shared_ptr<const compiler::Study>> studies;
        std::size_t offset = 0;
    };

    /// Gives the op its buffer as a further argument, and returns the offset there.
    std::size_t add(plan::Net& net, Launch launch);
    void remove(std::uint32_t op) { launches_.erase(op); }
    /// After the last `add`: gives the arguments their sizes, and orders the ops that share a buffer.
    void close(plan::Net& net);

    [[nodiscard]] bool empty() const { return launches_.empty(); }
    /// Each buffer is an in, of zeros, and an out.
    void append(std::vector<DependIn>& ins, std::vector<DependParam>& outs) const;
    /// `mems` are those outs, once they are complete. The result is in the order of the calls.
    [[nodiscard]] std::vector<StrayAccess> read(const plan::Net& net, std::span<const MemPtr> mems,
                                                std::string_view backend) const;

private:
    /// By op.
    std::map<std::uint32_t, Launch> launches_;
    /// By queue.
    std::map<std::uint8_t, DependIn> buffers_;
};

/// For each of the outline's calls and buffers: whether it has a fatal fault or comes from one that has.
struct Spoilt {
    Spoilt(const plan::Outline& outline, std::span<const StrayAccess> strays);
    std::vector<bool> calls, buffers;
};

} // namespace lazycl::runtime
