#include "plan/net.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace lazycl::plan {
namespace {

/// A DependParam in the making.
struct Slot {
    std::size_t bytes = 0;
    /// The net's in that it came as, if any. Only slots made here are handed on to other buffers.
    std::uint32_t in = none;
    /// Of the task that made it. It goes back there, wherever it was last used.
    std::uint8_t queue = 0;
    std::uint32_t last_writer = none;
    std::vector<std::uint32_t> readers{};
};

/// By buffer: whether it is kept, or may be updated in place to become one that is.
std::vector<bool> needs_exact_size(const Schedule& schedule) {
    std::vector<bool> exact(schedule.buffers.size());
    for (std::size_t i = 0; i < exact.size(); ++i) exact[i] = schedule.buffers[i].kept;
    for (auto task = schedule.tasks.rbegin(); task != schedule.tasks.rend(); ++task)
        for (const Use& use : task->uses)
            if (use.kind == Use::Kind::write && use.start == Start::copy && exact[use.buffer])
                exact[use.source] = true;
    return exact;
}

class NetBuilder {
public:
    NetBuilder(const Schedule& schedule, const DeviceInfo& device)
        : schedule_(schedule), last_uses_(schedule.last_uses()), queues_(assign_queues(schedule, device)),
          exact_(needs_exact_size(schedule)), slot_of_(schedule.buffers.size(), none), slots_(net_.next_id) {
        net_.ops.reserve(schedule.tasks.size());
    }

    Net build() && {
        for (; task_ < schedule_.tasks.size(); ++task_) add_task(schedule_.tasks[task_]);
        for (std::uint32_t buffer = 0; buffer < slot_of_.size(); ++buffer) {
            if (!schedule_.buffers[buffer].kept || slot_of_[buffer] == none) continue;
            net_.out_buffers.push_back(buffer);
            net_.outs.push_back({slot_of_[buffer], slots_[slot_of_[buffer]].bytes});
        }
        // Slots may have grown since an op took them.
        for (auto& op : net_.ops)
            for (auto& arg : op.args)
                if (auto* lock = std::get_if<LockPar>(&arg)) lock->param.bytes = slots_[lock->param.id].bytes;
        for (const Slot& slot : slots_) {
            net_.bytes += slot.bytes;
            net_.largest_param = std::max(net_.largest_param, slot.bytes);
        }
        net_.next_id = static_cast<std::uint32_t>(slots_.size());
        return std::move(net_);
    }

private:
    std::uint32_t new_slot(std::size_t bytes) {
        slots_.push_back({.bytes = bytes, .queue = queues_[task_]});
        return static_cast<std::uint32_t>(slots_.size() - 1);
    }

    /// A buffer that may have a larger slot takes one within a factor of two, so that a small, long-lived
    /// value can't tie up a large one.
    std::uint32_t take_slot(std::uint32_t buffer) {
        const std::size_t bytes = schedule_.buffers[buffer].bytes;
        auto& idle = idle_[queues_[task_]];
        auto found = idle.lower_bound(bytes);
        if (found == idle.end() || found->first > (exact_[buffer] ? bytes : 2 * bytes)) {
            if (found == idle.begin() || 2 * std::prev(found)->first < bytes) return new_slot(bytes);
            --found;
        }
        const std::uint32_t slot = found->second;
        idle.erase(found);
        slots_[slot].bytes = std::max(slots_[slot].bytes, bytes);
        return slot;
    }

    std::uint32_t slot_of(std::uint32_t buffer) {
        if (slot_of_[buffer] != none) return slot_of_[buffer];
        const std::size_t bytes = schedule_.buffers[buffer].bytes;
        const std::uint32_t slot = slot_of_[buffer] = new_slot(bytes);
        slots_[slot].in = static_cast<std::uint32_t>(net_.ins.size());
        net_.ins.push_back({buffer, {slot, bytes}});
        return slot;
    }

    LockPar lock(std::uint32_t buffer, Lock kind, std::size_t offset, std::size_t bytes) {
        // Nothing of an empty blob is touched, so all of them share a param, and only read it.
        if (bytes == 0) {
            if (empty_ == none) empty_ = new_slot(1);
            return {{empty_}, Lock::read, 0, 0};
        }
        return {{slot_of(buffer)}, kind, offset, bytes};
    }

    void add_op(DependOp op) {
        const auto index = static_cast<std::uint32_t>(net_.ops.size());
        for (const auto& arg : op.args) {
            const auto* par = std::get_if<LockPar>(&arg);
            if (par == nullptr) continue;
            Slot& slot = slots_[par->param.id];
            if (slot.last_writer != none) op.after.push_back(slot.last_writer);
            if (par->lock == Lock::read) {
                slot.readers.push_back(index);
            } else {
                op.after.insert(op.after.end(), slot.readers.begin(), slot.readers.end());
                slot.readers.clear();
                slot.last_writer = index;
            }
        }
        std::sort(op.after.begin(), op.after.end());
        op.after.erase(std::unique(op.after.begin(), op.after.end()), op.after.end());
        op.lane = queues_[task_];
        net_.ops.push_back(std::move(op));
    }

    /// Whether the output can simply take over the memory of its starting contents.
    bool can_update_in_place(const Task& task, const Use& use) {
        const Buffer& source = schedule_.buffers[use.source];
        const auto reads_source = [&](const Use& other) { return other.input() == use.source; };
        return !source.kept && (!source.external || source.disposable) && last_uses_[use.source] == task_ &&
               std::count_if(task.uses.begin(), task.uses.end(), reads_source) == 1 &&
               (!schedule_.buffers[use.buffer].kept || slots_[slot_of(use.source)].bytes == use.bytes);
    }

