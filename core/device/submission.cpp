// Turns a dependnet into commands. The loop over ops is the library's hot path: it allocates nothing, and
// asks for an event only where another queue, a milestone or the trace needs one.
#include "device/flight.hpp"
#include "device/special_args.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

namespace lazycl::device {
namespace {

class FlightCompletion final : public Completion {
public:
    explicit FlightCompletion(std::shared_ptr<Flight> flight) : flight_{std::move(flight)} {}
    ~FlightCompletion() override { flight_->wait_quietly(); }
    void wait() override { flight_->wait(); }
    [[nodiscard]] std::size_t finished_ops() const override { return flight_->finished_ops(); }

private:
    std::shared_ptr<Flight> flight_;
};

class Submission {
public:
    Submission(const std::shared_ptr<Flight>& flight, std::span<const DependOp> ops)
        : flight_{flight}, context_{flight->context()}, driver_{context_.driver}, work_{flight->work()},
          ops_{ops} {}

    std::vector<MemPtr> run(std::span<const DependIn> ins, std::span<const DependParam> outs) {
        slots_.reserve(2 * (ins.size() + outs.size()));
        for (const auto& in : ins) take_in(in);
        survey_ops();
        for (const auto& out : outs) use(out);
        work_.kernels = context_.kernels.get(codes_);
        lease_buffers();

        // Small uploads go first: behind a long kernel, a driver may block on them.
        const std::size_t first_queue = ops_.empty() ? 0 : queue_of(ops_.front());
        for (auto& slot : slots_)
            if (slot.awaits_upload && slot.bytes < Transfers::large) upload(slot, first_queue);
        for (std::size_t op = 0; op < ops_.size(); ++op) queue_op(op);

        std::vector<MemPtr> mems;
        mems.reserve(outs.size());
        for (const auto& out : outs) {
            auto& slot = slots_[out.id];
            if (slot.awaits_upload) upload(slot, first_queue);
            mems.push_back(
                std::make_shared<DeviceMem>(flight_, work_.buffers[out.id], out.bytes,
                                            slot.written ? slot.writing_queue : slot.upload_queue));
        }
        flush_queues();
        if (!driver_.has_queues()) flight_->wait();
        return mems;
    }

    [[nodiscard]] std::size_t launches() const { return launches_; }

private:
    /// Importing costs a driver more than copying this much does.
    static constexpr std::size_t least_borrowed = 4096;
    /// A flush costs about as much as a launch, so a short batch has only the one at its end.
    static constexpr std::size_t head_ops = 4, least_tail_ops = 24;

    struct Slot {
        std::size_t bytes = 0; // 0 if only values are taken from it
        MemPtr in;
        const std::byte* host = nullptr;
        lazycl_buffer* buffer = nullptr;
        bool written = false;
        std::size_t writing_queue = 0; // of the last op that writes it
        bool awaits_upload = false;
        std::size_t upload_queue = 0;
        lazycl_event* uploaded = nullptr;
        unsigned queues_informed = 0; // that are ordered after `uploaded`
    };
    struct Step {
        std::uint32_t kernel = 0;
        bool awaited_elsewhere = false;
        lazycl_event* event = nullptr;
    };
    struct QueueState {
        std::size_t ops = 0;
        bool unflushed = false;
    };

    [[nodiscard]] std::size_t queue_of(const DependOp& op) const {
        return driver_.has_queues() ? op.lane % Flight::op_queues : 0;
    }

    Slot& slot_of(std::uint32_t id) {
        if (id >= slots_.size()) slots_.resize(id + 1);
        return slots_[id];
    }

    Slot& use(const DependParam& param) {
        auto& slot = slot_of(param.id);
        slot.bytes = param.bytes;
        return slot;
    }

    [[nodiscard]] const DeviceMem* resident(const Slot& slot) const {
        const auto* mem = dynamic_cast<const DeviceMem*>(slot.in.get());
        return mem != nullptr && &mem->writer().context() == &context_ ? mem : nullptr;
    }

    void take_in(const DependIn& in) {
        auto& slot = slot_of(in.param.id);
        slot.in = in.mem;
        slot.host = in.mem->host();
        if (const auto* mem = resident(slot))
            mem->writer().wait();
        else if (slot.host == nullptr)
            throw ArgumentError{fmt::format("dependnet: in {} is on another device", in.param.id)};
    }

