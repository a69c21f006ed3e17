// Control flow that the items of a group take together.
#include "group.hpp"

#include <utility>

namespace random_kernels {

void GroupStatements::group_kernel() {
    shared_.clear();
    routines_.clear();
    uniforms_.clear();
    uses_ = 0;
    const std::size_t start = body.size();
    declare_array();
    for (unsigned i = below(3); i > 0; --i) declare_shared();
    declare_plain();
    if (!one_in(3)) declare_other();
    const std::string store_sum = fill("out_uint[$ + id] = sum;", {reserve(u32, 1)});
    Exit return_{fill("$ return;", {store_sum})};
    exits_.clear();
    if (returns_early_) exits_.push_back(&return_);
    if (one_in(2)) load(any_object());
    if (one_in(2)) store(any_object());
    group_compound(one_in(3) ? 0 : 1);
    group_statement(1);
    if (is_later) later_statement();
    if (body.find("barrier(", start) == std::string::npos) exchange();
    load(any_object());
    exits_.clear();
    if (returns_early_) line(fill("if ($ && $) { $ }", {condition(0), condition(0), return_.statement}));
    line(store_sum);
    output_latest(3);
}

std::string GroupStatements::steady() {
    if (!uniforms_.empty() && one_in(3)) return fill("($ & 3)", {uniforms_[below(uniforms_.size())]});
    std::string number = std::to_string(below(4));
    switch (below(hides_uniformity_ ? 9 : 7)) {
    case 0: return number;
    case 1:
    case 2: return one_of({"n0", "n1"});
    case 3:
    case 4:
        return fill("(($ + $) & 3)", {one_of({"group", "group", "size", "(int)get_num_groups(0)"}), number});
    case 5:
    case 6:
        return fill("(in_uchar[$ + $] % 4)", {one_of({"group", "n0"}), std::to_string(below(input_slack))});
    case 7: return fill("(((int)(get_global_id(0) - get_local_id(0)) + $) & 3)", {number});
    default: return fill("((me / size + $) & 3)", {one_of({"n0", "n1", "group"})});
    }
}

std::string GroupStatements::uniform() {
    if (!hides_uniformity_ || !one_in(3)) return steady();
    const std::size_t object = any_object();
    prepare(object, read);
    const Shared& shared = shared_[object];
    return fill("((int)$$ & 3)",
                {shared.at(std::to_string(below(group_items))), shared.shape.lanes > 1 ? ".s1" : ""});
}

std::string GroupStatements::uniform_condition() {
    return fill("$ $", {uniform(), one_of({"& 1", "< 2", "!= 0", "!= 2", "> 1"})});
}

GroupStatements::Uses GroupStatements::loop_uses() {
    // With more expected, the barrier stands at the top of the body and not at the bottom.
    for (std::size_t object = 0; object < shared_.size(); ++object)
        if (shared_[object].in_scope && one_in(2)) uses_ |= uses_of(object, one_in(2) ? 15 : read);
    return uses_;
}

void GroupStatements::group_block(int depth) {
    const std::size_t scope = lvalues.size();
    const std::size_t uniforms = uniforms_.size();
    line(fill("{ sum = sum * 5 + $;", {std::to_string(1 + below(99))}));
    if (one_in(3)) exchange();
    for (unsigned i = one_in(3) ? 2 : 1; i > 0; --i) group_statement(depth);
    if (!exits_.empty() && one_in(5)) leave();
    line("}");
    lvalues.resize(scope);
    uniforms_.resize(uniforms);
}

void GroupStatements::group_statement(int depth) {
    if (depth > 0 && one_in(2)) return group_compound(depth - 1);
    if (is_later && one_in(3)) return later_statement();
    switch (below(16)) {
    case 0:
    case 1: return barrier();
    case 2:
    case 3: return store(any_object());
    case 4:
    case 5: return load(any_object());
    case 6: return use_freely();
    case 7: return local_atomic();
    case 8: return collective();
    case 9: return async_copy();
    case 10: return statement(1);
    case 11: return exits_.empty() ? declare_other() : leave();
    case 12: {
        const std::string name = fresh("u");
        line(fill("int $ = $;", {name, uniform()}));
        return uniforms_.push_back(name);
    }
    default: return exchange();
    }
}

void GroupStatements::group_compound(int depth) {
    switch (below(12)) {
    case 0:
    case 1:
    case 2: return group_if(depth);
    case 3: return group_switch(depth);
    case 4: return has_gotos ? group_jump(depth) : group_if(depth);
    case 5: return in_routine_ ? group_if(depth) : group_call(depth);
    case 6:
        if (hides_uniformity_ && !in_routine_ && shared_.size() < most_objects) return flag_loop(depth);
        return collective();
    case 7:
    case 8: return has_uneven_loops_ ? uneven_loop(depth) : group_loop(depth);
    default: return group_loop(depth);
    }
}

void GroupStatements::leave() {
    Exit& exit = *exits_[below(exits_.size())];
    line(fill("if ($ == $) {", {uniform(), std::to_string(below(4))}));
    const Uses staying = uses_;
    if (one_in(4)) store(any_object());
    settle(exit.allowed);
    exit.arrived |= uses_;
    line(exit.statement + " }");
    uses_ = staying;
}

void GroupStatements::group_if(int depth) {
    line(fill("if ($)", {uniform_condition()}));
    Uses other = uses_;
    group_block(depth);
    if (one_in(2)) {
        std::swap(uses_, other);
        line("else");
        group_block(depth);
    }
    uses_ |= other;
}

void GroupStatements::group_switch(int depth) {
    line(fill("switch ($) {", {uniform()}));
    const Uses before = uses_;
    Exit break_{"break;"};
    const std::vector<Exit*> outer = exits_;
    std::erase_if(exits_, [](const Exit* exit) { return exit->statement == "break;"; });
    exits_.push_back(&break_);
    for (const char* mark : {"case 0:", one_in(2) ? "default:" : "case 3:", "case 2:"}) {
        line(mark);
        uses_ |= before;
        group_block(one_in(2) ? depth : 0);
        if (one_in(3)) continue;
        line("break;");
        break_.arrived |= std::exchange(uses_, 0);
    }
    line("}");
    exits_ = outer;
    uses_ |= before | break_.arrived;
}

void GroupStatements::loop_body(int depth, Uses expected) {
    Exit break_{"break;"};
    Exit continue_{"continue;", expected};
    const std::vector<Exit*> outer = exits_;
    std::erase_if(exits_, [](const Exit* exit) {
        return exit->statement == "break;" || exit->statement == "continue;";
    });
    exits_.insert(exits_.end(), {&break_, &continue_});
    group_block(depth);
    if (one_in(2)) exchange();
    settle(expected);
    exits_ = outer;
    uses_ = expected | break_.arrived;
}

/// Each item does something in rounds of its own, at which a compiler may split the loop.
void GroupStatements::own_rounds(const std::string& counter) {
    line(fill("if ($ $ $) {", {counter, one_of({"==", "==", "!=", "<", "<=", ">", ">="}),
                               one_of({"me", "me", "(me & 3)", "size - 1 - me", "in_uchar[id] % 4"})}));
    fold({i32}, counter);
    line("}");
}

void GroupStatements::group_loop(int depth) {
    std::string turns = one_in(2) ? steady() : std::to_string(2 + below(2));
    if (one_in(4)) {
        turns = fresh("u");
        line(fill("int $ = $;", {turns, uniform()}));
    }
    const Loop form = any_loop(turns);
    const std::size_t scope = lvalues.size();
    uniforms_.push_back(form.counter);
    line(form.head);
    if (one_in(3)) own_rounds(form.counter);
    loop_body(depth, loop_uses());
    line(form.tail);
    uniforms_.pop_back();
    lvalues.resize(scope);
}

/// It goes on while a `local` counter says so, as a loop that runs until nothing changes does.
void GroupStatements::flag_loop(int depth) {
    const std::size_t flag = shared_.size();
    const std::string name = fresh("s");
    shared_.push_back({.element = name, .in_scope = false});
    line(fill("local int $;", {name}));
    prepare(flag, write);
    line(fill("if (me == 0) $ = $;", {name, steady()}));
    prepare(flag, read);
    const Uses expected = loop_uses();
    const std::size_t scope = lvalues.size();
    line(fill("while ($ > 0) {", {name}));
    prepare(flag, write);
    line(fill("if (me == $) --$;", {is_uneven ? "0" : "size - 1", name}));
    loop_body(depth, expected);
    line("}");
    lvalues.resize(scope);
}

/// Items run different numbers of rounds, and meet only in the first few, which all of them run.
void GroupStatements::uneven_loop(int depth) {
    const std::string round = fresh("i");
    const std::string common = fresh("u");
    line(fill("int $ = $, $ = 0;", {common, one_in(3) ? "1" : uniform(), round}));
    const std::string more = one_of({"me % 3", "(id & 3)", "(me == 1)", "in_uchar[id] % 4"});
    const bool breaks = one_in(3);
    line(breaks ? fill("for (;; ++$) {", {round})
                : fill("for (; $ < $ + $; ++$) {", {round, common, more, round}));
    const std::size_t scope = lvalues.size();
    if (one_in(2)) statement(0);
    if (breaks) line(fill("if ($ >= $ + $) break;", {round, common, more}));
    fold({i32}, round);
    const std::size_t before_meeting = lvalues.size();
    const bool skips = one_in(4);
    line(fill(skips ? "if ($ >= $) continue; {" : "if ($ < $) {", {round, common}));
    uniforms_.push_back(round);
    loop_body(depth, loop_uses());
    uniforms_.pop_back();
    lvalues.resize(before_meeting);
    line("}");
    if (one_in(2)) statement(0);
    line("}");
    lvalues.resize(scope);
}

/// Forward, perhaps into a branch; and perhaps back, which can make a loop with two ways in.
void GroupStatements::group_jump(int depth) {
    const std::string label = fresh("label");
    line(fill("int $_turns = 0;", {label}));
    line(fill("if ($) goto $;", {uniform_condition(), label}));
    Exit forward{fill("goto $;", {label}), any_use, uses_};
    const Uses at_top = loop_uses();
    const bool in_branch = one_in(3);
    line(fill("$_top: $ {", {label, in_branch ? fill("if ($ != 1)", {steady()}) : ""}));
    exits_.push_back(&forward);
    group_block(depth);
    exits_.pop_back();
    uses_ |= forward.arrived;
    const Uses at_label = loop_uses();
    line(label + ":");
    group_block(depth);
    line("}");
    if (in_branch) uses_ |= at_top;
    if (one_in(3)) return;
    const bool to_top = one_in(2);
    settle(to_top ? at_top : at_label);
    line(fill("if ($_turns++ < $) goto $$;", {label, steady(), label, to_top ? "_top" : ""}));
}

/// A function of the kernel's plain arrays.
GroupStatements::Routine GroupStatements::define_routine(int depth) {
    Routine routine{.name = fresh("together"), .before = loop_uses()};
    const std::string caller = std::exchange(body, {});
    const auto outer = std::tuple{shared_, lvalues, uniforms_, exits_, uses_};
    std::string parameters;
    for (Shared& shared : shared_) {
        shared.in_scope = !shared.array.empty();
        if (!shared.in_scope || shared.array == "given") continue;
        const std::string pointer = fill("$ $*", {shared.space, shared.shape.name()});
        parameters += fill(", $ $", {pointer, shared.array});
        routine.arrays += fill(", ($)$", {pointer, shared.array});
    }
    line(fill("uint $(PARAMETERS, uint sum, int* count, int u$) {", {routine.name, parameters}));
    line(ids + "int counter = id;");
    begin_scope();
    lvalues.push_back({"(*count)", {i32}});
    uniforms_ = {"u"};
    Exit return_{"return sum;"};
    exits_ = {&return_};
    in_routine_ = true;
    exchange();
    group_block(depth);
    in_routine_ = false;
    if (returns_early_) line(fill("if ($) return sum + 1;", {condition(0)}));
    line("return sum; }");
    routine.after = uses_ | return_.arrived;
    finish_function();
    body = caller;
    std::tie(shared_, lvalues, uniforms_, exits_, uses_) = outer;
    return routine;
}

void GroupStatements::group_call(int depth) {
    if (routines_.empty()) routines_.push_back(define_routine(depth));
    const Routine routine = routines_.front();
    for (unsigned calls = 1 + below(2); calls > 0; --calls) {
        settle(routine.before);
        const std::string call =
            fill("$(ARGUMENTS, sum, &counter, $$)", {routine.name, steady(), routine.arrays});
        const unsigned form = below(4);
        if (form == 0) line(fill("sum += $ > 0 && $ % 3;", {steady(), call}));
        if (form == 1) line(fill("sum = $ & 1 ? sum + 1 : $;", {steady(), call}));
        if (form > 1) line(fill("sum = $;", {call}));
        uses_ = routine.after | (form > 1 ? 0 : uses_);
    }
}

} // namespace random_kernels
