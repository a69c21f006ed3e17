// The libFuzzer target. Any text must give either a CompileError or a sound tree that can be lowered.
#include "clc/large_stack.hpp"
#include "clc/tests/tree_check.hpp"
#include "compiler/compiler.hpp"

#include <lazycl/error.hpp>

namespace {

using namespace lazycl;

std::optional<clc::Module> try_compile(const clc::Source& source) {
    try {
        return clc::compile(source);
    } catch (const CompileError&) {
        return std::nullopt;
    }
}

void lower_in_each_form(const clc::Kernel& kernel) {
    ForkSize fork{.global = {1 << 20, 1, 1}};
    if (kernel.observes_group) fork.local = {64, 1, 1};
    const std::vector<std::uint64_t> values(kernel.parameters.size(), 3);
    for (std::size_t i = 0; i < values.size(); ++i)
        if (kernel.parameters[i].kind != clc::Parameter::Kind::value) clc::extent(kernel, i, fork, values);
    const compiler::Call call{fork, {values.size(), {64, 3}}};
    for (const auto kind : {DeviceInfo::Kind::cpu, DeviceInfo::Kind::gpu}) {
        const DeviceInfo device{.kind = kind};
        const auto study = compiler::study(kernel, device);
        compiler::lower(*study, compiler::fit(*study, call).variant);
    }
}

} // namespace

/// A first line that starts with '-' holds the options.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    clc::Source source{.text = std::string(reinterpret_cast<const char*>(data), size)};
    // Includes stay inside the working directory.
    if (source.text.find("include") != std::string::npos && source.text.find('/') != std::string::npos)
        return 0;
    if (source.text.starts_with('-')) {
        source.options = source.text.substr(0, source.text.find('\n'));
        source.text.erase(0, source.options.size());
    }
    // Under ASan a thread costs more than a compilation, so all share one.
    clc::with_large_stack([&] {
        if (const std::optional<clc::Module> module = try_compile(source)) {
            clc::check_module(*module);
            for (const clc::Kernel& kernel : module->kernels) lower_in_each_form(kernel);
        }
        // The native path is a small part of the code, so it gets a small part of the time.
        source.native = true;
        if (size % 4 == 0) try_compile(source);
    });
    return 0;
}
