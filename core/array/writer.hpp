// From an expression to one strict call. For `exp(x) + row`, where x is a matrix, the kernel is:
//
//     kernel void elements(global float* out, long p1, global const float* p2, global const float* p3) {
//         long i1 = get_global_id(0);
//         long i0 = get_global_id(1);
//         long at0 = i0 * p1 + i1;
//         long at1 = i1;
//         float v0 = p2[at0];
//         float v1 = exp(v0);
//         float v2 = p3[at1];
//         float v3 = v1 + v2;
//         out[at0] = v3;
//     }
//
// Sizes, strides and numbers are arguments. The text depends only on which strides are 0, 1 or shared. In a
// large array, a work-item takes four neighbours if the layouts allow.
#pragma once

#include "array/layout.hpp"

namespace lazycl::array {

/// A call that stores the elements of `x`, of which there are some, where `layout` says. `target` is the
/// output's argument: a size, or a blob to start from.
Blob write_elements(const Array& x, Argument::Value target, const Layout& layout);

} // namespace lazycl::array
