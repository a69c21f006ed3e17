#include "graph/kernel_source.hpp"

#include "base/files.hpp"
#include "base/process.hpp"
#include "clc/portable.hpp"
#include "graph/registry.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <unordered_map>

namespace lazycl::graph {
namespace {

/// Past either, the cache starts afresh. Nodes and plans keep the kernels that they use.
constexpr std::size_t most_programs = 4096;
constexpr std::size_t most_text_bytes = std::size_t{32} << 20;

std::atomic<std::uint64_t> next_source_id{1};

struct ParsedProgram {
    clc::Source source;
    std::shared_ptr<const clc::Module> module;
    std::vector<KernelSourcePtr> kernels;
    Bounds bounds = Bounds::unset;
};
using ParsedProgramPtr = std::shared_ptr<const ParsedProgram>;

/// A request without its kernel's name. In the cache, it views its entry's own source.
struct ProgramKey {
    std::string_view text, options, file;
    bool native;
    Bounds bounds;
    bool operator==(const ProgramKey& other) const {
        // Most calls have no options and no file.
        const auto same = [](std::string_view a, std::string_view b) {
            return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0);
        };
        return same(text, other.text) && same(options, other.options) && same(file, other.file) &&
               native == other.native && bounds == other.bounds;
    }
};

struct HashProgramKey {
    std::size_t operator()(const ProgramKey& key) const {
        const std::hash<std::string_view> hash;
        return hash(key.text) + (key.options.empty() ? 0 : 31 * hash(key.options));
    }
};

struct ProgramCache {
    std::mutex mutex;
    std::unordered_map<ProgramKey, ParsedProgramPtr, HashProgramKey> programs;
    /// Comparing a text with a few others, most of another length, is several times quicker than hashing it.
    std::array<ParsedProgramPtr, 8> recent;
    std::size_t oldest_recent = 0;
    std::size_t text_bytes = 0;
};

ProgramCache& program_cache() {
    base::refuse_forked_child();
    static auto* const cache = new ProgramCache;
    return *cache;
}

ProgramKey key_of(const ParsedProgram& program) {
    const clc::Source& source = program.source;
    return {source.text, source.options, source.file, source.native, program.bounds};
}

ProgramKey key_of(const KernelRequest& request) {
    return {request.text, request.options, request.file, request.native, request.bounds};
}

std::optional<std::size_t> primary_output(const clc::Kernel& kernel) {
    std::optional<std::size_t> first;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        if (kernel.parameters[i].kind != clc::Parameter::Kind::output) continue;
        if (kernel.parameters[i].written && !kernel.parameters[i].is_null) return i;
        if (!first) first = i;
    }
    return first;
}

std::string kernel_label(const clc::Kernel& kernel, const std::string& file) {
    const std::string name =
        kernel.name == "lazycl_kernel" ? "a nameless kernel" : fmt::format("'{}'", kernel.name);
    const std::string file_name = std::filesystem::path{file}.filename().string();
    // Code that stands in a job has a folder, for its includes, but no file.
    return file.empty() || file_name == "<code>" ? name : fmt::format("{} ({})", name, file_name);
}

Doubt doubt_about(const clc::Kernel& kernel, const clc::Source& source) {
    if (!source.native && !kernel.order_dependent) return nullptr;
    return doubt_that(fmt::format(
        "call to {}: {}", kernel_label(kernel, source.file),
        source.native ? "it has 'math = native', so its results are the vendor's compiler's choice."
                      : kernel.order_dependence));
}

ParsedProgramPtr parse_program(const ProgramKey& key) {
    auto program = std::make_shared<ParsedProgram>();
    program->source = {std::string{key.file}, std::string{key.text}, std::string{key.options}, key.native};
    program->bounds = key.bounds;
    const auto module = program->module = std::make_shared<const clc::Module>(clc::compile(program->source));
    const auto recipe = std::make_shared<const Recipe::Code>(
        Recipe::Code{fmt::format("{}:{}", opencl_language, module->source),
                     fmt::format("{}:{}", opencl_language, module->identity)});
    const auto only_read =
        key.native ? clc::only_read_outputs(*module) : std::vector<std::vector<bool>>(module->kernels.size());
    for (const auto& kernel : module->kernels)
        program->kernels.push_back(std::make_shared<const KernelSource>(KernelSource{
            module, &kernel, key.native, next_source_id++, kernel_label(kernel, program->source.file),
            primary_output(kernel), recipe, only_read[program->kernels.size()],
            doubt_about(kernel, program->source), key.bounds}));
    return program;
}

