#include "statements.hpp"

#include <utility>

namespace random_kernels {

void Statements::define_commons() {
    define_record();
    for (int i = 0; i < 3; ++i) define_function();
}

void Statements::finish_function() { source += std::exchange(body, {}); }

void Statements::define_record() {
    line(one_in(4) ? "typedef struct __attribute__((packed)) {" : "typedef struct {");
    for (int i = 0; i < 4; ++i) {
        const bool is_array = i == 2;
        members_.push_back({fresh("m"), is_array ? Shape{any_scalar()} : small_shape()});
        line(fill("$ $$;", {members_.back().shape.name(), members_.back().text, is_array ? "[2]" : ""}));
        if (is_array) members_.back().text += "[1]";
    }
    line("bool flag; } record;");
    line("record through(record r, int keep) { if (keep) return r; }");
    table_ = small_shape();
    const auto number = [&] { return fill("($)($)", {table_.name(), std::to_string(below(100))}); };
    line(fill("constant $ table[4] = {$, $, $};", {table_.name(), number(), number(), number()}));
    finish_function();
}

void Statements::define_function() {
    Function function{fresh("f"), small_shape(), {}};
    std::string head = fill("$ $(int* count", {function.result.name(), function.name});
    lvalues = {{"(*count)", {i32}}};
    for (unsigned i = 1 + below(2); i > 0; --i) {
        lvalues.push_back({fresh("v"), i == 1 ? function.result : small_shape()});
        function.parameters.push_back(lvalues.back().shape);
        head += fill(", $ $", {lvalues.back().shape.name(), lvalues.back().text});
    }
    if (one_in(2)) lvalues.erase(lvalues.begin());
    line(head + ") { int counter = 0; uint sum = 0;");
    if (one_in(2)) {
        statement(1);
        line("*count ^= sum;");
    }
    line(fill("if ($) return $;", {one_in(4) ? condition(0) : "1", value(function.result, 2)}));
    line("}");
    finish_function();
    functions.push_back(function);
}

void Statements::begin_scope() {
    lvalues = {{"counter", {i32}}, {"sum", {u32}, false}, {"table[#]", table_, false}};
}

std::string Statements::reserve(unsigned scalar, unsigned count) {
    return std::to_string(std::exchange(reserved[scalar], reserved[scalar] + count) * items);
}

void Statements::fold(Shape shape, const std::string& text) {
    const auto step = [&](const std::string& lane) {
        const std::string bits = fill("as_$($)", {Shape{shape.scalar}.integer(false).name(), lane});
        return shape.lane_bytes() < 8
                   ? fill("sum = sum * 31 + $;", {bits})
                   : fill("sum = sum * 31 + (uint)($ * 0x9e3779b97f4a7c15UL >> 32);", {bits});
    };
    if (shape.lanes == 1) return line(step(text));
    line(fill("{ $ lanes = $;", {shape.name(), text}));
    for (unsigned lane = 0; lane < std::min(shape.lanes, 4U); ++lane)
        line(step("lanes.s" + std::to_string(lane)));
    line("}");
}

void Statements::output_latest(unsigned count) {
    for (std::size_t i = lvalues.size(); i-- > 0 && count-- > 0;) {
        std::string text = lvalues[i].text;
        if (const auto at = text.find('#'); at != std::string::npos) text.replace(at, 1, "id & 3");
        output(lvalues[i].shape, text);
    }
}

void Statements::output(Shape shape, const std::string& text) {
    if (!has_buffers) return fold(shape, text);
    const std::string buffer(scalar_names[shape.scalar]);
    const std::string start = reserve(shape.scalar, shape.lanes);
    line(shape.lanes == 1 ? fill("out_$[$ + id] = $;", {buffer, start, text})
                          : fill("vstore$($, id, out_$ + $);", {shape.width(), text, buffer, start}));
}

void Statements::declare_plain() {
    const Shape shape = any_shape();
    const std::string name = fresh("v");
    line(one_in(6) ? fill("$ $;", {shape.name(), name})
                   : fill("$ $ = $;", {shape.name(), name, value(shape, below(2))}));
    lvalues.push_back({name, shape});
}

void Statements::declare_other() {
    const std::string name = fresh("a");
    const Shape shape = small_shape();
    switch (below(punning_ ? 6 : 4)) {
    case 0:
        line(fill("$ $[4] = {$, $};", {shape.name(), name, value(shape, 1), value(shape, 0)}));
        return lvalues.push_back({name + "[#]", shape});
    case 1:
        line(fill("$ $[4], $_1 = $, *$_p = $ ? &$_1 : $ + 2;",
                  {shape.name(), name, name, value(shape, 0), name, condition(0), name, name}));
        lvalues.push_back({name + "[#]", shape});
        lvalues.push_back({fill("($_1)", {name}), shape});
        return lvalues.push_back({fill("(*$_p)", {name}), shape});
    case 2:
    case 3: return has_buffers ? declare_record(name) : declare_plain();
    case 4: {
        const Shape other = small_shape();
        line(fill("union { $ a; $ b; } $ = {$};", {shape.name(), other.name(), name, value(shape, 1)}));
        lvalues.push_back({name + ".a", shape});
        return lvalues.push_back({name + ".b", other});
    }
    default: {
        Shape other = small_shape();
        if (other.bytes() > shape.bytes()) other = shape.integer(false);
        line(fill("$ $[4] = {$};", {shape.name(), name, value(shape, 0)}));
        lvalues.push_back({name + "[#]", shape});
        return lvalues.push_back({fill("(($*)$)[#]", {other.name(), name}), other});
    }
    }
}

/// Either a private struct, which is stored whole after some changes, or one in the output itself.
void Statements::declare_record(const std::string& name) {
    const std::string stored = fill("out_record[$ + id]", {reserve(record, 1)});
    const bool is_private = one_in(2);
    const std::string start = fill(one_in(2) ? "in_record[id + $]" : "through(in_record[id], id & $)",
                                   {std::to_string(1 + below(7))});
    line(is_private ? fill("record $ = $;", {name, start}) : fill("$ = $;", {stored, start}));
    const std::string object = is_private ? name : stored;
    for (const Lvalue& member : members_)
        lvalues.push_back({fill("$.$", {object, member.text}), member.shape});
    line(fill("$.flag ^= $;", {object, condition(0)}));
    line(change(lvalues[lvalues.size() - 1 - below(members_.size())], 1) + ";");
    if (is_private) line(fill("$ = $;", {stored, name}));
}

void Statements::halves() {
    const Shape shape{any_float(), one_in(2) ? 1 : 2 + below(3)};
    const std::string stored = value(shape, 1);
    const std::string at = fill("(global half*)out_ushort + $", {reserve(u16, shape.lanes)});
    line(fill("vstore_half$$($, id, $);", {shape.width(), one_of({"", "_rtz", "_rtp", "_rtn"}), stored, at}));
    output({f32, shape.lanes}, fill("vload_half$(id, (global const half*)in_ushort)", {shape.width()}));
}

/// Long enough that a driver would like to add it up in vectors, which rounds differently.
void Statements::row_sum() {
    const Shape shape{abilities.floats ? any_float() : i32};
    const std::string name = fresh("v");
    line(fill("$ $ = 0;", {shape.name(), name}));
    line(fill(
        "for (int i = 0; i < $; ++i) $ += ($)in_int[id + i]$;",
        {one_of({"64", "40 + n0", "100 + (id & 3)"}), name, shape.name(), one_of({"", " * in_short[i]"})}));
    output(shape, name);
    lvalues.push_back({name, shape});
}

/// The result goes unused, and a buffer sees one kind of atomic, so the order of the items doesn't matter.
void Statements::global_atomic() {
    const unsigned scalar = i32 + below(4);
    if (atomics_[scalar].empty()) atomics_[scalar] = any_atomic();
    const std::string target =
        fill("out_$[$ + (uint)$ % $]", {Shape{scalar}.name(), reserve(scalar, 1), value({i32}, 0),
                                        std::to_string(std::min(items, 3U))});
    line(atomic_call(atomics_[scalar], target, {scalar}));
}

void Statements::exact_add() {
    const Shape shape{any_float()};
    const std::string bin = fill("exact_$ + (uint)$ % $",
                                 {shape.name(), value({i32}, 0), std::to_string(one_in(2) ? exact_bins : 2)});
    line(fill("atomic_add_exact($, $);", {bin, value(shape, 1)}));
}

std::string Statements::any_atomic() {
    return one_of({"add", "add", "sub", "inc", "dec", "min", "max", "or", "xor", "and"});
}

std::string Statements::atomic_call(const std::string& kind, const std::string& target, Shape shape) {
    if (is_later && kind != "inc" && kind != "dec" && one_in(2))
        return fill("atomic_fetch_$_explicit((volatile atomic_$*)&$, $, memory_order_$);",
                    {kind, shape.name(), target, value(shape, 1), one_of({"relaxed", "seq_cst"})});
    return fill("$_$(&$$);", {shape.lane_bytes() == 8 ? "atom" : "atomic", kind, target,
                              kind == "inc" || kind == "dec" ? "" : ", " + value(shape, 1)});
}

void Statements::block(int depth) {
    const std::size_t scope = lvalues.size();
    for (unsigned i = 1 + below(2); i > 0; --i) statement(depth);
    lvalues.resize(scope);
}

void Statements::braced(const std::string& head, int depth, const std::string& tail) {
    line(head + " {");
    block(depth);
    line("}" + tail);
}

Statements::Loop Statements::counting_loop(const std::string& turns) {
    const std::string n = fresh("i");
    line(fill("int $ = 0;", {n}));
    switch (below(5)) {
    case 0: return {n, "do {", fill("} while (++$ < $);", {n, turns})};
    case 1: return {n, fill("while ($++ < $) {", {n, turns})};
    case 2: return {n, fill("for (;;) { if ($++ >= $) break;", {n, turns})};
    default: return {n, fill("for (; $ < $; ++$) {", {n, turns, n})};
    }
}

/// The counter starts `turns` from the end of its type and moves away from its bound, so only wrapping around
/// ends the loop.
Statements::Loop Statements::receding_loop(const std::string& turns) {
    const Shape shape{one_in(2) ? i32 + below(2) : below(f32)};
    const std::string type = shape.name();
    const std::string n = fresh("i");
    const bool down = one_in(2);
    const std::string least =
        shape.scalar % 2 == 0 ? fill("(1UL << $)", {std::to_string(8 * shape.lane_bytes() - 1)}) : "0UL";
    line(fill(down ? "$ $ = ($)($ + $), $_end = $ + $;" : "$ $ = ($)(~$ - $), $_end = $ - $;",
              {type, n, type, least, turns, n, n, std::to_string(below(3))}));
    const bool swapped = one_in(3);
    const std::string compare = down != swapped ? "<=" : ">=";
    const std::string left = swapped ? n + "_end" : n;
    const std::string right = swapped ? n : n + "_end";
    std::string test = fill("$ $ $", {left, compare, right});
    std::string step = (down ? "--" : "++") + n;
    if (one_in(3)) {
        source += fill("bool $_goes_on($ a, $ b) { return a $ b; }\n", {n, type, type, compare});
        test = fill("$_goes_on($, $)", {n, left, right});
    }
    if (one_in(3)) {
        source += fill("void $_step($* i) { *i $= 1; }\n", {n, type, down ? "-" : "+"});
        step = fill("$_step(&$)", {n, n});
    }
    const std::string counter = fill("((int)$)", {n});
    switch (below(4)) {
    case 0: return {counter, fill("for (bool go = $; go; $, go = $) {", {test, step, test})};
    case 1: return {counter, fill("for (;; $) { if (!($)) break;", {step, test})};
    case 2: return {counter, "do {", fill("} while ($, $);", {step, test})};
    default: return {counter, fill("for (; $; $) {", {test, step})};
    }
}

Statements::Loop Statements::any_loop(const std::string& turns) {
    return one_in(4) ? receding_loop(turns) : counting_loop(turns);
}

void Statements::loop(int depth) {
    const Loop form = any_loop(one_in(3) ? std::to_string(below(4)) : fill("($ & 3)", {value({i32}, 0)}));
    const bool was_in_loop = std::exchange(in_loop_, true);
    lvalues.push_back({form.counter, {i32}, false});
    line(form.head);
    fold({i32}, form.counter);
    block(depth);
    line(form.tail);
    lvalues.pop_back();
    in_loop_ = was_in_loop;
}

/// Later cases see a variable whose declaration they jump past.
void Statements::switch_statement(int depth) {
    const std::size_t scope = lvalues.size();
    line(fill("switch ($ & 3) { case 0:;", {value({below(f32)}, 1)}));
    declare_plain();
    for (const char* mark : {"case 1:", "default:"}) braced(mark, depth, one_in(2) ? " break;" : "");
    line("}");
    lvalues.resize(scope);
}

/// Into a block, past a declaration; and perhaps back to there from after the block.
void Statements::jump(int depth) {
    const std::size_t scope = lvalues.size();
    const std::string label = fresh("label");
    line(fill("int $_turns = 0; if ($) goto $; {", {label, condition(1), label}));
    declare_plain();
    const Lvalue passed = lvalues.back();
    line(fill("$: $;", {label, change(passed, 0)}));
    block(depth);
    output(passed.shape, passed.text);
    line("}");
    lvalues.resize(scope);
    if (one_in(2)) line(fill("if ($_turns++ < 2 && $) goto $;", {label, condition(0), label}));
}

void Statements::rare_statement() {
    if (has_buffers) {
        switch (below(6)) {
        case 0: return row_sum();
        case 1: return global_atomic();
        case 2:
        case 3:
            if (punning_ && abilities.floats) return halves();
            break;
        case 4:
            if (abilities.floats) return exact_add();
            break;
        default: break;
        }
    }
    const Shape shape = small_shape();
    output(shape, constant(shape, 1 + below(2)));
}

void Statements::statement(int depth) {
    if (before_statement) before_statement();
    switch (below(depth-- > 0 ? 17 : 11)) {
    case 0: return declare_plain();
    case 1: return declare_other();
    case 2:
        if (in_loop_) return line(fill("if ($) $;", {condition(0), one_of({"break", "continue"})}));
        if (!early_return.empty() && one_in(2))
            return line(fill("if ($ && $) $", {condition(0), condition(0), early_return}));
        [[fallthrough]];
    case 3: return rare_statement();
    case 4:
    case 5:
    case 6: {
        const Shape shape = has_buffers ? any_shape() : small_shape();
        return output(shape, value(shape, 1 + below(3)));
    }
    default: return line(change(any_lvalue(true), 1 + below(2)) + ";");
    case 11:
    case 12: braced(fill("if ($)", {condition(1)}), depth); return one_in(2) ? braced("else", depth) : void();
    case 13:
    case 14: return loop(depth);
    case 15: return switch_statement(depth);
    case 16: return has_gotos ? jump(depth) : loop(depth);
    }
}

} // namespace random_kernels