    void survey_ops() {
        steps_.resize(ops_.size());
        std::size_t most_args = 0;
        for (std::size_t i = 0; i < ops_.size(); ++i) {
            const auto& op = ops_[i];
            for (const auto& arg : op.args) {
                const auto* lock = std::get_if<LockPar>(&arg);
                if (lock == nullptr) continue;
                Slot& slot = use(lock->param);
                slot.written |= lock->lock != Lock::read;
                if (lock->lock != Lock::read) slot.writing_queue = queue_of(op);
            }
            if (op.kind == DependOp::Kind::kernel) steps_[i].kernel = number_of(op.code);
            most_args = std::max(most_args, op.args.size());
            several_queues_ |= queue_of(op) != queue_of(ops_.front());
            if (!several_queues_) continue;
            for (const auto earlier : op.after)
                steps_[earlier].awaited_elsewhere |= queue_of(ops_[earlier]) != queue_of(op);
        }
        args_.resize(most_args);
        arg_pointers_.resize(most_args);
        for (std::size_t i = 0; i < most_args; ++i) arg_pointers_[i] = &args_[i];
        milestone_gap_ = std::max<std::size_t>(32, ops_.size() / 64);
    }

    std::uint32_t number_of(const KernelCodePtr& code) {
        // Most nets have a few kernels, and then need no table.
        const auto few = static_cast<std::uint32_t>(std::min<std::size_t>(codes_.size(), 8));
        for (std::uint32_t i = 0; i < few; ++i)
            if (*codes_[i] == code) return i;
        const auto next = static_cast<std::uint32_t>(codes_.size());
        const auto number = few < 8 ? next : code_numbers_.try_emplace(code.get(), next).first->second;
        if (number == next) codes_.push_back(&code);
        return number;
    }

    void lease_buffers() {
        work_.buffers.resize(slots_.size());
        for (std::size_t id = 0; id < slots_.size(); ++id) {
            auto& slot = slots_[id];
            if (slot.bytes == 0) continue;
            work_.buffers[id] = lease_for(slot);
            slot.buffer = work_.buffers[id]->buffer.get();
        }
    }

    Lease lease_for(Slot& slot) {
        auto& pool = context_.pool;
        if (!slot.in || slot.in->size() == 0) return lease_with_any_contents(slot.bytes);
        const auto* mem = resident(slot);
        if (mem != nullptr && !(slot.written && mem->lease()->borrowed)) return mem->lease();
        if (mem == nullptr) ++driver_.uploads;
        if (!driver_.info.shares_host_memory) {
            slot.awaits_upload = true;
            return pool.take(slot.bytes);
        }
        const auto begin = now();
        const bool aligned = reinterpret_cast<std::uintptr_t>(slot.host) % base::buffer_alignment == 0;
        const bool in_place = aligned && !slot.written && slot.bytes >= least_borrowed;
        auto lease = in_place ? pool.borrow(slot.in, slot.bytes) : pool.take(slot.bytes);
        if (!in_place) std::memcpy(lease->host, slot.host, slot.bytes);
        driver_.trace_since(begin, "transfer", in_place ? "upload (in place)" : "upload", "host");
        return lease;
    }

    Lease lease_with_any_contents(std::size_t bytes) {
        auto lease = context_.pool.take(bytes);
        if (!context_.fills_with_garbage) return lease;
        // As a float or a double this is large, so no sum hides it.
        constexpr int garbage = 0x5b;
        if (lease->host != nullptr)
            std::memset(lease->host, garbage, bytes);
        else
            context_.transfers.upload(lease->buffer.get(), std::vector(bytes, std::byte{garbage}));
        return lease;
    }

    void upload(Slot& slot, std::size_t queue) {
        slot.awaits_upload = false;
        const bool large = slot.bytes >= Transfers::large;
        if (large && !context_.transfers.is_pinned(slot.host, slot.bytes)) {
            flush_queues(); // so that earlier ops run meanwhile
            const auto begin = now();
            context_.transfers.upload(slot.buffer, {slot.host, slot.bytes});
            driver_.trace_since(begin, "transfer", "upload", "host");
            return;
        }
        const bool overlaps = large && queue_states_[queue].ops > 0;
        slot.upload_queue = overlaps ? Flight::upload_queue : queue;
        slot.queues_informed = 1U << slot.upload_queue;
        work_.ins.push_back(slot.in);
        slot.uploaded = command(slot.upload_queue, overlaps || several_queues_, nullptr, "upload", [&] {
            return driver_.table.write(&order_, slot.buffer, 0, slot.host, slot.bytes);
        });
        has_upload_events_ |= overlaps || several_queues_;
    }

