#include "compiler/analysis/liveness.hpp"

#include "compiler/ir/rewrite.hpp"

#include <utility>

namespace lazycl::compiler {

Liveness::Liveness(const Routine& routine) {
    while (std::exchange(again_, false)) {
        Live live(routine.registers.size());
        scan(routine.body, live, nullptr);
    }
}

void Liveness::scan(const Region& region, Live& live, const Live* after_loop) {
    for (auto at = region.rbegin(); at != region.rend(); ++at) {
        const Instruction& it = **at;
        if (it.is(Opcode::get) || it.is(Opcode::set)) live[it.held->id] = it.is(Opcode::get);
        if (it.is(Opcode::break_) && after_loop) live = *after_loop;
        if (it.regions.empty()) continue;
        const Live& after = places_[&it] = live;
        Live& first = places_.try_emplace(it.regions.data(), live.size()).first->second;
        if (it.is(Opcode::loop)) {
            live = first;
            scan(it.regions[0], live, &after);
            again_ |= live != first;
            first = live;
            continue;
        }
        first = live;
        scan(it.regions[0], first, after_loop);
        scan(it.regions[1], live, after_loop);
        places_[&it.regions[1]] = live;
        live |= first;
    }
}

std::vector<Register*> Liveness::among(const void* place, const Region& changed) const {
    Live left = places_.at(place);
    std::vector<Register*> found;
    walk(changed, [&](const Instruction& it) {
        if (it.is(Opcode::set) && it.held->id < left.size() && left.test_set(it.held->id, false))
            found.push_back(it.held);
    });
    return found;
}

std::vector<Register*> Liveness::at_start(const Region& region, const Region& changed) const {
    return among(&region, changed);
}

std::vector<Register*> Liveness::after(const Instruction& it, const Region& changed) const {
    return among(&it, changed);
}

} // namespace lazycl::compiler
