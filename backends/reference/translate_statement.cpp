// Statements, and the jumps that they are made of.
#include "instructions.hpp"
#include "lanes.hpp"
#include "translator.hpp"

#include <algorithm>
#include <utility>

namespace lazycl::reference {

using clc::StmtKind;

/// Finds the block around each statement that a jump must know of.
void Translator::survey(const Stmt& s, const Stmt* block) {
    if (s.body != nullptr || s.kind == StmtKind::block || s.kind == StmtKind::label ||
        s.kind == StmtKind::case_)
        landmarks_[&s] = {.block = block, .start = code_.label(), .end = code_.label()};
    for (const Stmt* inner : s.statements) survey(*inner, &s);
    if (s.body != nullptr) survey(*s.body, block);
    if (s.otherwise != nullptr) survey(*s.otherwise, block);
}

void Translator::statement(const Stmt& s) {
    const Reg top = code_.top;
    code_.location = s.location;
    switch (s.kind) {
    case StmtKind::block:
        enter(s);
        blocks_.push_back(&s);
        for (const Stmt* inner : s.statements) statement(*inner);
        blocks_.pop_back();
        leave(s);
        break;
    case StmtKind::expression: discard(*s.value); break;
    case StmtKind::declare: initialize(*s.variable, s.initializers); break;
    case StmtKind::if_: if_statement(s); break;
    case StmtKind::loop: loop(s); break;
    case StmtKind::switch_: switch_statement(s); break;
    case StmtKind::case_:
    case StmtKind::label: code_.bind(landmarks_.at(&s).start); break;
    case StmtKind::goto_:
    case StmtKind::continue_: go_to(landmarks_.at(s.target).start, landmarks_.at(s.target).block); break;
    case StmtKind::break_: go_to(landmarks_.at(s.target).end, landmarks_.at(s.target).block); break;
    case StmtKind::return_:
        if (s.value != nullptr) copy(routine_->result, value(*s.value), *result_type_);
        go_to(exit_, nullptr);
        break;
    }
    code_.top = top;
}

void Translator::enter(const Stmt& block) {
    for (const clc::Variable* variable : block.variables) {
        begin_life(*variable);
        // Otherwise its declaration, which zeroes it too, comes before any use.
        if (jumps_in_) zero(*variable);
    }
}

void Translator::leave(const Stmt& block) {
    for (const clc::Variable* variable : block.variables) end_life(*variable);
}

/// Jumps to a label that lies in `block`, leaving and entering the blocks between.
void Translator::go_to(Label label, const Stmt* block) {
    std::vector<const Stmt*> around;
    for (; block != nullptr; block = landmarks_.at(block).block) around.push_back(block);
    const auto parting = std::mismatch(blocks_.begin(), blocks_.end(), around.rbegin(), around.rend());
    std::for_each(parting.first, blocks_.end(), [this](const Stmt* left) { leave(*left); });
    std::for_each(parting.second, around.rend(), [this](const Stmt* entered) { enter(*entered); });
    code_.jump({.run = ins::jump}, label);
}

void Translator::if_statement(const Stmt& s) {
    const Landmark marks = landmarks_.at(&s);
    branch(*s.value, false, marks.start);
    statement(*s.body);
    if (s.otherwise != nullptr) code_.jump({.run = ins::jump}, marks.end);
    code_.bind(marks.start);
    if (s.otherwise != nullptr) statement(*s.otherwise);
    code_.bind(marks.end);
}

void Translator::loop(const Stmt& s) {
    const Landmark marks = landmarks_.at(&s);
    const Label body = code_.label();
    const Label test = code_.label();
    // The trail tells one round's barrier from the next one's. A jump into the loop would find it unset.
    const Reg outer_trail = trail_;
    if (!jumps_in_) trail_ = code_.compute({.run = ins::trail, .a = trail_, .immediate = code_.position()});
    const std::size_t meetings = meetings_;

    if (s.test_first) code_.jump({.run = ins::jump}, test);
    code_.bind(body);
    statement(*s.body);
    code_.bind(marks.start);
    if (!jumps_in_ && meetings_ != meetings)
        code_.emit({.run = ins::trail, .out = trail_, .a = trail_, .immediate = 1});
    if (s.step != nullptr) discard(*s.step);
    code_.bind(test);
    if (s.value != nullptr)
        branch(*s.value, true, body);
    else
        code_.jump({.run = ins::jump}, body);
    code_.bind(marks.end);
    trail_ = outer_trail;
}

void Translator::switch_statement(const Stmt& s) {
    const Label end = landmarks_.at(&s).end;
    const Reg key = value(*s.value)[0];
    const bool jumps_in = std::exchange(jumps_in_, true);
    const Handler equal = comparing_jump(clc::Operator::equal, clc::Scalar::u64);
    Label otherwise = end;
    std::vector<Label> doors;
    for (const Stmt* each : s.cases) {
        doors.push_back(code_.label());
        if (each->is_default)
            otherwise = doors.back();
        else
            code_.jump({.run = equal, .a = key, .b = code_.constant(each->bits), .immediate = 1},
                       doors.back());
    }
    code_.jump({.run = ins::jump}, otherwise);
    for (std::size_t i = 0; i < doors.size(); ++i) {
        code_.bind(doors[i]);
        go_to(landmarks_.at(s.cases[i]).start, landmarks_.at(s.cases[i]).block);
    }
    statement(*s.body);
    code_.bind(end);
    jumps_in_ = jumps_in;
}

/// Jumps if the `bool` condition is `when`.
void Translator::branch(const Expr& condition, bool when, Label to) {
    if (condition.kind == clc::ExprKind::unary) return branch(*condition.operands[0], !when, to);
    if (condition.kind == clc::ExprKind::logical) {
        const bool decisive = condition.op == clc::Operator::logical_or;
        const Label past = code_.label();
        branch(*condition.operands[0], decisive, when == decisive ? to : past);
        branch(*condition.operands[1], when, to);
        return code_.bind(past);
    }
    if (condition.kind == clc::ExprKind::compare && condition.operands[0]->type->is_scalar() &&
        condition.operands[0]->type->scalar != clc::Scalar::f16) {
        const auto x = operands(condition);
        const Handler run = comparing_jump(condition.op, condition.operands[0]->type->scalar);
        return code_.jump({.run = run, .a = x[0][0], .b = x[1][0], .immediate = when}, to);
    }
    code_.jump({.run = ins::jump_if, .a = value(condition)[0], .immediate = when}, to);
}

} // namespace lazycl::reference