    void queue_op(std::size_t index) {
        const auto& op = ops_[index];
        const std::size_t queue = queue_of(op);
        if (!driver_.info.shares_host_memory) await_uploads(op, queue);
        if (several_queues_)
            for (const auto earlier : op.after)
                if (const auto other = queue_of(ops_[earlier]); other != queue)
                    await(steps_[earlier].event, other);

        auto& step = steps_[index];
        const bool milestone = ++queue_states_[queue].ops % milestone_gap_ == 0;
        step.event = start_op(op, step, queue, step.awaited_elsewhere || milestone);
        waits_.clear();
        if (milestone && step.event != nullptr)
            work_.milestones.push_back({step.event, queue, queue_states_[queue].ops});
        // A driver may hold commands back until a flush, and the device would idle while the rest are queued.
        if ((milestone || index + 1 == head_ops) && index + least_tail_ops < ops_.size()) flush(queue);
    }

    void await_uploads(const DependOp& op, std::size_t queue) {
        const auto each_slot = [&](const auto& visit) {
            for (const auto& arg : op.args)
                if (const auto* lock = std::get_if<LockPar>(&arg)) visit(slots_[lock->param.id]);
        };
        each_slot([&](Slot& slot) {
            if (slot.awaits_upload) upload(slot, queue);
        });
        if (!has_upload_events_) return;
        each_slot([&](Slot& slot) {
            if (slot.uploaded == nullptr || (slot.queues_informed & (1U << queue)) != 0) return;
            slot.queues_informed |= 1U << queue;
            await(slot.uploaded, slot.upload_queue);
        });
    }

    void await(lazycl_event* event, std::size_t its_queue) {
        flush(its_queue);
        waits_.push_back(event);
    }

    lazycl_event* start_op(const DependOp& op, const Step& step, std::size_t queue, bool wants_event) {
        const auto& table = driver_.table;
        const bool is_kernel = op.kind == DependOp::Kind::kernel;
        if (is_kernel ? op.fork.items() == 0 : std::get<LockPar>(op.args[0]).bytes == 0)
            return step.awaited_elsewhere || !waits_.empty() ? pass_order_on(queue) : nullptr;
        if (is_kernel) {
            describe_launch(op, step);
            auto* event = command(queue, wants_event, op.code.get(), "",
                                  [&] { return table.launch(&order_, &launch_); });
            ++launches_;
            return event;
        }
        const auto& to = std::get<LockPar>(op.args.front());
        const auto& from = std::get<LockPar>(op.args.back());
        auto* buffer = slots_[to.param.id].buffer;
        if (op.kind == DependOp::Kind::zero)
            return command(queue, wants_event, nullptr, "zero",
                           [&] { return table.zero(&order_, buffer, to.offset, to.bytes); });
        return command(queue, wants_event, nullptr, "copy", [&] {
            return table.copy(&order_, buffer, to.offset, slots_[from.param.id].buffer, from.offset,
                              to.bytes);
        });
    }

    /// An op with nothing to do still orders the ops around it, so a harmless command stands in for it.
    lazycl_event* pass_order_on(std::size_t queue) {
        auto* spare = work_.buffers.emplace_back(context_.pool.take(1))->buffer.get();
        return command(queue, true, nullptr, "zero",
                       [&] { return driver_.table.zero(&order_, spare, 0, 1); });
    }

    void describe_launch(const DependOp& op, const Step& step) {
        for (std::size_t i = 0; i < op.args.size(); ++i) {
            constexpr std::size_t size = sizeof(lazycl_arg);
            if (const auto* lock = std::get_if<LockPar>(&op.args[i]))
                args_[i] = {size, LAZYCL_ARG_BUFFER, slots_[lock->param.id].buffer, nullptr, lock->bytes};
            else if (const auto* value = std::get_if<ValuePar>(&op.args[i]))
                args_[i] = {size, LAZYCL_ARG_VALUE, nullptr, slots_[value->id].host + value->offset,
                            value->bytes};
            else
                args_[i] = {size, LAZYCL_ARG_LOCAL, nullptr, nullptr, std::get<LocalPar>(op.args[i]).bytes};
        }
        const auto& fork = op.fork;
        launch_.kernel = work_.kernels[step.kernel]->handle.get();
        launch_.dimensions = fork.dimensions;
        for (std::size_t d = 0; d < 3; ++d) {
            const bool used = d < fork.dimensions;
            launch_.global[d] = used ? fork.global[d] : 1;
            launch_.local[d] = used ? fork.local[d] : std::min<std::size_t>(fork.local[0], 1);
            launch_.offset[d] = used ? fork.offset[d] : 0;
        }
        launch_.arg_count =
            op.code->special.empty() ? op.args.size() : describe_special_args(op, args_, images_);
        launch_.args = arg_pointers_.data();
    }

