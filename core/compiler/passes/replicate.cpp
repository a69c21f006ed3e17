#include "compiler/passes/replicate.hpp"

#include "compiler/ir/rewrite.hpp"

#include <utility>

namespace lazycl::compiler {
namespace {

/// Each work-item has to do it for itself. What `stage_loops` does with `local` memory, it does for all.
bool is_personal(const Instruction& it) {
    if (it.is(Opcode::call)) return true;
    if (!it.is_access() || it.access.space == AddressSpace::local) return false;
    return !it.is(Opcode::load) || it.access.is_volatile ||
           !std::ranges::all_of(it.objects, [](const Choice& each) { return each.object->read_only; });
}

class Replicator {
public:
    using Argument = std::function<Value(const Parameter&, unsigned, unsigned)>;

    Replicator(Builder& b, const Routine& kernel, const Differences& differences, const Argument& argument)
        : b_(b), differences_(differences), values_(kernel.instructions.size()),
          registers_(kernel.registers.size()) {
        for (const Parameter& parameter : kernel.parameters)
            if (parameter.value)
                for (const Member member : members(differences.of(parameter.value)))
                    define(parameter.value, member, argument(parameter, member.x, member.y));
    }

    void together(const Region& region) {
        for (const Instruction* it : region) {
            const unsigned differences = differences_.of(it);
            for (const Member member : members(differences)) copy(*it, member, differences == 0);
        }
    }

private:
    struct Member {
        unsigned x, y;
    };

    [[nodiscard]] std::vector<Member> members(unsigned differences) const {
        std::vector<Member> all;
        const unsigned width = differences_.copies(differences & x_id);
        all.reserve(differences_.copies(differences));
        for (unsigned i = 0; i < differences_.copies(differences); ++i) all.push_back({i % width, i / width});
        return all;
    }

    template <class Copy>
    Copy& own(std::vector<Copy>& copies, unsigned differences, Member member) const {
        copies.resize(differences_.copies(differences));
        return copies[((differences & x_id) != 0 ? member.x : 0) +
                      ((differences & y_id) != 0 ? member.y * differences_.copies(differences & x_id) : 0)];
    }

    void define(const Instruction* it, Member member, Value value) {
        own(values_[it->id], differences_.of(it), member) = value;
    }

    Value value_of(Value value, Member member) {
        if (value->is(Opcode::constant)) return b_.constant(value->type, value->bits);
        if (value->is(Opcode::tag)) return b_.routine.tag(value->object());
        if (const auto known = differences_.assumed.find(value->id); known != differences_.assumed.end())
            return b_.constant(boolean, known->second);
        return own(values_[value->id], differences_.of(value), member);
    }

    void copy(const Instruction& source, Member member, bool is_shared) {
        Instruction it = source;
        for (Value& operand : it.operands) operand = value_of(operand, member);
        for (Region& inner : it.regions) inner.clear();
        if (it.held) {
            Register*& held = own(registers_[it.held->id], differences_.of(it.held), member);
            if (!held) held = b_.routine.new_register(it.held->type, it.held->name);
            it.held = held;
        }
        const Value made = b_.emit(std::move(it));
        define(&source, member, made);
        for (std::size_t i = 0; i < source.regions.size(); ++i) {
            b_.within(made->regions[i], [&] {
                if (is_shared) return together(source.regions[i]);
                for (const Instruction* inner : source.regions[i]) copy(*inner, member, false);
            });
        }
    }

    Builder& b_;
    const Differences& differences_;
    /// By the kernel's ids.
    std::vector<std::vector<Value>> values_;
    std::vector<std::vector<Register*>> registers_;
};

} // namespace

Differences::Differences(const Routine& kernel, Block block, Assumptions assumed)
    : block(block), assumed(std::move(assumed)), all_((block.x > 1 ? x_id : 0U) | (block.y > 1 ? y_id : 0U)),
      values_(kernel.instructions.size()), registers_(kernel.registers.size()) {
    for (const Parameter& parameter : kernel.parameters)
        if (const auto& question = parameter.question;
            question &&
            (question->builtin == Builtin::get_global_id || question->builtin == Builtin::get_local_id))
            values_[parameter.value->id] = (x_id << question->dimension) & all_;
    while (std::exchange(changed_, false)) scan(kernel.body, false, nullptr);
}

void Differences::raise(std::uint8_t& entry, unsigned differences) {
    changed_ |= (differences & ~entry) != 0;
    entry |= differences;
}

void Differences::scan(const Region& region, bool apart, const Instruction* loop) {
    for (const Instruction* it : region) {
        unsigned differences = apart || is_personal(*it) ? all_ : 0;
        for (const Value operand : it->operands)
            differences |= assumed.contains(operand->id) ? 0 : of(operand);
        if (it->held) differences |= of(it->held);
        if (!it->regions.empty() && differences != 0) differences = all_;
        raise(values_[it->id], differences);
        if (it->is(Opcode::set)) raise(registers_[it->held->id], differences);
        if (it->is(Opcode::break_)) raise(values_[loop->id], differences);
        for (const Region& inner : it->regions) scan(inner, of(it) != 0, it->is(Opcode::loop) ? it : loop);
    }
}

bool may_replicate(const Routine& kernel) {
    return std::ranges::none_of(objects_of(kernel), [](const Object* object) {
        return object->space == AddressSpace::private_ && !object->read_only;
    });
}

void replicate(Builder& b, const Routine& kernel, const Differences& differences,
               const std::function<Value(const Parameter&, unsigned, unsigned)>& argument) {
    Replicator(b, kernel, differences, argument).together(kernel.body);
}

} // namespace lazycl::compiler
