#include "compiler/analysis/staging.hpp"

#include "compiler/ir/rewrite.hpp"

namespace lazycl::compiler {

Staging::Staging(const OuterLoop& outer) {
    const Sources& sources = *outer.sources;
    walk(outer.loop->regions[0], [&](Instruction& it) {
        const bool is_formula = (sources.of(&it) & unknown) == 0;
        if (it.is(Opcode::load) && is_formula && (sources.of(&it) & round_number) != 0 && !find(it))
            loads.push_back(&it);
        if (it.is(Opcode::set) && !sources.counter_of(it) &&
            std::ranges::find(accumulators, it.held) == accumulators.end())
            accumulators.push_back(it.held);
        only_computes &= is_formula || it.is_pure() || it.held || it.is(Opcode::if_) || it.is(Opcode::break_);
    });
}

std::optional<std::size_t> Staging::find(const Instruction& load) const {
    const auto found = std::ranges::find_if(loads, [&](Value other) {
        return load.is(Opcode::load) && !load.access.is_volatile && other->object() == load.object() &&
               other->operands[0] == load.operands[0] && other->type == load.type &&
               other->access.bytes == load.access.bytes;
    });
    return found != loads.end() ? std::optional<std::size_t>(found - loads.begin()) : std::nullopt;
}

TileLayout::TileLayout(const Staging& staging, const Sources& sources, const Tile& tile) {
    // Threads that store a column would all hit one bank, were the rows not padded. A block of items loads
    // 16 bytes at a time, so its rows must stay aligned to those.
    const bool loads_wide = tile.items != Block{};
    for (const Value load : staging.loads) {
        const unsigned from = sources.of(load);
        Part part{{(from & x_id) != 0 ? tile.size().x : 1, (from & y_id) != 0 ? tile.size().y : 1},
                  bits_of(load->type) / 8,
                  bytes};
        const unsigned places = part.places.x * part.places.y;
        part.row = places * part.element + (places == 1 ? 0 : loads_wide ? 16 : part.element);
        bytes += (part.row * tile.depth + 15) / 16 * 16;
        words_in_flight += std::max(places * tile.depth / tile.group, 1U) * part.element / 4;
        parts.push_back(part);
    }
}

std::vector<std::size_t> input_buffers(const Routine& kernel) {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
        if (const Object* object = kernel.parameters[i].object;
            object && object->read_only && object->bytes == 0)
            found.push_back(i);
    return found;
}

} // namespace lazycl::compiler
