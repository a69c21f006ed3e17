// The instructions that move data and control. Below, a letter stands for the contents of that register.
#pragma once

#include "bytecode.hpp"

namespace lazycl::reference::ins {

/// out = a.
extern const Handler move;
/// `size` registers from out on take those from a on, or zero.
extern const Handler move_many, clear;
/// out = a != 0 ? b : c.
extern const Handler choose;
/// out = the register b places past a; and that register = c.
extern const Handler pick, put;
/// out = (a >> size) & immediate; out = a | b << size; out = a != 0 ? immediate : 0.
extern const Handler extract, insert, mask;
/// out = the math::HostFunction `immediate` of a, b and c. The second also sets the register after out.
extern const Handler math, math_pair;

/// By `out` instructions: always, or if (a != 0) == immediate.
extern const Handler jump, jump_if;
/// Jumps, leaving the way back in a; goes back to a.
extern const Handler call, return_;
/// out = a hash of a and `immediate`: the way that a work-item took through calls and loops.
extern const Handler trail;
/// The work-item has finished.
extern const Handler stop;

/// Where a group meets. `immediate` is the built-in and c the trail. `size` registers from a on hold the
/// arguments, and `alignment` is the size of a copy's elements. Of a collective function, `size` is the lanes
/// and `alignment` their scalar.
extern const Handler meet;

/// out = the address of a new life of the private object `immediate`.
extern const Handler birth;
/// out = the pointer a moved by b elements of `immediate` bytes, where b has this type.
Handler pointer_add(clc::Scalar index);
/// out = (a - b) / immediate, for pointers into one object.
extern const Handler pointer_difference;

/// `size` bytes at `immediate` past the pointer a go to the registers from out on, or come from those from b
/// on. A register holds one lane; for the last two, eight bytes.
Handler load(unsigned lane_bytes, unsigned lanes);
Handler store(unsigned lane_bytes, unsigned lanes);
extern const Handler load_bytes, store_bytes;
/// out = the built-in `size` applied to the pointer a, with b and c.
Handler atomic(clc::Scalar scalar);
/// atomic_add_exact of b, which has `size` bytes, at the pointer a.
extern const Handler add_exactly;
/// out = what the pointer a points at, which the lane handler c then combines with b.
Handler float_atomic(unsigned bytes);
/// out = the pointer a if it points into the address space `immediate`, else null; a fault if it doesn't.
extern const Handler in_space, require_space;

/// printf. `immediate` is the address of its Expr, and the registers from a on hold every operand's lanes.
extern const Handler print;

} // namespace lazycl::reference::ins
