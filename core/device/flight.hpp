// A dependnet in flight, and the Mems that it gives out.
#pragma once

#include "device/context.hpp"

namespace lazycl::device {

/// Holds all that the queued commands use, and lets go of it when they have finished.
class Flight final : public Unfinished {
public:
    /// Ops' queues wrap around at this, and uploads from pinned memory have one more queue to themselves.
    static constexpr std::size_t op_queues = 8;
    static constexpr std::size_t upload_queue = op_queues;

    struct Milestone {
        lazycl_event* event;
        std::size_t queue, ops;
    };
    struct Timed {
        lazycl_event* event;
        TraceEvent trace; // its `begin` is when the command was queued
    };
    /// Filled in by the submission.
    struct Work {
        std::vector<MemPtr> ins;
        std::vector<Lease> buffers;
        std::vector<KernelPtr> kernels;
        std::array<Queue, op_queues + 1> queues;
        std::vector<Handle<lazycl_event>> events;
        std::vector<Milestone> milestones;
        std::vector<Timed> timed;
    };

    Flight(std::shared_ptr<Context> context, std::size_t ops) : context_{std::move(context)}, ops_{ops} {}

    [[nodiscard]] Context& context() const { return *context_; }
    [[nodiscard]] Work& work() { return *work_; }

    /// Throws what went wrong, each time it is called.
    void wait();
    void wait_quietly() noexcept;
    void finish_before_exit() noexcept override { wait_quietly(); }
    [[nodiscard]] std::size_t finished_ops() const;

    /// Waits, and reads a buffer.
    void read(std::span<std::byte> to, const Block& from, std::size_t offset);
    /// Puts a read of a buffer behind the ops of a queue. The result is good after `wait`. It is null if they
    /// have finished.
    MemPtr read_behind(std::size_t queue, const Block& from, std::size_t size);

private:
    bool read_in_queue(std::span<std::byte> to, const Block& from, std::size_t offset);
    void finish(const std::function<void(const Queue&)>& then);
    void emit_trace(std::vector<Timed>& timed) const;

    const std::shared_ptr<Context> context_;
    const std::size_t ops_;
    std::mutex waiting_;
    mutable std::mutex progress_; // guards the end of `work_` against finished_ops
    std::unique_ptr<Work> work_ = std::make_unique<Work>();
    std::exception_ptr failure_;
    std::atomic<bool> finished_ = false;
};

/// An out of a flight.
class DeviceMem final : public Mem {
public:
    DeviceMem(std::shared_ptr<Flight> writer, Lease lease, std::size_t size, std::size_t queue)
        : writer_{std::move(writer)}, lease_{std::move(lease)}, size_{size}, queue_{queue} {}

    [[nodiscard]] std::size_t size() const override { return size_; }
    void read(std::size_t offset, std::span<std::byte> into) const override;
    [[nodiscard]] const std::byte* host() const override { return lease_->host; }
    void prefetch() const override;

    [[nodiscard]] Flight& writer() const { return *writer_; }
    [[nodiscard]] const Lease& lease() const { return lease_; }

private:
    std::shared_ptr<Flight> writer_;
    Lease lease_;
    std::size_t size_;
    /// Of the last op that writes it.
    std::size_t queue_;
    mutable MemPtr prefetched_;
};

/// Queues a dependnet that has been checked.
DependResult submit(const std::shared_ptr<Context>& context, std::span<const DependIn> ins,
                    std::span<const DependOp> ops, std::span<const DependParam> outs);

} // namespace lazycl::device
