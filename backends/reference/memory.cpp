#include "memory.hpp"

#include <fmt/core.h>

namespace lazycl::reference {
namespace {

const char* noun_of(Access access) {
    if (access == Access::atomic) return "atomic update";
    return access == Access::read ? "read" : "write";
}

std::string access_text(Access access, std::size_t size) {
    return fmt::format("{} of {} byte{}", noun_of(access), size, size == 1 ? "" : "s");
}

bool touches(const Pieces& pieces, std::size_t object, std::uint64_t offset, std::size_t size) {
    const std::uint64_t start = pointers::offset(pieces.pointer);
    if (pointers::object(pieces.pointer) != object || pieces.count == 0 || offset + size <= start)
        return false;
    // Of the pieces that start before the access ends, the last reaches furthest.
    const std::uint64_t last =
        pieces.step == 0 ? 0 : std::min((offset + size - 1 - start) / pieces.step, pieces.count - 1);
    return start + last * pieces.step + pieces.size > offset;
}

} // namespace

const std::string& Memory::name_of(std::size_t object) const {
    return executable_.objects[object < regions.size() ? object : 0].name;
}

void Memory::refuse(const Instruction& by, const Slot* frame, Slot pointer, std::size_t size,
                    Access access) const {
    const std::size_t object = pointers::object(pointer);
    const std::string what = access_text(access, size);
    const auto fail = [&](std::string message) { throw Fault{by.location, std::move(message)}; };
    if (object == 0 || object >= regions.size())
        fail(fmt::format("{} through {} pointer", what, pointer >> 20 == 0 ? "a null" : "an invalid"));

    const Region& region = regions[object];
    const std::string& name = name_of(object);
    if (region.kind == Region::Kind::private_ && !pointers::related(frame[region.address], pointer))
        fail(fmt::format("{} through a dangling pointer to {}, whose block has ended", what, name));
    if ((pointer & pointers::offset_mask) == pointers::offset_mask)
        fail(fmt::format("out-of-bounds {} far outside {}, which has {} bytes", what, name, region.size));
    const std::uint64_t offset = pointers::offset(pointer) + by.immediate;
    if (offset > region.size || size > region.size - offset)
        fail(fmt::format("out-of-bounds {} at byte {} of {}, which has {} bytes", what,
                         static_cast<std::int64_t>(offset), name, region.size));
    if (pointer % by.alignment != 0)
        fail(fmt::format("misaligned {} at byte {} of {}: the pointer must be aligned to {} bytes", what,
                         offset, name, by.alignment));
    throw Fault{by.location, fmt::format("{} to {}, which is read-only", what, name)};
}

void Memory::observe(const Instruction& by, const Region& region, Access access, std::uint64_t offset,
                     std::size_t size, const std::byte* stored) {
    const std::size_t object = &region - regions.data();
    for (const PendingCopy& copy : pending) {
        if (touches(copy.destination, object, offset, size) ||
            (access != Access::read && touches(copy.source, object, offset, size)))
            throw Fault{by.location,
                        fmt::format("{} at byte {} of {} before the wait for an async copy that uses it",
                                    access_text(access, size), offset, name_of(object))};
    }
    if (region.shadow == nullptr) return;
    // The grain fits every store to that address space, so only a pointer made from a number gets here.
    if (access == Access::write && ((offset | size) & (region.shadow->grain() - 1)) != 0)
        throw Fault{by.location,
                    fmt::format("write to {} through a pointer to another address space", name_of(object))};
    if (const auto race = region.shadow->observe(party, access, offset, size, stored))
        throw Fault{
            by.location,
            fmt::format("data race: {} at byte {} of {}", noun_of(access), race->offset, name_of(object)),
            race};
}

bool Memory::read_stray(const Instruction& by, Slot* frame, Slot pointer, std::byte* into, std::size_t size) {
    const std::size_t object = pointers::object(pointer);
    const auto room = static_cast<std::int64_t>(object < regions.size() ? regions[object].size : 0);
    const auto start = static_cast<std::int64_t>(pointers::offset(pointer) + by.immediate);
    const std::int64_t first = std::max<std::int64_t>(start, 0);
    const std::int64_t end = std::min(start + static_cast<std::int64_t>(size), room);
    if (end - first == static_cast<std::int64_t>(size)) return false;
    std::fill_n(into, size, std::byte{0});
    Instruction inside = by;
    inside.immediate += first - start;
    if (first < end) read(inside, frame, pointer, into + (first - start), end - first);
    return true;
}

void Memory::read_shared(const Instruction& by, const Region& region, std::uint64_t offset, std::byte* into,
                         std::size_t size) {
    observe(by, region, Access::read, offset, size, nullptr);
    load_racy(into, region.data + offset, size);
}

void Memory::write_shared(const Instruction& by, const Region& region, std::uint64_t offset,
                          const std::byte* from, std::size_t size) {
    observe(by, region, Access::write, offset, size, from);
    if (region.shadow == nullptr) store_racy(region.data + offset, from, size);
}

std::byte* Memory::atomic(const Instruction& by, Slot* frame, Slot pointer, std::size_t size) {
    const Target target = locate(by, frame, pointer, size, Access::atomic);
    if (target.region->kind == Region::Kind::private_)
        throw Fault{by.location, fmt::format("atomic update of {}", name_of(pointers::object(pointer)))};
    observe(by, *target.region, Access::atomic, target.offset, size, nullptr);
    return target.bytes;
}

void Memory::add_exactly(const Instruction& by, Slot* frame, Slot pointer, Slot addend) {
    const Target target = locate(by, frame, pointer, by.size, Access::atomic);
    // Only a pointer that was made from a number can get to another object.
    if (target.region->sums == nullptr)
        throw Fault{by.location, fmt::format("atomic_add_exact to {} through a pointer from another object",
                                             name_of(pointers::object(pointer)))};
    target.region->sums->add(target.bytes, by.size, addend);
}

bool Memory::points_into(Slot pointer, clc::AddressSpace space) const {
    const std::size_t object = pointers::object(pointer);
    return object != 0 && object < regions.size() && executable_.objects[object].space == space;
}

void Memory::require_space(const Instruction& by, Slot pointer, clc::AddressSpace space) const {
    if (pointers::object(pointer) == 0 || points_into(pointer, space)) return;
    throw Fault{by.location, fmt::format("cast of a generic pointer into {} to one into {} memory",
                                         name_of(pointers::object(pointer)), clc::name_of(space))};
}

void Memory::require_related(const Instruction& by, Slot a, Slot b) const {
    if (pointers::related(a, b)) return;
    throw Fault{by.location, fmt::format("ordering or subtracting pointers into different objects: {} and {}",
                                         name_of(pointers::object(a)), name_of(pointers::object(b)))};
}

} // namespace lazycl::reference
