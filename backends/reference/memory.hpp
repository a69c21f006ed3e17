// Memory as one thread's work-items see it. Every access comes through here and is shown to the checkers.
#pragma once

#include "bytecode.hpp"
#include "exact_sums.hpp"
#include "races.hpp"

#include <cstring>

namespace lazycl::reference {

/// Thrown at a fault. The group that catches it knows the work-item.
struct Fault {
    clc::Location location = 0;
    std::string message;
    std::optional<Race> race;
};

/// An Object during a launch.
struct Region {
    enum class Kind : std::uint8_t { read_only, private_, shared };
    Kind kind = Kind::read_only;
    std::byte* data = nullptr;
    std::uint64_t size = 0;
    /// As in Object.
    Reg first = 0;
    Reg address = 0;
    /// Null where races are not looked for.
    Shadow* shadow = nullptr;
    /// Of a buffer that takes atomic_add_exact.
    ExactSums* sums = nullptr;
};

/// One side of an async copy: `count` pieces of `size` bytes, `step` bytes apart.
struct Pieces {
    Slot pointer = 0;
    std::uint64_t step = 0;
    std::uint64_t size = 0;
    std::uint64_t count = 0;
};

/// An async copy that has not been waited for.
struct PendingCopy {
    Pieces destination;
    Pieces source;
    Slot event = 0;
    clc::Location location = 0;
};

/// The pointer moved by `count` elements. Far outside its object it sticks, and never reaches another.
inline Slot moved(Slot pointer, std::int64_t count, std::int64_t element_size) {
    std::int64_t bytes = 0;
    const bool overflow = __builtin_mul_overflow(count, element_size, &bytes);
    const Slot result = pointer + static_cast<Slot>(bytes);
    return !overflow && pointers::related(pointer, result) ? result : pointer | pointers::offset_mask;
}

/// An access takes its place from an instruction: `immediate` bytes past the pointer, which must have the
/// instruction's `alignment`.
class Memory {
public:
    Memory(const Executable& executable, std::vector<Region> regions, Party party)
        : regions(std::move(regions)), party(party), executable_(executable) {}

    /// The bytes of a read that no checker needs to see, as most are. Otherwise null, and `read` decides.
    [[gnu::always_inline]] const std::byte* plain_bytes(const Instruction& by, Slot* frame, Slot pointer,
                                                        std::size_t size) const {
        const Target target = aim(by, frame, pointer, size, Access::read);
        return target.region->kind != Region::Kind::shared ? target.bytes : nullptr;
    }

    /// Inlined, so that `size` is a constant.
    [[gnu::always_inline]] void read(const Instruction& by, Slot* frame, Slot pointer, void* into,
                                     std::size_t size) {
        if (stray_loads_read_zero && read_stray(by, frame, pointer, static_cast<std::byte*>(into), size))
            return;
        const Target target = locate(by, frame, pointer, size, Access::read);
        if (target.region->kind == Region::Kind::shared)
            read_shared(by, *target.region, target.offset, static_cast<std::byte*>(into), size);
        else
            std::memcpy(into, target.bytes, size);
    }

    void write(const Instruction& by, Slot* frame, Slot pointer, const void* from, std::size_t size) {
        const Target target = locate(by, frame, pointer, size, Access::write);
        if (target.region->kind == Region::Kind::shared)
            write_shared(by, *target.region, target.offset, static_cast<const std::byte*>(from), size);
        else
            std::memcpy(target.bytes, from, size);
    }

    /// The bytes that an atomic function may now update.
    std::byte* atomic(const Instruction& by, Slot* frame, Slot pointer, std::size_t size);
    void add_exactly(const Instruction& by, Slot* frame, Slot pointer, Slot addend);
    [[nodiscard]] bool points_into(Slot pointer, clc::AddressSpace space) const;
    void require_space(const Instruction& by, Slot pointer, clc::AddressSpace space) const;
    void require_related(const Instruction& by, Slot a, Slot b) const;

    std::vector<Region> regions;
    Party party;
    std::vector<PendingCopy> pending;
    /// Where the work-item that just stopped is waiting; null if it has finished.
    const Instruction* waiting_at = nullptr;
    bool stray_loads_read_zero = false;

private:
    struct Target {
        const Region* region;
        std::uint64_t offset;
        std::byte* bytes;
        /// False if the access is a fault.
        bool valid;
    };

    [[gnu::always_inline]] Target aim(const Instruction& by, Slot* frame, Slot pointer, std::size_t size,
                                      Access access) const {
        const std::size_t object = pointers::object(pointer);
        const Region& region = *(regions.data() + (object < executable_objects_ ? object : 0));
        const std::uint64_t offset = pointers::offset(pointer) + by.immediate;
        std::byte* data = region.data;
        bool valid =
            offset <= region.size && size <= region.size - offset && (pointer & (by.alignment - 1)) == 0;
        if (region.kind == Region::Kind::private_) {
            valid = valid && pointers::related(frame[region.address], pointer);
            data = reinterpret_cast<std::byte*>(frame + region.first);
        } else if (access != Access::read) {
            valid = valid && region.kind == Region::Kind::shared;
        }
        return {&region, offset, valid ? data + offset : nullptr, valid};
    }

    [[gnu::always_inline]] Target locate(const Instruction& by, Slot* frame, Slot pointer, std::size_t size,
                                         Access access) const {
        const Target target = aim(by, frame, pointer, size, access);
        if (!target.valid) [[unlikely]]
            refuse(by, frame, pointer, size, access);
        return target;
    }

    [[noreturn]] void refuse(const Instruction& by, const Slot* frame, Slot pointer, std::size_t size,
                             Access access) const;
    /// False, having done nothing, if all of it is in bounds.
    bool read_stray(const Instruction& by, Slot* frame, Slot pointer, std::byte* into, std::size_t size);
    void read_shared(const Instruction& by, const Region& region, std::uint64_t offset, std::byte* into,
                     std::size_t size);
    void write_shared(const Instruction& by, const Region& region, std::uint64_t offset,
                      const std::byte* from, std::size_t size);
    void observe(const Instruction& by, const Region& region, Access access, std::uint64_t offset,
                 std::size_t size, const std::byte* stored);
    [[nodiscard]] const std::string& name_of(std::size_t object) const;

    const Executable& executable_;
    std::size_t executable_objects_ = executable_.objects.size();
};

} // namespace lazycl::reference
