// Statements. Whatever leaves the straight path (break, continue, return, switch, goto) is a jump to a label.
#include "compiler/translate/translator.hpp"

#include <algorithm>

namespace lazycl::compiler {
namespace {

/// Cases for `length` values from `value` on, whose labels are numbered from `label` on.
struct CaseRun {
    std::uint64_t value;
    std::uint64_t length;
    std::uint64_t label;
};

/// Sets `number` to the label of the selector's case, if it has one. The runs are in the order of their
/// values.
void find_case(Builder& b, Value selector, std::span<const CaseRun> runs, Register* number) {
    if (const std::size_t half = runs.size() / 2; half > 2) {
        b.if_(
            b.below(selector, b.constant(selector->type, runs[half].value)),
            [&] { find_case(b, selector, runs.first(half), number); },
            [&] { find_case(b, selector, runs.subspan(half), number); });
        return;
    }
    for (const CaseRun& run : runs) {
        const Value place = b.with(Opcode::subtract, selector, run.value);
        const Value label = b.with(Opcode::add, b.bits_as(place, i32), run.label);
        b.set(number, b.select(b.below(place, b.constant(place->type, run.length)), label, b.get(number)));
    }
}

} // namespace

void FunctionTranslator::run() {
    Routine& routine = b.routine;
    // All come before the first question, which adds a parameter too.
    for (const clc::Variable* parameter : function_.parameters) {
        Lanes given;
        for (const ValueType type : types_for(*parameter->type)) given.push_back(routine.add_parameter(type));
        store(place(*parameter), given);
    }
    routine.results = types_for(*function_.result);
    for (const ValueType type : routine.results) result_.push_back(routine.new_register(type, "result"));
    if (function_.result->is_record()) {
        result_object_ = shared_.temporary(*function_.result);
        b.clear(result_object_);
        b.set(result_[0], routine.tag(result_object_));
    }
    end_ = routine.new_register(i32, "returned");
    last_label_.held = routine.new_register(i32, "goto");
    find_marks(*function_.body, nullptr);

    block(*function_.body);
    b.label(end_, 1);
    Lanes results;
    for (Register* held : result_) results.push_back(b.get(held));
    if (!results.empty()) b.make(Opcode::return_, nothing, std::move(results));
}

void FunctionTranslator::find_marks(const Stmt& stmt, const Stmt* around) {
    const bool is_mark = stmt.kind == StmtKind::label || stmt.kind == StmtKind::case_;
    if (is_mark || stmt.kind == StmtKind::block) blocks_around_[&stmt] = around;
    if (stmt.kind == StmtKind::label) marks_[&stmt] = {last_label_.held, ++last_label_.number};
    for (const Stmt* outer = around; is_mark && outer && with_marks_.insert(outer).second;)
        outer = blocks_around_[outer];
    if (stmt.kind == StmtKind::block) around = &stmt;
    for (const Stmt* inner : stmt.statements) find_marks(*inner, around);
    if (stmt.body) find_marks(*stmt.body, around);
    if (stmt.otherwise) find_marks(*stmt.otherwise, around);
}

/// Zeroes the variables of the blocks that a jump from here to the mark enters.
void FunctionTranslator::enter_blocks_around(const Stmt& mark, std::set<const Stmt*>& entered) {
    for (const Stmt* outer = blocks_around_[&mark];
         !open_blocks_.contains(outer) && entered.insert(outer).second; outer = blocks_around_[outer])
        for (const clc::Variable* variable : outer->variables) clear(*variable);
}

void FunctionTranslator::block(const Stmt& stmt) {
    if (with_marks_.contains(&stmt))
        for (const clc::Variable* variable : stmt.variables) clear(*variable);
    open_blocks_.insert(&stmt);
    for (const Stmt* inner : stmt.statements) statement(*inner);
    open_blocks_.erase(&stmt);
}

void FunctionTranslator::statement(const Stmt& stmt) {
    const auto jump = [&](const Mark& mark) { b.jump(mark.held, mark.number); };
    switch (stmt.kind) {
    case StmtKind::block: return block(stmt);
    case StmtKind::expression: return drop(*stmt.value);
    case StmtKind::declare: return initialize(*stmt.variable, stmt.initializers);
    case StmtKind::if_: {
        const auto otherwise = [&] {
            if (stmt.otherwise) statement(*stmt.otherwise);
        };
        b.if_(
            scalar(*stmt.value), [&] { block(*stmt.body); }, otherwise);
        return;
    }
    case StmtKind::loop: return loop(stmt);
    case StmtKind::switch_: return switch_(stmt);
    case StmtKind::case_:
    case StmtKind::label: return b.label(marks_.at(&stmt).held, marks_.at(&stmt).number);
    case StmtKind::goto_: {
        std::set<const Stmt*> entered;
        enter_blocks_around(*stmt.target, entered);
        [[fallthrough]];
    }
    case StmtKind::break_: return jump(marks_.at(stmt.target));
    case StmtKind::continue_: return jump(steps_.at(stmt.target));
    case StmtKind::return_: {
        if (result_object_) assign({function_.result, nullptr, b.start_of(result_object_)}, *stmt.value);
        const Lanes result = stmt.value && !result_object_ ? value(*stmt.value) : Lanes{};
        for (std::size_t i = 0; i < result.size(); ++i) b.set(result_[i], result[i]);
        return jump({end_});
    }
    }
}

void FunctionTranslator::loop(const Stmt& stmt) {
    Register* end = (marks_[&stmt] = {b.routine.new_register(i32, "break")}).held;
    Register* step = (steps_[&stmt] = {b.routine.new_register(i32, "continue")}).held;
    const auto test = [&] {
        if (stmt.value) b.if_(scalar(*stmt.value), {}, [&] { b.jump(end, 1); });
    };
    const auto body = [&] {
        block(*stmt.body);
        b.label(step, 1);
        if (stmt.step) drop(*stmt.step);
    };
    const auto round = [&] {
        if (stmt.test_first) test();
        body();
        if (!stmt.test_first) test();
    };
    if (!stmt.test_first && stmt.value->kind == ExprKind::constant && stmt.value->bits == 0)
        body();
    else
        b.loop(round, {.unroll = stmt.unroll});
    b.label(end, 1);
}

void FunctionTranslator::switch_(const Stmt& stmt) {
    Register* end = (marks_[&stmt] = {b.routine.new_register(i32, "break")}).held;
    Register* cases = b.routine.new_register(i32, "case");
    const Value selector = scalar(*stmt.value);
    std::set<const Stmt*> entered;
    std::vector<CaseRun> runs;
    int count = 0;
    int fallback = static_cast<int>(stmt.cases.size()) + 1;
    for (const Stmt* mark : stmt.cases) {
        marks_[mark] = {cases, ++count};
        enter_blocks_around(*mark, entered);
        CaseRun* last = runs.empty() ? nullptr : &runs.back();
        if (mark->is_default)
            fallback = count;
        else if (last && mark->bits > last->value && mark->bits - last->value == last->length &&
                 last->label + last->length == std::uint64_t(count))
            ++last->length;
        else
            runs.push_back({mark->bits, 1, std::uint64_t(count)});
    }
    std::ranges::sort(runs, {}, &CaseRun::value);
    Register* number = b.routine.new_register(i32, "case");
    b.set(number, b.constant(i32, fallback));
    find_case(b, selector, runs, number);
    b.jump(cases, b.get(number));
    block(*stmt.body);
    b.label(cases, count + 1);
    b.label(end, 1);
}

} // namespace lazycl::compiler
