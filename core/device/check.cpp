// The rules of a dependnet, checked in one pass that allocates nothing per op.
#include <lazycl/error.hpp>
#include <lazycl/opencl.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lazycl {
namespace {

class DependnetChecker {
public:
    explicit DependnetChecker(std::span<const DependOp> ops) : ops_{ops} {}

    void check(std::span<const DependIn> ins, std::span<const DependParam> outs) {
        buffers_.reserve(2 * (ins.size() + outs.size()));
        for (const auto& in : ins) declare_in(in);
        const bool chain = is_chain();
        if (!chain) places_.resize(ops_.size());
        for (op_ = 0; op_ < ops_.size(); ++op_) {
            check_shape(ops_[op_]);
            if (!chain) check_order(ops_[op_]);
        }
        for (const auto& out : outs) declare(out);
    }

private:
    static constexpr std::uint32_t none = UINT32_MAX;
    static constexpr std::uint32_t id_limit = 1U << 26;

    struct Buffer {
        std::size_t bytes = 0;
        const Mem* in = nullptr;
        std::uint32_t writer = none;
        std::uint32_t last_read = none; // in reads_, since the writer
    };
    struct Read {
        std::uint32_t op, previous;
    };
    /// Ops are split into chains, in which each waits for the one before.
    struct Place {
        std::uint32_t chain = none;
        bool continued = false;
        std::uint32_t awaited_by = none;
        std::size_t search = 0;
    };

    [[noreturn]] static void refuse(const std::string& why) { throw ArgumentError{"dependnet: " + why}; }
    [[noreturn]] void refuse_op(std::string_view why) const { refuse(fmt::format("op {} {}", op_, why)); }

    Buffer& declare(const DependParam& param) {
        if (param.id >= buffers_.size()) {
            if (param.id >= id_limit) refuse(fmt::format("buffer id {} is not under {}", param.id, id_limit));
            buffers_.resize(param.id + 1);
        }
        auto& buffer = buffers_[param.id];
        if (param.bytes == 0) refuse(fmt::format("buffer {} has size 0", param.id));
        if (buffer.bytes != 0 && buffer.bytes != param.bytes)
            refuse(fmt::format("buffer {} has two sizes, {} and {}", param.id, buffer.bytes, param.bytes));
        buffer.bytes = param.bytes;
        return buffer;
    }

    void declare_in(const DependIn& in) {
        auto& buffer = declare(in.param);
        if (buffer.in != nullptr) refuse(fmt::format("buffer {} is among the ins twice", in.param.id));
        if (!in.mem) refuse(fmt::format("in {} has no Mem", in.param.id));
        if (const auto size = in.mem->size(); size != 0 && size < buffer.bytes)
            refuse(fmt::format("in {} needs {} bytes, but its Mem has {}", in.param.id, buffer.bytes, size));
        buffer.in = in.mem.get();
    }

    [[nodiscard]] bool is_chain() const {
        for (std::uint32_t op = 1; op < ops_.size(); ++op)
            if (const auto& after = ops_[op].after;
                std::find(after.begin(), after.end(), op - 1) == after.end())
                return false;
        return true;
    }

    static bool fits(std::size_t offset, std::size_t bytes, std::size_t size) {
        return offset <= size && bytes <= size - offset;
    }

    void check_shape(const DependOp& op) {
        for (const auto earlier : op.after)
            if (earlier >= op_) refuse_op(fmt::format("waits for op {}, which is not before it", earlier));
        for (const auto& arg : op.args) {
            if (const auto* lock = std::get_if<LockPar>(&arg)) {
                const auto& buffer = declare(lock->param);
                if (!fits(lock->offset, lock->bytes, buffer.bytes))
                    refuse_op(fmt::format("uses {} bytes at offset {} of buffer {}, which has {}",
                                          lock->bytes, lock->offset, lock->param.id, buffer.bytes));
                if (op.kind == DependOp::Kind::kernel && lock->offset != 0)
                    refuse_op("gives a kernel a buffer at an offset");
            } else if (const auto* value = std::get_if<ValuePar>(&arg)) {
                const Mem* in = value->id < buffers_.size() ? buffers_[value->id].in : nullptr;
                if (in == nullptr || in->host() == nullptr)
                    refuse_op(fmt::format("takes a value from {}, which is no in on the host", value->id));
                if (value->bytes == 0 || !fits(value->offset, value->bytes, in->size()))
                    refuse_op(fmt::format("takes a value that doesn't lie within in {}", value->id));
            }
        }
        if (op.kind == DependOp::Kind::kernel)
            check_kernel(op);
        else
            check_move(op);
    }