    void start_output(const Task& task, const Use& use) {
        if (use.start == Start::copy && can_update_in_place(task, use)) {
            const std::uint32_t slot = slot_of_[use.buffer] = slot_of(use.source);
            slot_of_[use.source] = none;
            if (slots_[slot].in != none) net_.ins[slots_[slot].in].use = Net::In::Use::overwrite;
            return;
        }
        slot_of_[use.buffer] = take_slot(use.buffer);
        const LockPar target = lock(use.buffer, Lock::write, 0, use.bytes);
        if (use.start == Start::zeros) add_op({.kind = DependOp::Kind::zero, .args = {target}});
        if (use.start == Start::copy)
            add_op(
                {.kind = DependOp::Kind::copy, .args = {target, lock(use.source, Lock::read, 0, use.bytes)}});
    }

    DependArg argument(const Use& use) {
        switch (use.kind) {
        case Use::Kind::read: return lock(use.buffer, Lock::read, 0, use.bytes);
        case Use::Kind::write: return lock(use.buffer, Lock::read_write, 0, use.bytes);
        case Use::Kind::scalar: return ValuePar{scalars_id, use.offset, use.bytes};
        case Use::Kind::constant: return net_.add_constant(use.offset, use.bytes);
        case Use::Kind::local: return LocalPar{std::max<std::size_t>(use.bytes, 1)};
        case Use::Kind::immediate: break;
        }
        const std::uint32_t id = new_slot(0);
        net_.ins.push_back({use.buffer, {id, use.bytes}, Net::In::Use::by_value});
        return ValuePar{id, 0, use.bytes};
    }

    void add_launch(const Task& task) {
        DependOp op{.fork = task.fork};
        op.args.reserve(task.uses.size() + 3); // most kernels get up to three hidden words
        for (const Use& use : task.uses) op.args.push_back(argument(use));
        net_.launches.push_back({static_cast<std::uint32_t>(net_.ops.size()), task_});
        add_op(std::move(op));
    }

    void add_pieces(const Task& task) {
        std::size_t offset = 0;
        for (const Use& piece : std::span{task.uses}.subspan(1)) {
            if (piece.kind == Use::Kind::scalar) {
                net_.slices.push_back({net_.ops.size() - 1, piece.offset});
                continue;
            }
            add_op({.kind = DependOp::Kind::copy,
                    .args = {lock(task.uses[0].buffer, Lock::write, offset, piece.bytes),
                             lock(piece.buffer, Lock::read, 0, piece.bytes)}});
            offset += piece.bytes;
        }
    }

    void release_if_last(std::uint32_t buffer) {
        if (buffer == none || last_uses_[buffer] != task_ || schedule_.buffers[buffer].kept) return;
        const std::uint32_t slot = std::exchange(slot_of_[buffer], none);
        if (slot != none && slots_[slot].in == none)
            idle_[slots_[slot].queue].emplace(slots_[slot].bytes, slot);
    }

    void add_task(const Task& task) {
        for (const Use& use : task.uses)
            if (use.kind == Use::Kind::write && use.bytes != 0) start_output(task, use);
        if (task.launches()) add_launch(task);
        if (!task.kernel && !task.fused) add_pieces(task);
        for (const Use& use : task.uses) {
            release_if_last(use.buffer);
            release_if_last(use.source);
        }
    }

    const Schedule& schedule_;
    const std::vector<std::uint32_t> last_uses_;
    const std::vector<std::uint8_t> queues_;
    const std::vector<bool> exact_;
    Net net_;
    std::vector<std::uint32_t> slot_of_;
    std::vector<Slot> slots_;
    /// By queue, since taking another queue's slot would mean waiting for it; then by size.
    std::map<std::uint8_t, std::multimap<std::size_t, std::uint32_t>> idle_;
    std::uint32_t empty_ = none;
    std::uint32_t task_ = 0;
};

} // namespace

ValuePar Net::add_constant(std::uint64_t bits, std::size_t size) {
    const auto word = std::as_bytes(std::span{&bits, 1});
    constants.insert(constants.end(), word.begin(), word.end());
    return {constants_id, constants.size() - word.size(), size};
}

LockPar Net::add_zeros(std::size_t size) {
    const auto contents = std::make_shared<const std::vector<std::byte>>(size);
    zeros.push_back({{next_id++, size}, host_mem(*contents, contents)});
    bytes += size;
    return {zeros.back().param, Lock::read_write, 0, size};
}

std::optional<std::vector<DependOp>> Net::ops_for(std::span<const std::byte> scalars) const {
    std::optional<std::vector<DependOp>> moved;
    for (const Slice& slice : slices) {
        std::size_t offset = 0;
        std::memcpy(&offset, &scalars[slice.scalar], sizeof offset);
        if (std::get<LockPar>(ops[slice.op].args[1]).offset == offset) continue;
        if (!moved) moved = ops;
        std::get<LockPar>((*moved)[slice.op].args[1]).offset = offset;
    }
    return moved;
}

Net make_net(const Schedule& schedule, const DeviceInfo& device) {
    return NetBuilder{schedule, device}.build();
}

} // namespace lazycl::plan
