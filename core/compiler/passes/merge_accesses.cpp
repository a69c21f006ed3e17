// Makes one wide access of neighbouring ones that are aligned as a whole.
//
//     v1 = load x[v0]                v3 = load x[v0] 2 x 4 bytes
//     v2 = load x[v0 + 4]      ->    v1 = part v3 #0
//                                    v2 = part v3 #1
#include "compiler/analysis/affine.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/passes/passes.hpp"

#include <bit>
#include <utility>

namespace lazycl::compiler {
namespace {

/// How many instructions are searched for an access's neighbours.
constexpr std::size_t reach = 96;

bool may_be_merged(const Instruction& it) {
    return (it.is(Opcode::load) || it.is(Opcode::store)) && it.access.lanes == 1 && !it.access.is_volatile &&
           it.access.space != AddressSpace::private_;
}

bool is_alike(const Instruction& a, const Instruction& b) {
    const auto same_object = [](const Choice& x, const Choice& y) { return x.object == y.object; };
    return may_be_merged(b) && a.opcode == b.opcode && a.type == b.type && a.access.bytes == b.access.bytes &&
           a.operands[1] == b.operands[1] &&
           (a.is(Opcode::load) || a.operands[2]->type == b.operands[2]->type) &&
           std::ranges::equal(a.objects, b.objects, same_object);
}

/// Whether `access` can't be moved past `other`.
bool conflicts(const Instruction& access, const Instruction& other) {
    if (other.is(Opcode::set)) return false;
    if (!other.is(Opcode::load) && !other.is(Opcode::store)) return other.nature() == Nature::acts;
    if (other.access.is_volatile) return true;
    const bool apart = other.access.space != access.access.space ||
                       (access.object() && other.object() && access.object() != other.object());
    return !apart && (access.is(Opcode::store) || other.is(Opcode::store));
}

unsigned alignment_of(const Instruction& access, const Affine& offset) {
    std::uint64_t low_bits = 16 | offset.constant;
    for (const auto& term : offset.terms) low_bits |= term.second;
    // An object of unknown size may be a function's view of the middle of another.
    const bool starts_aligned =
        access.object() && access.object()->bytes != 0 && access.access.space == AddressSpace::local;
    return std::max<unsigned>(access.access.alignment, starts_aligned ? low_bits & -low_bits : 1);
}

/// The positions of the accesses that make a wide one with that at `first`, in the order of their offsets.
std::vector<std::size_t> neighbours(const Region& region, std::size_t first, unsigned wide_bytes) {
    const Instruction& leader = *region[first];
    std::vector<std::size_t> found{first};
    const Affine start = affine(leader.operands[0]);
    const unsigned most = std::min(wide_bytes, alignment_of(leader, start)) / leader.access.bytes;
    for (std::size_t at = first + 1; at < std::min(region.size(), first + reach) && found.size() < most;
         ++at) {
        if (!region[at]) continue;
        const Instruction& other = *region[at];
        const Affine offset = is_alike(leader, other) ? affine(other.operands[0]) : start;
        if (offset.terms == start.terms &&
            offset.constant - start.constant == found.size() * leader.access.bytes)
            found.push_back(at);
        else if (conflicts(leader, other))
            break;
    }
    found.resize(std::bit_floor(found.size()));
    return found;
}

void merge_in(Routine& routine, Region& region, unsigned wide_bytes) {
    Region old = std::exchange(region, {});
    Builder b(routine, region);
    for (std::size_t at = 0; at < old.size(); ++at) {
        if (!old[at]) continue;
        for (Region& inner : old[at]->regions) merge_in(routine, inner, wide_bytes);
        const auto members = wide_bytes != 0 && may_be_merged(*old[at]) ? neighbours(old, at, wide_bytes)
                                                                        : std::vector<std::size_t>{};
        if (members.size() > 1) {
            Instruction wide = *old[at];
            wide.access.lanes = members.size();
            wide.access.alignment =
                std::max<unsigned>(wide.access.alignment, wide.access.lanes * wide.access.bytes);
            if (wide.is(Opcode::store)) {
                wide.operands.resize(2);
                for (const std::size_t member : members)
                    wide.operands.push_back(std::exchange(old[member], nullptr)->operands[2]);
                old[members.back()] = routine.create(std::move(wide));
                continue;
            }
            const Value whole = b.emit(std::move(wide));
            for (std::size_t lane = 0; lane < members.size(); ++lane) {
                Instruction& it = *old[members[lane]];
                it = {
                    .opcode = Opcode::part, .type = it.type, .id = it.id, .bits = lane, .operands = {whole}};
            }
        }
        b.append(old[at]);
    }
}

} // namespace

void merge_accesses(Unit& unit, unsigned wide_bytes) {
    for (Routine& routine : unit.routines) merge_in(routine, routine.body, wide_bytes);
}

} // namespace lazycl::compiler