    /// Calls `send`, which passes `order_` to the table. `code` is null for a transfer, which `name` names.
    template <class Send>
    lazycl_event* command(std::size_t queue, bool wants_event, const KernelCode* code, const char* name,
                          const Send& send) {
        auto& leased = work_.queues[queue];
        if (!leased.handle) leased = context_.queues.take();
        const bool timed = driver_.trace && driver_.table.event_times != nullptr;
        lazycl_event* event = nullptr;
        order_.queue = leased.handle.get();
        order_.wait_count = waits_.size();
        order_.waits = waits_.data();
        order_.done = leased.handle && (wants_event || timed) ? &event : nullptr;

        const auto begin = now();
        auto status = send();
        // NVIDIA allocates at first use, so a full device shows up here and not in the pool.
        if (status == LAZYCL_OUT_OF_MEMORY && leased.handle && context_.pool.trim()) status = send();
        if (status != LAZYCL_OK) driver_.check(status, code != nullptr ? label_of(*code) : "");
        queue_states_[queue].unflushed = leased.handle != nullptr;
        if (event != nullptr) work_.events.push_back({event, {driver_.table.release_event}});

        if (driver_.trace) {
            TraceEvent trace{code != nullptr ? "kernel" : "transfer",
                             code != nullptr ? label_of(*code) : name, fmt::format("queue {}", leased.number),
                             begin, Clock::now()};
            if (timed && event != nullptr)
                work_.timed.push_back({event, std::move(trace)});
            else
                driver_.trace(trace);
        }
        return event;
    }

    [[nodiscard]] Clock::time_point now() const { return driver_.trace ? Clock::now() : Clock::time_point{}; }

    void flush(std::size_t queue) {
        if (!queue_states_[queue].unflushed) return;
        queue_states_[queue].unflushed = false;
        driver_.check(driver_.table.flush(work_.queues[queue].handle.get()));
    }

    void flush_queues() {
        for (std::size_t queue = 0; queue < queue_states_.size(); ++queue) flush(queue);
    }

    const std::shared_ptr<Flight>& flight_;
    Context& context_;
    Driver& driver_;
    Flight::Work& work_;
    std::span<const DependOp> ops_;

    std::vector<Slot> slots_; // by id
    std::vector<Step> steps_; // by op
    std::array<QueueState, Flight::op_queues + 1> queue_states_{};
    std::vector<const KernelCodePtr*> codes_;
    std::unordered_map<const KernelCode*, std::uint32_t> code_numbers_;
    bool several_queues_ = false;
    bool has_upload_events_ = false;
    std::size_t milestone_gap_ = 0;
    std::size_t launches_ = 0;

    lazycl_order order_{sizeof(lazycl_order), driver_.handle()};
    lazycl_launch launch_{sizeof(lazycl_launch)};
    std::vector<lazycl_arg> args_;
    std::vector<lazycl_image> images_;
    std::vector<const lazycl_arg*> arg_pointers_;
    std::vector<lazycl_event*> waits_;
};

} // namespace

DependResult submit(const std::shared_ptr<Context>& context, std::span<const DependIn> ins,
                    std::span<const DependOp> ops, std::span<const DependParam> outs) {
    const auto flight = std::make_shared<Flight>(context, ops.size());
    // If anything throws, this waits for what has been queued.
    DependResult result{.completion = std::make_unique<FlightCompletion>(flight)};
    try {
        Submission submission{flight, ops};
        result.outs = submission.run(ins, outs);
        context->driver.launches += submission.launches();
    } catch (const OutOfMemory&) {
        result.completion.reset();
        context->pool.trim();
        throw;
    }
    if (context->driver.has_queues()) finish_at_exit(flight);
    return result;
}

} // namespace lazycl::device
