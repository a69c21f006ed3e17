// Halves, and what OpenCL C 2.0 adds: generic pointers, and the functions of work-groups and sub-groups.
#include "group.hpp"

#include <algorithm>

namespace random_kernels {

std::string Expressions::half_value(unsigned lanes, int depth) {
    const std::string type = "half" + Shape{u16, lanes}.width();
    const auto part = [&] { return half_value(lanes, depth - 1); };
    if (depth <= 0 && one_in(2)) return fill("as_$($)", {type, value({u16, lanes}, 0)});
    if (depth <= 0)
        return fill("convert_$$($)",
                    {type, one_of({"", "", "_rtz", "_rtp", "_rtn"}), value({any_scalar(), lanes}, 0)});
    switch (below(8)) {
    case 0:
        return fill("$($)", {one_of({"-", "+", "fabs", "sqrt", "rint", "floor", "sign", "degrees"}), part()});
    case 1:
        return fill("$($, $)", {one_of({"fmin", "max", "copysign", "nextafter", "fdim", "step", "maxmag"}),
                                part(), part()});
    case 2:
        return fill("$($, $, $)",
                    {one_of({"fma", "fma", "clamp", "mix", "bitselect"}), part(), part(), part()});
    case 3: return fill("($ $ $ ? $ : $)", {part(), one_of({"<", ">=", "==", "!="}), part(), part(), part()});
    default:
        return fill("($ $ $)", {part(), one_of({"+", "-", "*", "/"}),
                                one_in(4) ? one_of({"3", "0.1h", "HALF_MIN"}) : part()});
    }
}

std::string Expressions::through_halves(Shape shape, int depth) {
    const std::string halves = half_value(shape.lanes, shape.lanes > 4 ? 1 : std::min(depth + 1, 2));
    if (one_in(2)) return fill("convert_$($)", {shape.name(), halves});
    return fill("convert_$(as_$($))", {shape.name(), Shape{u16, shape.lanes}.name(), halves});
}

/// It points at a private variable or into a buffer, as the work-item's values decide.
std::string Expressions::through_generic_pointer(Shape shape, int depth) {
    const std::string lane = Shape{shape.scalar}.name();
    const std::string own = fill("($[1]){$}", {lane, value({shape.scalar}, depth)});
    const std::string other =
        has_buffers ? fill("in_$ + id", {lane}) : fill("($[1]){$}", {lane, literal({shape.scalar})});
    const std::string pointer = fill("($ ? (const $*)$ : $)", {condition(0), lane, own, other});
    if (one_in(4))
        return fill("(($)($)($($) != 0))",
                    {shape.name(), lane, one_of({"to_global", "to_private", "to_local"}), pointer});
    return fill("(($)*$)", {shape.name(), pointer});
}

/// `scope` is "work_group" or "sub_group".
void GroupStatements::call_together(const std::string& scope) {
    Shape shape{any_scalar()};
    std::string call;
    if (const unsigned kind = below(8); kind == 0) {
        shape = {i32};
        call = fill("$_$($ != 0)", {scope, one_of({"all", "any"}), condition(0)});
    } else if (kind < 3) {
        shape = small_shape();
        const std::string name =
            scope == "work_group"
                ? "broadcast"
                : one_of({"broadcast", "shuffle", "shuffle_xor", "shuffle_up", "shuffle_down"});
        call = fill("$_$($, $)", {scope, name, item_value(shape),
                                  name == "broadcast" ? steady() : one_of({"1", "5", "sum % 40"})});
    } else {
        call = fill("$_$_$($)", {scope, one_of({"reduce", "scan_inclusive", "scan_exclusive"}),
                                 one_of({"add", "add", "min", "max"}), item_value(shape)});
    }
    fold(shape, call);
}

/// Sub-groups go their own ways here.
void GroupStatements::sub_group_statement(int depth) {
    const std::string way = fill("((get_sub_group_id() + $) % 3)", {steady()});
    const unsigned bytes = 4 * group_items;
    if (const unsigned kind = below(depth > 0 ? 6 : 3);
        kind == 0 && !in_routine_ && bytes <= local_bytes_left_) {
        local_bytes_left_ -= bytes;
        const std::string name = fresh("s");
        line(fill("{ local uint $[$]; $[get_local_linear_id()] = sum;",
                  {name, std::to_string(group_items), name}));
        line("sub_group_barrier(CLK_LOCAL_MEM_FENCE);");
        line(
            fill("sum += $[32 * get_sub_group_id() + (get_sub_group_local_id() + 1) % get_sub_group_size()];",
                 {name}));
        line("sub_group_barrier(CLK_LOCAL_MEM_FENCE); }");
    } else if (kind < 3) {
        call_together("sub_group");
    } else if (kind < 5) {
        line(fill("if ($ == 1) {", {way}));
        sub_group_statement(depth - 1);
        line("} else {");
        if (one_in(2)) sub_group_statement(depth - 1);
        line("}");
    } else {
        const std::string turn = fresh("i");
        line(fill("for (uint $ = 0; $ < $; ++$) {", {turn, turn, way, turn}));
        sub_group_statement(depth - 1);
        line("}");
    }
}

void GroupStatements::later_statement() {
    if (one_in(4)) {
        const std::size_t object = any_array();
        const Shared shared = shared_[object];
        const std::string type = shared.shape.name();
        const std::string name = fresh("p");
        prepare(object, own);
        line(fill(
            "{ $ $_own = $; $* $ = $ ? ($*)&$ : &$_own;",
            {type, name, item_value(shared.shape), type, name, condition(0), type, shared.at("me"), name}));
        line(fill("*$ += $;", {name, item_value(shared.shape)}));
        fold(shared.shape, "*" + name);
        fold(shared.shape, name + "_own");
        return line("}");
    }
    one_in(3) ? call_together("work_group") : sub_group_statement(one_in(2) ? 0 : 2);
}

} // namespace random_kernels
