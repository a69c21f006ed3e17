// A kernel as the interpreter runs it: instructions on the registers of one work-item's frame.
//
// OpenCL C has no recursion, so every variable has a fixed place in the frame, and a work-item that waits at
// a barrier is its frame and nothing more. A vector takes a register and an instruction for each lane.
#pragma once

#include "clc/tree/tree.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace lazycl::reference {

/// A lane's bits, zero-extended; a pointer; or eight bytes of a struct or of a variable in memory.
using Slot = std::uint64_t;
/// An index into a frame. Constants and arguments lie below 0.
using Reg = std::int32_t;

constexpr std::uint64_t slots_for(std::uint64_t bytes) { return (bytes + 7) / 8; }

/// The registers that every frame starts with. A query has four: one a dimension, and one for any beyond.
namespace fixed {
constexpr Reg global_size = 0;
constexpr Reg global_id = 4;
constexpr Reg global_offset = 8;
constexpr Reg local_size = 12;
constexpr Reg local_id = 16;
constexpr Reg num_groups = 20;
constexpr Reg group_id = 24;
constexpr Reg enqueued_size = 28;
constexpr Reg work_dim = 32;
/// Counts the private variables that have come to life, so that a stale pointer matches no later one.
constexpr Reg births = 33;
constexpr Reg end = 34;
} // namespace fixed

/// What one thread's work-items may take together.
constexpr std::uint64_t max_frame_bytes = std::uint64_t{1} << 30;

class Memory;
struct Instruction;

/// Runs an instruction and up to `fuel` more. Returns the next one, or null to hand the work-item back to its
/// group.
using Handler = const Instruction* (*)(const Instruction* self, Slot* frame, Memory& memory, unsigned fuel);

struct Instruction {
    Handler run = nullptr;
    /// The result's register, or a jump's distance.
    Reg out = 0;
    Reg a = 0;
    Reg b = 0;
    Reg c = 0;
    std::uint64_t immediate = 0;
    /// Of a memory access: its bytes, and the alignment that its pointer must have.
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
    clc::Location location = 0;
};

/// How a handler ends. A jump of its own to the next one is predicted far better than one shared by all, and
/// the fuel bounds the stack in a build that makes a call of it.
[[gnu::always_inline]] inline const Instruction* go_on(const Instruction* next, Slot* frame, Memory& memory,
                                                       unsigned fuel) {
    if (fuel == 0) [[unlikely]]
        return next;
    return next->run(next, frame, memory, fuel - 1);
}

/// A pointer holds, from the top, 8 bits of birth, 16 of object and 40 of offset. The offset is biased, so
/// that a pointer just before an object still belongs to it. Object 0 is what null points at.
namespace pointers {
constexpr unsigned offset_bits = 40;
constexpr unsigned birth_shift = 56;
constexpr Slot offset_mask = (Slot{1} << offset_bits) - 1;
constexpr Slot bias = Slot{1} << (offset_bits - 1);
constexpr std::size_t max_objects = 1 << 16;

constexpr Slot to(std::size_t object) { return Slot{object} << offset_bits | bias; }
constexpr std::size_t object(Slot pointer) { return (pointer >> offset_bits) % max_objects; }
constexpr std::uint64_t offset(Slot pointer) { return (pointer & offset_mask) - bias; }
constexpr bool related(Slot a, Slot b) { return (a ^ b) >> offset_bits == 0; }
} // namespace pointers

/// Something that a pointer can point into.
struct Object {
    /// As a message shows it: "buffer 'out'".
    std::string name;
    clc::AddressSpace space = clc::AddressSpace::private_;
    /// A pointer parameter gets its size at the launch.
    std::uint64_t size = 0;
    /// Private: its bytes in the frame, and the register that holds its address while it lives, else 0.
    Reg first = 0;
    Reg address = 0;
    /// Constant: its contents.
    std::vector<std::uint8_t> bytes;
};

struct Executable {
    /// Starts at code[entry].
    std::vector<Instruction> code;
    std::size_t entry = 0;
    /// What lies below register 0, and how many registers lie above.
    std::vector<Slot> pool;
    std::size_t registers = 0;
    /// Where each argument goes. Parameter i, if a pointer, points at objects[i + 1].
    std::vector<Reg> arguments;
    std::vector<Object> objects;

    bool observes_group = false;
    bool synchronizes = false;
    bool prints = false;
    /// Every store to that space covers whole, aligned pieces of this many bytes.
    std::uint32_t global_grain = 16;
    std::uint32_t local_grain = 16;
};

/// Throws Unsupported for a kernel whose variables are too large or too many.
Executable translate(const clc::Program& program, const clc::Function& kernel);

} // namespace lazycl::reference
