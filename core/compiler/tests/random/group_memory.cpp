// What the items of a group share, and how they use it.
#include "group.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <bit>

namespace random_kernels {
namespace {

std::vector<std::string> collective_patterns() {
    const std::string text =
#include "collectives.cl.inc"
        ;
    std::vector<std::string> patterns;
    for (std::size_t at = text.find("\n\n"); at != std::string::npos;) {
        const std::size_t start = at + 2;
        at = text.find("\n\n", start);
        patterns.push_back(text.substr(start, at - start));
    }
    return patterns;
}

} // namespace

std::string GroupStatements::Shared::at(const std::string& index) const {
    return boost::replace_first_copy(element, "#", index);
}

Shape GroupStatements::shared_shape() {
    const Shape shape = one_in(2) ? Shape{i32 + below(2)} : small_shape();
    return shape.bytes() * group_items > 1024 ? Shape{shape.scalar} : shape;
}

void GroupStatements::declare_array() {
    const Shape shape = shared_shape();
    const std::string name = fresh("s");
    const unsigned bytes = shape.bytes() * group_items;
    if (bytes <= local_bytes_left_ && !one_in(5)) {
        local_bytes_left_ -= bytes;
        line(fill("$local $ $[$];",
                  {one_in(12) ? "volatile " : "", shape.name(), name, std::to_string(group_items)}));
        return shared_.push_back({name + "[#]", shape, name, "local", any_atomic()});
    }
    const std::string type = Shape{shape.scalar}.name();
    line(fill("global $* $ = out_$ + $ + group * size;", {type, name, type, reserve(shape.scalar, 1)}));
    shared_.push_back({name + "[#]", {shape.scalar}, name, "global"});
}

void GroupStatements::declare_shared() {
    const Shape shape = shared_shape();
    const Shape other = shared_shape();
    const std::string name = fresh("s");
    const std::string count = std::to_string(group_items);
    const unsigned struct_bytes = 2 * std::max(shape.bytes(), other.bytes()) * group_items;
    const unsigned kind = below(struct_bytes <= local_bytes_left_ ? 6 : 4);
    if (kind == 0) return declare_array();
    if (kind == 1 &&
        std::none_of(shared_.begin(), shared_.end(), [](const Shared& s) { return s.array == "given"; })) {
        // An earlier kernel of the program may have left it in any state.
        if (given_used_) uses_ |= uses_of(shared_.size());
        given_used_ = true;
        return shared_.push_back({"given[#]", given, "given", "local", "add"});
    }
    if (kind < 4) {
        line(fill("local $ $;", {shape.name(), name}));
        return shared_.push_back({.element = name, .shape = shape, .atomic = any_atomic()});
    }
    local_bytes_left_ -= struct_bytes;
    line(fill(kind == 4 ? "local struct { $ a; $ b; } $[$];" : "local struct { $ a; $ b[$]; } $;",
              {other.name(), shape.name(), kind == 4 ? name : count, kind == 4 ? count : name}));
    shared_.push_back({name + (kind == 4 ? "[#].a" : ".a"), other});
    shared_.push_back({name + (kind == 4 ? "[#].b" : ".b[#]"), shape});
}

std::size_t GroupStatements::any_object() {
    for (;;)
        if (const std::size_t object = below(shared_.size()); shared_[object].in_scope) return object;
}

std::size_t GroupStatements::any_array() {
    for (;;)
        if (const std::size_t object = any_object(); !shared_[object].array.empty()) return object;
}

void GroupStatements::barrier() {
    line(fill("barrier($);",
              {one_of({"CLK_LOCAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "0"})}));
    uses_ = 0;
}

void GroupStatements::prepare(std::size_t object, Use use) {
    settle(~uses_of(object) | (use == write ? 0 : uses_of(object, use)));
    uses_ |= uses_of(object, use);
}

void GroupStatements::settle(Uses allowed) {
    if ((uses_ & ~allowed) != 0) barrier();
}

std::string GroupStatements::any_index() {
    const std::string size = one_in(2) ? "size" : std::to_string(group_items);
    switch (below(5)) {
    case 0: return std::to_string(below(group_items));
    case 1: return size + " - 1 - me";
    case 2: return fill("sum % $", {size});
    default: return fill("(me + $) % $", {one_in(2) ? "1" : std::to_string(below(group_items)), size});
    }
}

/// The head of a statement that not all items need run.
std::string GroupStatements::some_items() {
    switch (below(6)) {
    case 0: return fill("if ($) ", {condition(0)});
    case 1:
        return fill("if (me $ $) ", {one_of({"<", ">=", "==", "!="}), std::to_string(below(group_items))});
    default: return "";
    }
}

/// Most often one that differs from item to item and from round to round.
std::string GroupStatements::item_value(Shape shape) {
    if (one_in(3)) return value(shape, 1);
    return fill("($)($)(sum $)",
                {shape.name(), Shape{shape.scalar}.name(), one_of({"+ me", "% 251 + id", "* 7 + 1"})});
}

void GroupStatements::store(std::size_t object) {
    const Shared shared = shared_[object];
    const std::string assign = one_in(3) ? "+=" : "=";
    const std::string chosen = one_in(2) ? one_of({"0", "size - 1"}) : fill("$ % size", {steady()});
    if (shared.is_scalar() && one_in(4)) {
        // Stores of the same bytes are no race.
        const std::string same =
            fill("($)($)($ + 1)", {shared.shape.name(), Shape{shared.shape.scalar}.name(), steady()});
        prepare(object, write);
        line(fill("$$ = $;", {some_items(), shared.element, same}));
    } else if (shared.is_scalar() || one_in(6)) {
        prepare(object, write);
        line(fill("if (me == $) $ $ $;", {chosen, shared.at(any_index()), assign, item_value(shared.shape)}));
    } else {
        const bool is_own = !one_in(4);
        prepare(object, is_own ? own : write);
        const std::string index = is_own ? "me" : one_of({"size - 1 - me", "(me + 1) % size"});
        line(fill("$$ $ $;", {some_items(), shared.at(index), assign, item_value(shared.shape)}));
    }
}

void GroupStatements::load(std::size_t object) {
    prepare(object, read);
    const Shared& shared = shared_[object];
    const std::string text = shared.at(any_index());
    if (one_in(2)) {
        line(some_items() + "{");
        fold(shared.shape, text);
        return line("}");
    }
    const std::string name = fresh("v");
    line(fill("$ $ = $;", {shared.shape.name(), name, text}));
    fold(shared.shape, name);
    lvalues.push_back({name, shared.shape});
}

void GroupStatements::exchange() {
    const std::size_t object = any_object();
    store(object);
    load(object);
}

/// Any statement, with an element in scope like a variable.
void GroupStatements::use_freely() {
    const std::size_t object = any_object();
    const Shared& shared = shared_[object];
    const bool is_own = !shared.is_scalar() && one_in(2);
    prepare(object, is_own ? own : read);
    const std::size_t scope = lvalues.size();
    lvalues.insert(lvalues.end(), 4, {shared.at(is_own ? "me" : any_index()), shared.shape, is_own});
    line("{");
    statement(1);
    line("}");
    lvalues.resize(scope);
}

void GroupStatements::local_atomic() {
    const std::size_t object = any_object();
    const Shared shared = shared_[object];
    const bool is_word = shared.shape.scalar >= i32 && shared.shape.scalar <= u64;
    if (shared.atomic.empty() || shared.shape.lanes > 1 || !is_word) return store(object);
    prepare(object, atomic);
    const std::string head = some_items();
    line(head + atomic_call(shared.atomic, shared.at(any_index()), shared.shape));
    if (one_in(2)) load(object);
}

void GroupStatements::collective() {
    static const std::vector<std::string> patterns = collective_patterns();
    const std::size_t object = any_array();
    const Shared shared = shared_[object];
    const std::string type = shared.shape.name();
    const std::string combine = fresh("combine");
    source +=
        fill("$ $($ a, $ b) { return $; }\n",
             {type, combine, type, type,
              one_of({"a + b", "a + b", "a - b", "max(a, b)", shared.shape.is_float() ? "a * b" : "a ^ b"})});
    prepare(object, own);
    line(fill("$ = $;", {shared.at("me"), item_value(shared.shape)}));
    std::string text = patterns[below(patterns.size())];
    boost::replace_all(text, "ARRAY", shared.array);
    boost::replace_all(text, "TYPE", type);
    boost::replace_all(text, "COMBINE", combine);
    boost::replace_all(text, "SIZE", one_in(3) ? std::to_string(group_items) : "size");
    boost::replace_all(text, "ABOVE", std::to_string(std::bit_ceil(group_items)));
    boost::replace_all(text, "BELOW", std::to_string(std::bit_floor(group_items)));
    line(text);
    uses_ = uses_of(object, read);
    fold(shared.shape, shared.at(one_of({"0", "me"})));
}

void GroupStatements::async_copy() {
    const std::size_t object = any_array();
    const Shared shared = shared_[object];
    if (shared.space != "local") return load(object);
    const std::string type = shared.shape.name();
    const std::string lane = Shape{shared.shape.scalar}.name();
    const std::string event = fresh("event");
    const std::string array = fill("(local $*)$", {type, shared.array});
    const std::string count = one_in(2) ? "size" : std::to_string(1 + below(group_items));
    const bool strided = one_in(3);
    const bool outward = shared.shape.lanes == 1 && one_in(3);
    const std::string ends =
        outward ? fill("out_$ + $ + 2 * group * size, $", {lane, reserve(shared.shape.scalar, 2), array})
                : fill("$, (global const $*)in_$ + group + $", {array, type, lane, steady()});
    // Even a copy out waits for a barrier, since an earlier round may have made the same one.
    prepare(object, write);
    line(fill("event_t $ = async_work_group_$copy($, $$, 0);",
              {event, strided ? "strided_" : "", ends, count, strided ? ", 2" : ""}));
    if (one_in(2)) statement(0);
    line(fill("wait_group_events(1, &$);", {event}));
    if (outward) return;
    uses_ &= ~uses_of(object);
    load(object);
}

} // namespace random_kernels
