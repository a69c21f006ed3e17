// Runs a kernel over its range.
#pragma once

#include "bytecode.hpp"

#include "clc/kernel.hpp"

#include <span>

namespace lazycl::reference {

struct Settings {
    bool check_races = true;
    unsigned threads = 1;
    bool stray_loads_read_zero = false;
};

/// The tree must outlive it.
struct LoadedKernel {
    const clc::Kernel& facts;
    Executable executable;
    Settings settings;
};

/// A buffer's or a value's bytes. For a `local` buffer only the size counts.
struct Argument {
    std::byte* data = nullptr;
    std::size_t size = 0;
    bool is_null = false;
};

constexpr std::size_t max_group_items = 1024;
constexpr std::size_t max_local_bytes = std::size_t{16} << 20;

/// Throws KernelFault for the fault that one thread, taking groups in order, would meet first.
void launch(const LoadedKernel& kernel, const ForkSize& fork, std::span<const Argument> arguments);

} // namespace lazycl::reference
