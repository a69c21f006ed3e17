// Counts instructions before and after a pass, as a kernel is compiled for a made-up device.
#pragma once

#include "clc/large_stack.hpp"
#include "compiler/ir/rewrite.hpp"
#include "compiler/study.hpp"

#include <boost/test/unit_test.hpp>

namespace lazycl::compiler::test {

inline DeviceInfo able(DeviceInfo device) {
    device.subnormals = device.exact_division = device.doubles = device.atomics64 = true;
    return device;
}
inline const DeviceInfo nvidia =
    able({.vendor = "NVIDIA Corporation", .driver = "580.1", .kind = DeviceInfo::Kind::gpu});
inline const DeviceInfo pocl =
    able({.name = "pthread-haswell", .driver = "3.1+debian", .kind = DeviceInfo::Kind::cpu});
inline const DeviceInfo intel =
    able({.vendor = "Intel(R) Corporation", .driver = "2026.21", .kind = DeviceInfo::Kind::cpu});
inline const DeviceInfo stranger =
    able({.vendor = "Advanced Micro Devices, Inc.", .driver = "3581.0", .kind = DeviceInfo::Kind::gpu});

using Counter = std::function<bool(const Instruction&)>;
inline Counter is(Opcode opcode) {
    return [=](const Instruction& it) { return it.is(opcode); };
}

struct Change {
    int before = -1;
    int after = -1;
};

/// How many instructions are counted around the first run of a pass.
template <class Compile>
Change change_by(std::string_view pass, const Counter& counts, const DeviceInfo& device,
                 const Compile& compile) {
    Change change;
    const auto observe = [&](std::string_view name, const Unit& unit) {
        if (change.after >= 0) return;
        int& count = (name == pass ? change.after : change.before) = 0;
        walk(unit, [&](const Instruction& it) { count += counts(it) ? 1 : 0; });
    };
    clc::with_large_stack([&] {
        Pipeline pipeline(device, observe);
        Lowered lowered;
        compile(pipeline, lowered);
    });
    return change;
}

/// `code` is a kernel's body, or a whole program if it has the word `kernel`.
inline clc::Kernel kernel_of(const std::string& code) {
    const bool whole = code.find("kernel") != std::string::npos;
    const std::string head = "(global float* out, global const float* x, int n) { int i = get_global_id(0); ";
    return clc::compile({.text = whole ? code : head + code + "}"}).kernels.at(0);
}

inline Change change(std::string_view pass, const Counter& counts, const std::string& code,
                     const DeviceInfo& device = nvidia) {
    const clc::Kernel kernel = kernel_of(code);
    const ForkSize fork{1, {64, 1, 1}, {8, 1, 1}};
    return change_by(pass, counts, device, [&](Pipeline& pipeline, Lowered& lowered) {
        const Study study(kernel, device, pipeline.observer());
        pipeline.compile(study, fit(study, {fork, {kernel.parameters.size(), {256, 64}}}).variant, lowered);
    });
}

#define CHECK_CHANGE(from, to, ...)                                                                          \
    do {                                                                                                     \
        const Change seen = change(__VA_ARGS__);                                                             \
        BOOST_TEST(seen.before == (from));                                                                   \
        BOOST_TEST(seen.after == (to));                                                                      \
    } while (false)

} // namespace lazycl::compiler::test
