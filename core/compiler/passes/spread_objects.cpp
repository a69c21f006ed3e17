#include "compiler/passes/spread_objects.hpp"

#include "compiler/ir/rewrite.hpp"

namespace lazycl::compiler {

ObjectSpreader::ObjectSpreader(Unit& unit, const Region& region, const std::vector<Object*>& objects,
                               std::uint64_t copies)
    : copies_(copies) {
    // One work-item by itself would take a line of the cache for each element.
    constexpr std::uint64_t most_interleaved = 1 << 16;
    for (const Object* object : objects)
        layouts_[object] = {unit.new_object(*object), 1, object->bytes * copies > most_interleaved};
    walk(region, [&](const Instruction& it) {
        for (const Choice& choice : it.objects) {
            const auto found = layouts_.find(choice.object);
            if (found == layouts_.end()) continue;
            Layout& layout = found->second;
            layout.piece = std::max<std::uint64_t>(layout.piece, it.access.bytes * it.access.lanes);
            layout.is_whole |= !it.is_access() || !it.object() ||
                               (it.is(Opcode::clear) &&
                                (!it.operands[0]->is_constant(0) || it.bits != choice.object->bytes));
        }
    });
    for (auto& [object, layout] : layouts_) {
        const std::uint64_t rounded = (object->bytes + 15) / 16 * 16;
        if (layout.is_whole) layout.piece = rounded;
        layout.all->bytes = rounded * copies;
        layout.all->is_shared = true;
    }
}

void ObjectSpreader::append(Builder& b, Instruction& it, Value copy) const {
    for (const Choice& choice : it.objects) {
        const auto found = layouts_.find(choice.object);
        if (found == layouts_.end()) continue;
        const Layout& layout = found->second;
        const Value distance = b.with(Opcode::multiply, copy, layout.piece);
        if (!layout.is_whole && it.is(Opcode::clear)) {
            const Value pieces = b.constant(i64, (it.bits + layout.piece - 1) / layout.piece);
            const Address own = b.element(b.start_of(layout.all), copy, layout.piece);
            return b.count(b.constant(i64, 0), pieces, nullptr, {}, [&](Value n) {
                b.store(b.element(own, n, layout.piece * copies_), b.constant(integer_of(layout.piece), 0),
                        layout.piece);
            });
        }
        if (!layout.is_whole) {
            const Value within = b.with(Opcode::bit_and, it.operands[0],
                                        it.access.alignment < layout.piece ? layout.piece - 1 : 0);
            const Value before = b.apply(Opcode::subtract, it.operands[0], within);
            it.operands[0] = b.add(b.with(Opcode::multiply, before, copies_), within);
            it.access.alignment = it.access.bytes;
        }
        redirect(b, it, choice.object, layout.all, distance);
    }
    b.append(&it);
}

} // namespace lazycl::compiler