bool is_unchanged(const clc::IncludedFile& file) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(file.path, absent)) return !file.text;
    return file.text && base::read_file(file.path) == *file.text;
}

/// Under the cache's lock.
const ParsedProgramPtr* find_seen(ProgramCache& cache, const ProgramKey& key) {
    for (const auto& program : cache.recent)
        if (program && key_of(*program) == key) return &program;
    const auto found = cache.programs.find(key);
    if (found == cache.programs.end()) return nullptr;
    return &(cache.recent[cache.oldest_recent++ % cache.recent.size()] = found->second);
}

ParsedProgramPtr find_program(const ProgramKey& key) {
    auto& cache = program_cache();
    ParsedProgramPtr seen;
    {
        const std::lock_guard lock{cache.mutex};
        if (const auto* found = find_seen(cache, key)) seen = *found;
    }
    if (seen && std::all_of(seen->module->includes.begin(), seen->module->includes.end(), is_unchanged))
        return seen;

    const auto program = parse_program(key);
    const std::lock_guard lock{cache.mutex};
    cache.text_bytes += program->module->source.size();
    if (cache.programs.size() >= most_programs || cache.text_bytes > most_text_bytes) {
        cache.programs.clear();
        cache.text_bytes = program->module->source.size();
    }
    if (seen) cache.programs.erase(key);
    cache.recent = {};
    // If another thread got there first, its entry stands, so that equal calls stay equal.
    return cache.programs.emplace(key_of(*program), program).first->second;
}

const KernelSourcePtr& choose_kernel(const ParsedProgram& program, std::string_view name) {
    const auto& refused = program.module->refused;
    if (name.empty() && program.kernels.size() == 1 && refused.empty()) return program.kernels[0];
    for (const auto& source : program.kernels)
        if (source->kernel->name == name) return source;
    for (const auto& kernel : refused)
        if (kernel.name == name) throw CompileError{kernel.error};
    const std::string place = program.source.file.empty() ? "the code" : program.source.file;
    if (program.kernels.empty()) throw CompileError{place + " defines no kernel"};
    std::string names;
    for (const auto& source : program.kernels)
        names.append(names.empty() ? "" : ", ").append(source->kernel->name);
    for (const auto& kernel : refused) names.append(", ").append(kernel.name).append(" (refused)");
    throw ArgumentError{
        name.empty() ? fmt::format("{} has several kernels, so 'kernel' must name one of: {}", place, names)
                     : fmt::format("{} has no kernel '{}'. It has: {}", place, name, names)};
}

} // namespace

KernelSourcePtr kernel_source(const KernelRequest& request) {
    {
        auto& cache = program_cache();
        const std::lock_guard lock{cache.mutex};
        const auto* seen = find_seen(cache, key_of(request));
        if (seen != nullptr && (*seen)->module->includes.empty()) return choose_kernel(**seen, request.name);
    }
    return choose_kernel(*find_program(key_of(request)), request.name);
}

std::vector<KernelSourcePtr> kernel_sources(const KernelRequest& request) {
    const auto program = find_program(key_of(request));
    if (request.name.empty() && !program->kernels.empty()) return program->kernels;
    return {choose_kernel(*program, request.name)};
}

KernelSourcePtr specialized(const KernelSource& general, const std::vector<std::uint32_t>& key,
                            const std::function<void(clc::Kernel&)>& change) {
    const std::lock_guard lock{program_cache().mutex};
    KernelSourcePtr& copy = general.copies[key];
    if (copy) return copy;
    const auto kernel = std::make_shared<clc::Kernel>(*general.kernel);
    change(*kernel);
    KernelSource source{general.module,   kernel.get(),      general.native,
                        next_source_id++, general.label,     primary_output(*kernel),
                        general.recipe,   general.only_read, general.doubt};
    source.own_kernel = kernel;
    source.bounds = general.bounds;
    return copy = std::make_shared<const KernelSource>(std::move(source));
}

NativeMemory native_memory(const KernelSource& source) {
    static std::mutex mutex;
    const std::lock_guard lock{mutex};
    auto& memory = source.native_memory;
    if (memory) return *memory;
    try {
        // The other options may be the vendor's own.
        const std::size_t at = source.module->options.rfind("-cl-std=CL");
        const std::string version = at == std::string::npos ? "" : source.module->options.substr(at, 13);
        for (const auto& kernel : clc::compile({.text = source.module->source, .options = version}).kernels)
            if (kernel.name == source.kernel->name) memory = {kernel.stack_bytes, kernel.local_bytes};
    } catch (const CompileError&) { // it uses an extension, say
    }
    return memory.emplace(memory.value_or(NativeMemory{}));
}

} // namespace lazycl::graph
