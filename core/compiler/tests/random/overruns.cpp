#include "overruns.hpp"

namespace random_kernels {

/// From 0 to `count` - 1. It differs between work-items, and depends on data.
std::string Overruns::pick(unsigned count) {
    return fill("(int)((sum $ counter) % $u)", {writer_.one_of({"+", "^", "* 5 +"}), std::to_string(count)});
}

std::string Overruns::index_into(const Target& target, bool outside) {
    const std::string near = pick(outside ? 3 : 7);
    switch (writer_.below(8)) {
    case 0: return fill("$ + (1 << $)", {near, std::to_string(22 + writer_.below(9))});
    case 1: return fill("-1L - $ - (1L << $)", {near, std::to_string(20 + writer_.below(12))});
    case 2:
    case 3:
    case 4: return fill("$ - $", {outside ? "-1" : "4", near});
    default:
        return fill("($)($ + $)$", {writer_.one_of({"int", "uint", "long", "size_t"}), target.count, near,
                                    outside ? "" : " - 5"});
    }
}

std::string Overruns::derive(const Target& target) {
    const std::string pointer =
        fill("$ $$*", {target.space, target.is_writable ? "" : "const ", target.shape.name()});
    const std::string own = fill("($)$", {pointer, target.name});
    switch (writer_.below(8)) {
    case 0: return fill("$ at = $ + 3; at -= 3;", {pointer, own});
    case 1: return fill("$ at = $ != 0 ? $ : 0;", {pointer, pick(5), own});
    case 2: return fill("struct { int n; $ p; } box = {1, $}; $ at = box.p;", {pointer, own, pointer});
    case 3: return fill("$ both[2] = {$, $}; $ at = both[$];", {pointer, own, own, pointer, pick(2)});
    case 4:
        if (target.space.empty())
            return fill("$ other[2] = {0}; $ at = $ != 0 ? $ : other;",
                        {target.shape.name(), pointer, pick(3), own});
        [[fallthrough]];
    default: return fill("$ at = $;", {pointer, own});
    }
}

/// It adds the bits that it reads to `sum`.
std::string Overruns::load(const Target& target) {
    const Shape shape = target.shape;
    const std::string index = index_into(target, !target.is_quiet);
    const auto added = [&](const std::string& lane) {
        return fill("sum = sum * 31 + (uint)as_$($);", {Shape{shape.scalar}.integer(false).name(), lane});
    };
    const std::string last = shape.lanes == 1 ? "" : ".s" + std::to_string(shape.lanes - 1);
    switch (writer_.below(target.is_quiet ? 6 : 2)) {
    case 0: return added(fill("at[$]$", {index, last}));
    case 2: return fill("at += $; for (int step = 0; step < 3; ++step) $", {index, added("(*at++)" + last)});
    case 3:
        if (shape.lanes != 1) break;
        return fill("$3 three = vload3(0, at + ($)); $ $ $",
                    {shape.name(), index, added("three.x"), added("three.y"), added("three.z")});
    case 4:
        // The last word may be partly outside.
        if (shape.bytes() >= 4 || target.space != "global") break;
        return fill("sum += ((global const uint*)at)[$ * $ / 4 + 1 - $];",
                    {target.count, std::to_string(shape.bytes()), pick(4)});
    default: break;
    }
    return fill("$ whole = *(at + ($)); $",
                {shape.name(), index, writer_.one_in(5) ? "" : added("whole" + last)});
}

std::string Overruns::update(const Target& target) {
    const Shape shape = target.shape;
    const bool is_shared = !target.space.empty();
    const std::string element = fill("at[$]", {index_into(target, is_shared)});
    if (is_shared && shape.lanes == 1 && (shape.scalar == i32 || shape.scalar == u32) && writer_.one_in(2))
        return fill("atomic_add(&$, 1);", {element});
    return fill("$ $= ($)(1);", {element, writer_.one_of({"", "", "+"}), shape.name()});
}

void Overruns::perhaps_plant() {
    if ((alone_ && planted_) || !writer_.one_in(alone_ ? 10 : 5)) return;
    planted_ = true;
    std::string line = "{ ";
    Target target{"constant", "table", writer_.table_shape(), "4"};
    if (!buffers.empty() && !writer_.one_in(3)) {
        target = buffers[writer_.below(buffers.size())];
    } else if (!writer_.one_in(4)) {
        target = {"", "own", writer_.small_shape(), std::to_string(3 + writer_.below(5)), true, true};
        line +=
            fill("$ own[$] = {$, $, $}; ", {target.shape.name(), target.count, writer_.literal(target.shape),
                                            writer_.literal(target.shape), writer_.literal(target.shape)});
    }
    line += derive(target);
    const bool updates = alone_ && target.is_writable && !writer_.one_in(4);
    // Some are reached by few work-items, or none.
    line += fill(" if ($ == 0) { $ }",
                 {pick(writer_.one_in(3) ? 40 : 2), updates ? update(target) : load(target)});
    writer_.line(line + " }");
}

} // namespace random_kernels
