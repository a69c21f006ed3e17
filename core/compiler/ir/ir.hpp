// The compiler's representation of a kernel.
//
// It is scalar until `form_lanes`: a user's vector is so many values, and a struct is bytes in an object. An
// integer narrower than 32 bits is kept extended in an i32.
// The strict rules are spelt out when the tree is translated, and no
// instruction has an undefined case, so no pass needs to know them. opcodes.def lists the instructions.
#pragma once

#include "clc/tree/builtins.hpp"
#include "clc/tree/types.hpp"

#include <array>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lazycl::compiler {

using clc::AddressSpace;
using clc::Builtin;

enum class ValueType : std::uint8_t { nothing, boolean, i32, i64, f32, f64 };
using enum ValueType;

constexpr bool is_float(ValueType type) { return type >= f32; }
constexpr bool is_integer(ValueType type) { return type == i32 || type == i64; }
constexpr unsigned bits_of(ValueType type) {
    return type == boolean ? 1 : type == i32 || type == f32 ? 32 : 64;
}
constexpr std::uint64_t all_ones(unsigned bits) { return ~std::uint64_t{0} >> (64 - bits); }
/// The integer that holds so many bytes.
constexpr ValueType integer_of(std::uint64_t bytes) { return bytes == 8 ? i64 : i32; }
/// The number that the low `bits` of `value` stand for, with a sign.
constexpr std::int64_t as_signed(std::uint64_t value, unsigned bits) {
    return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

enum class Opcode : std::uint8_t {
#define OPCODE(name, nature, signature) name,
#include "compiler/ir/opcodes.def"
#undef OPCODE
};

enum class Nature : std::uint8_t {
    /// It stands in no region, and can be used anywhere in its routine.
    floating,
    /// Its value follows from its operands. A cheap one may also be computed where the program wouldn't.
    cheap,
    costly,
    /// It changes nothing, but its value depends on where it stands.
    reads,
    acts,
};

struct OpcodeInfo {
    std::string_view name;
    Nature nature;
    std::string_view signature;
};
const OpcodeInfo& info(Opcode opcode);

struct Instruction;
struct Routine;
/// An instruction, as the value that it gives. It can be used by later ones of its region and beneath them.
using Value = Instruction*;
using Region = std::vector<Instruction*>;

/// A scalar that can be set many times. It is zero when its routine starts.
struct Register {
    ValueType type = nothing;
    /// Its position in Routine::registers.
    std::uint32_t id = 0;
    std::string name;
    std::uint8_t lanes = 1;
};

/// Bytes that start at a multiple of 16. Two objects overlap only if neither is written.
struct Object {
    std::string name;
    AddressSpace space = AddressSpace::private_;
    /// 0 for a buffer or a `local` argument, whose size only the launch knows.
    std::uint64_t bytes = 0;
    bool read_only = false;
    /// If not 0: it is passed by value, in words of this size, and is aligned only to those.
    std::uint8_t word_bytes = 0;
    /// As a parameter, it may be declared `restrict`.
    bool alone = false;
    /// What stands for it in a pointer, or 0 while that is undecided.
    std::uint32_t tag = 0;
    /// Of a constant.
    std::vector<std::uint8_t> contents;
    /// It is private, but serves all the work-items of a loop over them.
    bool is_shared = false;
    /// So many spare bytes lie before it and after it.
    std::uint64_t margin = 0;
    /// For messages.
    bool is_array = false;
};

struct Choice {
    Object* object = nullptr;
    std::uint32_t tag = 0;
};

struct Access {
    AddressSpace space = AddressSpace::private_;
    /// Of one lane. A load of fewer bytes than its type has extends them with zeros.
    std::uint8_t bytes = 0;
    /// The offset is a multiple of this, which is at least `bytes * lanes`.
    std::uint8_t alignment = 1;
    std::uint8_t lanes = 1;
    bool is_volatile = false;
    /// Of a watched access: its tag may stand for none of its objects, and is kept even if it has just one.
    bool may_be_null = false;
    /// If not 0 the access is watched, and this is its place in the source. It then stays, needed or not,
    /// until `check_bounds` has seen it.
    std::uint32_t location = 0;
};

struct LoopHints {
    /// As in `#pragma unroll`: 0 for wholly, and 1 for not at all.
    std::optional<std::uint32_t> unroll;
    /// Each round is another work-item or group, so no round needs the result of an earlier one.
    bool over_items = false;
    /// The rounds that the driver should run as one vector: 0 leaves it free, and 1 forbids it.
    std::uint8_t vector_width = 0;
    /// Intel's CPU runtime is kept from counting its rounds, and so from splitting it.
    bool is_pinned = false;
};

struct Instruction {
    Opcode opcode = Opcode::constant;
    ValueType type = nothing;
    Builtin builtin{};
    /// Its position in Routine::instructions, for tables on the side.
    std::uint32_t id = 0;
    /// A constant's are extended with zeros.
    std::uint64_t bits = 0;
    std::vector<Value> operands;
    std::vector<Region> regions;
    Register* held = nullptr;
    Routine* callee = nullptr;
    /// An access touches one of these at the offset operands[0]. If there are several, the tag operands[1]
    /// says which. Until `resolve_pointers` has run, there may be none.
    std::vector<Choice> objects;
    Access access;
    LoopHints hints;
    /// More than 1 for a vector. A scalar may stand wherever a vector can, as the same in all lanes.
    std::uint8_t lanes = 1;

    [[nodiscard]] Nature nature() const { return info(opcode).nature; }
    [[nodiscard]] bool is(Opcode other) const { return opcode == other; }
    [[nodiscard]] bool is_constant(std::uint64_t value) const {
        return is(Opcode::constant) && bits == value;
    }
    [[nodiscard]] bool is_pure() const { return nature() <= Nature::costly; }
    [[nodiscard]] bool is_negation() const {
        return type == boolean && is(Opcode::bit_xor) && operands[1]->is_constant(1);
    }
    /// It tells whether one integer is less than another.
    [[nodiscard]] bool is_order() const { return is(Opcode::signed_less) || is(Opcode::unsigned_less); }
    [[nodiscard]] bool is_access() const { return opcode >= Opcode::load && opcode <= Opcode::clear; }
    [[nodiscard]] bool is_watched() const { return access.location != 0; }
    /// The object of an access that has only one, or null.
    [[nodiscard]] Object* object() const { return objects.size() == 1 ? objects[0].object : nullptr; }
};

/// One of the work-item functions, about the launch that the user asked for.
struct Question {
    Builtin builtin{};
    unsigned dimension = 0;
    bool operator==(const Question&) const = default;
};

struct Parameter {
    /// One of these two is set.
    Value value = nullptr;
    Object* object = nullptr;
    /// The value is an i64, and the caller gives the answer to this.
    std::optional<Question> question;
    /// If not 0, an entry gets the value in so few bytes.
    std::uint8_t bytes = 0;
};

struct Routine {
    enum class Role : std::uint8_t {
        function,
        /// What one of the user's work-items does. It is always inlined.
        kernel,
        /// One call of a fused group. Neither we nor the driver may inline it, so that equal calls share it.
        step,
        /// The device launches it.
        entry,
    };

    /// For a `function`. `never` binds the driver too.
    enum class Inlining : std::uint8_t { where_it_pays, always, never };

    Routine() = default;
    Routine(const Routine&) = delete;

    std::string name;
    std::vector<Parameter> parameters;
    std::vector<ValueType> results;
    Region body;
    Role role = Role::function;
    Inlining inlining = Inlining::where_it_pays;
    /// It is from our own library. Its results follow from its arguments. It touches no memory but its own,
    /// unless it takes objects, and then only the library calls it.
    bool is_library = false;
    /// Of an entry.
    std::optional<std::array<std::size_t, 3>> required_local;
    /// Of an entry: the driver may not make vectors of its work-items.
    bool keeps_items_scalar = false;
    /// Of an entry: the most work-items that it runs as one vector.
    unsigned lanes = 1;

    [[nodiscard]] bool is_entry() const { return role == Role::entry; }
    [[nodiscard]] bool takes(const Object* object) const;
    /// A call to it does nothing but give results.
    [[nodiscard]] bool is_pure() const;
    /// Not yet in any region.
    Instruction* create(Instruction instruction);
    Register* new_register(ValueType type, std::string register_name = {});
    Value constant(ValueType type, std::uint64_t bits);
    Value tag(Object* object);
    Value add_parameter(ValueType type, std::uint8_t bytes = 0);
    /// An i64 parameter of a kernel, after its own and before its questions, that a word of `Fit::words`
    /// fills.
    Value add_word();
    /// The parameter that answers it, which is added if need be.
    Value ask(Question question);

    /// All that were ever made, in a region or not.
    std::deque<Instruction> instructions;
    std::deque<Register> registers;

private:
    /// For `Unit::copy`, which then mends the pointers.
    friend struct Unit;
    Routine& operator=(const Routine&) = default;

    std::map<std::pair<ValueType, std::uint64_t>, Value> constants_;
    std::map<const Object*, Value> tags_;
};

struct Unit {
    /// Each comes after all that it calls.
    std::list<Routine> routines;
    std::list<Object> objects;
    /// Loops are not all the user's own, so work-items may meet at a barrier in different rounds of one.
    bool irregular = false;
    /// See `find_shared_columns`.
    bool shares_columns = false;
    /// It has bounds checks, so a work-item may go on after a fault with other data than the rest.
    bool checked = false;
    /// For people and tests: what a pass did, or why it left something alone. Each is "PASS: a sentence".
    std::vector<std::string> notes;

    /// The routine that calls all the others.
    Routine& root() { return routines.back(); }
    [[nodiscard]] const Routine& root() const { return routines.back(); }
    [[nodiscard]] Unit copy() const;
    Object* new_object(Object object) { return &objects.emplace_back(std::move(object)); }
    void absorb(Unit&& other);
};

/// Throws std::logic_error if a type is wrong, or a value is used where it can't be seen.
void verify(const Unit& unit);
std::string dump(const Unit& unit);

} // namespace lazycl::compiler
