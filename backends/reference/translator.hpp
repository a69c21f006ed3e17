// From the typed tree to bytecode. The parts are in translate_*.cpp.
#pragma once

#include "assembler.hpp"

#include <functional>
#include <span>

namespace lazycl::reference {

/// The register of each lane. A struct lies in a run of registers, which starts at the first.
using Value = std::array<Reg, 16>;

/// Where an lvalue is.
struct Place {
    /// Of the whole, before any choice of lanes.
    const clc::CType* type = nullptr;
    /// A variable's first register, or the pointer that `offset` counts from.
    Reg base = 0;
    bool in_memory = false;
    clc::AddressSpace space = clc::AddressSpace::private_;
    std::uint64_t offset = 0;
    /// What the pointer must be aligned to.
    std::uint32_t alignment = 1;
    clc::Location location = 0;
    /// A swizzle, or a lane with its `index`; or null.
    const clc::Expr* lanes = nullptr;
    Reg index = 0;
};

/// Lanes with a 3-vector's padding.
inline unsigned stored_lanes(const clc::CType& type) { return type.lanes == 3 ? 4 : type.lanes; }
inline std::uint64_t registers_for(const clc::CType& type) {
    return type.is_record() || type.is_array() ? slots_for(type.size) : stored_lanes(type);
}
/// The value that lies in the registers from `first` on.
Value value_at(Reg first);

class Translator {
public:
    Executable run(const clc::Program& program, const clc::Function& kernel);

private:
    using Label = Assembler::Label;
    using Expr = clc::Expr;
    using Stmt = clc::Stmt;
    using CType = clc::CType;

    struct Routine {
        Label entry = 0;
        Reg way_back = 0;
        Reg trail = 0;
        Reg result = 0;
        std::vector<Reg> parameters;
        /// A caller's registers start here.
        Reg end = 0;
        bool synchronizes = false;
    };
    /// A variable's first register, or for one in memory its object and the register of its address.
    struct Home {
        Reg reg = 0;
        std::size_t object = 0;
    };
    /// A block, or a statement that is jumped to or out of.
    struct Landmark {
        const Stmt* block = nullptr;
        Label start = 0;
        Label end = 0;
    };

    // translate_function.cpp
    void function(const clc::Function& function);
    void start(const clc::Function& kernel);
    std::size_t add_object(Object object);
    Home home(const clc::Variable& variable);
    Value call(const Expr& e);
    void invoke(const clc::Function& function, const std::vector<Value>& arguments);
    void begin_life(const clc::Variable& variable);
    void end_life(const clc::Variable& variable);
    void zero(const clc::Variable& variable);
    void initialize(const clc::Variable& variable, const std::vector<clc::Initializer>& initializers);

    // translate_statement.cpp
    void survey(const Stmt& s, const Stmt* block);
    void statement(const Stmt& s);
    void enter(const Stmt& block);
    void leave(const Stmt& block);
    void go_to(Label label, const Stmt* block);
    void if_statement(const Stmt& s);
    void loop(const Stmt& s);
    void switch_statement(const Stmt& s);
    void branch(const Expr& condition, bool when, Label to);

    // translate_place.cpp
    Place place(const Expr& e);
    Place place(const clc::Variable& variable);
    Place pinned(Place place);
    Reg address(const Place& place);
    Value load(const Place& place);
    Value store(const Place& place, Value value);
    Value read(const Place& place, const CType& type, unsigned lanes);
    void write(const Place& place, const CType& type, unsigned lanes, const Value& value);
    void note_store(const Place& place, std::uint64_t size);
    void with_indexed_lane(const Place& place, const std::function<void(const Place&)>& access);
    Reg in_a_row(const Value& value, unsigned lanes);
    void copy(Reg to, const Value& value, const CType& type);
    Value padded(Value value, const CType& type);

    // translate_expression.cpp
    Value value(const Expr& e);
    void discard(const Expr& e);
    Value pinned(Value value, const CType& type);
    std::vector<Value> operands(const Expr& e);
    Value lanewise(Instruction instruction, unsigned lanes, std::span<const Value> operands);
    Value masked(Value truths, const CType& type);
    Value converted(const Value& value, const CType& from, const CType& to, const Expr* by = nullptr);
    Value reinterpreted(const Expr& e);
    Value operation(const Expr& e);
    Value conditional(const Expr& e);
    Value chosen(const Value& mask, const CType& mask_type, const Value& set, const Value& clear);
    Reg pointer_moved(const Expr& e, Reg pointer, const Expr& count);
    Value modify(const Expr& e, bool wanted);

    // translate_half.cpp
    static bool computes_with_halves(const Expr& call);
    Value on_halves(const Expr& e, std::vector<Value> x);

    // translate_builtin.cpp
    Value builtin(const Expr& e, const std::vector<Value>& x);
    Value query(const Expr& e, const std::vector<Value>& x);
    Value math(const Expr& e, const std::vector<Value>& x);
    Value geometric(const Expr& e, const std::vector<Value>& x);
    Reg dot(const CType& type, const Value& a, const Value& b);
    Value length_or_direction(const CType& type, Value v, bool direction);
    Value relational(const Expr& e, const std::vector<Value>& x);
    Value vector_memory(const Expr& e, const std::vector<Value>& x);
    Reg all_lanes(const Expr& e, const std::vector<Value>& x, std::size_t count);
    Value float_atomic(const Expr& e, const std::vector<Value>& x);
    Value meeting(const Expr& e, const std::vector<Value>& x);

    Assembler code_;
    Executable result_;
    std::unordered_map<const clc::Function*, Routine> routines_;
    std::unordered_map<const clc::Variable*, Home> homes_;
    /// Constants that have an object, but whose pointers to others are not filled in yet.
    std::vector<const clc::Variable*> unlinked_;
    std::unordered_map<const Stmt*, Landmark> landmarks_;

    // Of the function at hand.
    Routine* routine_ = nullptr;
    const CType* result_type_ = nullptr;
    Label exit_ = 0;
    std::vector<const Stmt*> blocks_;
    /// A jump may pass a declaration here, or land inside a loop.
    bool jumps_in_ = false;
    Reg trail_ = 0;
    std::size_t meetings_ = 0;
};

} // namespace lazycl::reference
