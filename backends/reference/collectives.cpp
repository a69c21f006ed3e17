#include "collectives.hpp"

#include "lanes.hpp"

#include <algorithm>
#include <cmath>

namespace lazycl::reference {
namespace {

using clc::Collective;

/// Each value becomes the result for those up to it. The first part is as long as the largest power of two
/// that leaves a second.
void scan(std::span<Slot> values, Handler combine, Memory& memory) {
    if (values.size() == 1) return;
    const std::size_t split = std::bit_floor(values.size() - 1);
    scan(values.first(split), combine, memory);
    scan(values.subspan(split), combine, memory);
    for (Slot& value : values.subspan(split)) value = run_lane(combine, values[split - 1], value, memory);
}

Slot identity_of(Collective::Operation operation, clc::Scalar scalar, Memory& memory) {
    if (operation == Collective::Operation::add) return 0;
    const Slot infinity = to_slot(operation == Collective::Operation::min ? HUGE_VAL : -HUGE_VAL);
    return run_lane(conversion(clc::Scalar::f64, scalar, true), infinity, 0, memory);
}

} // namespace

void compute_together(const Instruction& meeting, std::span<Slot* const> frames, Memory& memory) {
    const Collective what = clc::collective_of(static_cast<clc::Builtin>(meeting.immediate));
    if (what.kind == Collective::Kind::pick) {
        for (Slot* frame : frames) {
            const Slot named = (frame + meeting.a)[meeting.size];
            std::copy_n((named < frames.size() ? frames[named] : frame) + meeting.a, meeting.size,
                        frame + meeting.out);
        }
        return;
    }
    const auto scalar = static_cast<clc::Scalar>(meeting.alignment);
    std::vector<Slot> values;
    values.reserve(frames.size() + 1);
    for (const Slot* frame : frames) values.push_back(frame[meeting.a]);
    scan(values, combining_lane(what.operation, scalar), memory);
    // Nothing was combined with the first, and yet a NaN must come out canonical.
    values[0] = run_lane(combining_lane(Collective::Operation::max, scalar), values[0], values[0], memory);
    if (what.kind == Collective::Kind::exclusive_scan)
        values.insert(values.begin(), identity_of(what.operation, scalar, memory));
    for (std::size_t i = 0; i < frames.size(); ++i)
        frames[i][meeting.out] = what.kind == Collective::Kind::reduce ? values.back() : values[i];
}

} // namespace lazycl::reference