    void check_special_args(const DependOp& op) const {
        const auto is_value = [&](std::size_t position, std::size_t bytes) {
            const auto* value = std::get_if<ValuePar>(&op.args[position]);
            return value != nullptr && value->bytes == bytes;
        };
        std::size_t own = op.args.size();
        for (const SpecialArg& special : op.code->special)
            if (special.kind == SpecialArg::Kind::image &&
                (own == 0 || !is_value(--own, sizeof(ImageLayout))))
                refuse_op("lacks an image's layout");
        for (const auto& [kind, position, image] : op.code->special)
            if (position >= own ||
                (kind == SpecialArg::Kind::sampler ? !is_value(position, sizeof(std::uint32_t))
                                                   : !std::holds_alternative<LockPar>(op.args[position])))
                refuse_op(
                    fmt::format("has no argument {} of the kind that its code marks as special", position));
    }

    void check_kernel(const DependOp& op) const {
        if (!op.code) refuse_op("has no code");
        if (!op.code->special.empty()) check_special_args(op);
        const auto& fork = op.fork;
        if (fork.dimensions < 1 || fork.dimensions > 3) refuse_op("needs 1 to 3 dimensions");
        if (fork.local == std::array<std::size_t, 3>{}) return;
        const auto takes_uneven_groups = [&options = op.code->options] {
            return options.find("-cl-std=CL2.0") != options.npos ||
                   options.find("-cl-std=CL3.0") != options.npos;
        };
        for (std::uint32_t d = 0; d < fork.dimensions; ++d)
            if (fork.local[d] == 0 || (fork.global[d] % fork.local[d] != 0 && !takes_uneven_groups()))
                refuse_op(fmt::format("has local size {} in dimension {}, which doesn't divide {}",
                                      fork.local[d], d, fork.global[d]));
    }

    void check_move(const DependOp& op) const {
        const bool copies = op.kind == DependOp::Kind::copy;
        const bool counted = op.args.size() == (copies ? 2 : 1);
        const auto* to = counted ? std::get_if<LockPar>(&op.args.front()) : nullptr;
        const auto* from = counted ? std::get_if<LockPar>(&op.args.back()) : nullptr;
        if (to == nullptr || from == nullptr) refuse_op(copies ? "needs two buffers" : "needs one buffer");
        if (to->lock == Lock::read) refuse_op("has a read lock on its destination");
        if (to->bytes != from->bytes) refuse_op("copies between ranges of different sizes");
        const auto distance = std::max(to->offset, from->offset) - std::min(to->offset, from->offset);
        if (copies && to->param.id == from->param.id && distance < to->bytes)
            refuse_op("copies between ranges that overlap");
    }

    void check_order(const DependOp& op) {
        std::uint32_t continues = none;
        for (const auto earlier : op.after) {
            places_[earlier].awaited_by = op_;
            if (!places_[earlier].continued && (continues == none || ops_[earlier].lane == op.lane))
                continues = earlier;
        }
        places_[op_].chain = continues == none ? op_ : places_[continues].chain;
        if (continues != none) places_[continues].continued = true;
        for (const auto& arg : op.args)
            if (const auto* lock = std::get_if<LockPar>(&arg)) take_lock(*lock);
    }

    void take_lock(const LockPar& lock) {
        auto& buffer = buffers_[lock.param.id];
        require_after(buffer.writer, lock.param.id, true);
        if (lock.lock == Lock::read) {
            reads_.push_back({op_, buffer.last_read});
            buffer.last_read = static_cast<std::uint32_t>(reads_.size() - 1);
            return;
        }
        for (auto read = buffer.last_read; read != none; read = reads_[read].previous)
            require_after(reads_[read].op, lock.param.id, false);
        buffer.writer = op_;
        buffer.last_read = none;
    }

    [[nodiscard]] bool locks(std::uint32_t op, std::uint32_t id) const {
        return std::any_of(ops_[op].args.begin(), ops_[op].args.end(), [&](const DependArg& arg) {
            const auto* lock = std::get_if<LockPar>(&arg);
            return lock != nullptr && lock->param.id == id;
        });
    }

    /// Searches back from this op. It can stop at an op further down the target's chain, and, if the target
    /// wrote the buffer, at any later user of it, since that one has passed this check.
    void require_after(std::uint32_t target, std::uint32_t id, bool target_wrote) {
        if (target == none || places_[target].awaited_by == op_) return;
        ++search_;
        frontier_.assign(1, op_);
        for (std::size_t next = 0; next < frontier_.size(); ++next) {
            const auto op = frontier_[next];
            if (places_[op].chain == places_[target].chain) return;
            if (target_wrote && op != op_ && locks(op, id)) return;
            for (const auto earlier : ops_[op].after) {
                if (earlier < target || places_[earlier].search == search_) continue;
                places_[earlier].search = search_;
                frontier_.push_back(earlier);
            }
        }
        refuse(fmt::format("ops {} and {} have clashing locks on buffer {}, but no order", target, op_, id));
    }

    std::span<const DependOp> ops_;
    std::uint32_t op_ = 0;
    std::vector<Buffer> buffers_;
    std::vector<Read> reads_;
    std::vector<Place> places_;
    std::vector<std::uint32_t> frontier_;
    std::size_t search_ = 0;
};

} // namespace

void check_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                     std::span<const DependParam> outs) {
    DependnetChecker{ops}.check(ins, outs);
}

} // namespace lazycl
