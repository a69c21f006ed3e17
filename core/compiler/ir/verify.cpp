#include "compiler/ir/ir.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace lazycl::compiler {
namespace {

bool letter_allows(char letter, ValueType type) {
    switch (letter) {
    case 'T': return type != nothing;
    case 'N': return type >= i32;
    case 'I': return is_integer(type);
    case 'L': return is_integer(type) || type == boolean;
    case 'F':
    case 'G': return is_float(type);
    case 'b': return type == boolean;
    case 'i': return type == i32;
    case 'l': return type == i64;
    default: return type == nothing;
    }
}

bool fits_signature(const Instruction& it, std::string_view signature) {
    if (it.operands.size() + 2 != signature.size()) return false;
    const auto type_at = [&](std::size_t i) { return i == 0 ? it.type : it.operands[i - 2]->type; };
    for (std::size_t i = 0; i < signature.size(); i += i == 0 ? 2 : 1)
        if (!letter_allows(signature[i], type_at(i)) || type_at(signature.find(signature[i])) != type_at(i))
            return false;
    return true;
}

bool has_right_lanes(const Instruction& it) {
    if (it.is(Opcode::lane)) return it.operands[1]->lanes == 1;
    const unsigned lanes = it.held ? it.held->lanes : it.lanes;
    return it.is(Opcode::any_lane) || std::ranges::all_of(it.operands, [&](const Instruction* operand) {
               return operand->lanes == 1 || operand->lanes == lanes;
           });
}

class Verifier {
public:
    Verifier(const Routine& routine, const std::set<const Routine*>& earlier)
        : routine_(routine), earlier_(earlier), visible_(routine.instructions.size()) {}

    void check(const Region& region, bool in_loop) {
        for (const Instruction* it : region) {
            current_ = it;
            require(owns(it) && !visible_[it->id] && it->nature() != Nature::floating, "is out of place");
            for (const Instruction* operand : it->operands)
                require(operand && owns(operand) &&
                            (operand->nature() == Nature::floating || visible_[operand->id]),
                        "uses a value that it can't see");
            require(is_well_typed(*it), "has a wrong type");
            require(has_right_lanes(*it), "has a wrong number of lanes");
            require(in_loop || !it->is(Opcode::break_), "is outside a loop");
            require(it->regions.size() == (it->is(Opcode::if_)    ? 2
                                           : it->is(Opcode::loop) ? 1
                                                                  : 0),
                    "has the wrong number of regions");
            if (it->is_access()) check_access(*it);
            for (const Region& inner : it->regions) check(inner, in_loop || it->is(Opcode::loop));
            visible_[it->id] = true;
        }
        for (const Instruction* it : region) visible_[it->id] = false;
    }

private:
    [[nodiscard]] bool owns(const Instruction* it) const {
        return it->id < visible_.size() && &routine_.instructions[it->id] == it;
    }

    void require(bool holds, std::string_view fault) const {
        if (!holds)
            throw std::logic_error(fmt::format("in '{}', instruction {} ({}) {}", routine_.name, current_->id,
                                               info(current_->opcode).name, fault));
    }

    void check_access(const Instruction& it) const {
        require(it.operands[0]->type == i64 && it.operands[1]->type == i32, "has a wrong address");
        require(it.access.alignment >= it.access.bytes * it.access.lanes, "is misaligned");
        for (const Choice& choice : it.objects)
            require(choice.object->space == it.access.space, "has an object of another space");
    }

    [[nodiscard]] bool is_well_typed(const Instruction& it) const {
        const auto holds_its_bytes = [&](ValueType type) {
            return type >= i32 &&
                   (bits_of(type) == 8U * it.access.bytes || (type == i32 && it.access.bytes < 4));
        };
        const auto has_type = [](const Instruction* value, ValueType type) { return value->type == type; };
        if (it.held &&
            (it.held->id >= routine_.registers.size() || &routine_.registers[it.held->id] != it.held))
            return false;
        switch (it.opcode) {
        case Opcode::math: return is_float(it.operands.at(0)->type);
        case Opcode::bitcast:
            return bits_of(it.type) == bits_of(it.operands.at(0)->type) &&
                   is_float(it.type) != is_float(it.operands[0]->type);
        case Opcode::get: return it.type == it.held->type;
        case Opcode::set: return it.operands.at(0)->type == it.held->type;
        case Opcode::load: return holds_its_bytes(it.type);
        case Opcode::store:
            return it.operands.size() == 2U + it.access.lanes && holds_its_bytes(it.operands[2]->type);
        case Opcode::scatter:
            return it.operands.size() == 3U + it.access.lanes && holds_its_bytes(it.operands[3]->type);
        case Opcode::atomic: return is_integer(it.type) && it.operands.back()->type == it.type;
        case Opcode::call:
            return earlier_.contains(it.callee) &&
                   std::ranges::equal(it.operands, it.callee->parameters,
                                      [](Value given, const Parameter& wanted) {
                                          return given->type == (wanted.value ? wanted.value->type : i64);
                                      });
        case Opcode::part: {
            const Instruction& whole = *it.operands.at(0);
            return it.type == (whole.callee ? whole.callee->results.at(it.bits) : whole.type);
        }
        case Opcode::return_:
            return &it == routine_.body.back() && std::ranges::equal(it.operands, routine_.results, has_type);
        default: return fits_signature(it, info(it.opcode).signature);
        }
    }

    const Routine& routine_;
    const std::set<const Routine*>& earlier_;
    std::vector<bool> visible_;
    const Instruction* current_ = nullptr;
};

} // namespace

void verify(const Unit& unit) {
    std::set<const Routine*> earlier;
    for (const Routine& routine : unit.routines) {
        Verifier(routine, earlier).check(routine.body, false);
        earlier.insert(&routine);
    }
}

} // namespace lazycl::compiler
