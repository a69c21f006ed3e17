#include "base/plugins.hpp"

#include "base/process.hpp"

#include <lazycl/error.hpp>

#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <fmt/core.h>

#include <filesystem>
#include <list>
#include <map>
#include <mutex>
#include <set>

namespace lazycl::base {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view module_prefix = "lazycl-";
constexpr std::string_view module_suffix = ".so";

struct LoadedPlugins {
    fs::path home = fs::absolute(boost::dll::this_line_location()).parent_path();
    std::mutex mutex;
    std::map<fs::path, Plugin> by_path;
    std::list<boost::dll::shared_library> libraries;
};

/// Never destroyed: blobs may be dropped, and drivers' threads may run, until the process is gone.
LoadedPlugins& loaded_plugins() {
    static auto* const loaded = new LoadedPlugins;
    return *loaded;
}
// The library's path may be relative, so it is resolved before the program can change its directory.
[[maybe_unused]] const LoadedPlugins& resolved_at_load = loaded_plugins();

std::vector<fs::path> plugin_folders() {
    std::vector<fs::path> folders;
    const char* variable = std::getenv("LAZYCL_PLUGIN_PATH");
    for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
        const auto entry = rest.substr(0, rest.find(':'));
        // Elsewhere an empty entry means the working directory, which must never be searched.
        if (!entry.empty()) folders.push_back(fs::absolute(entry));
        rest.remove_prefix(std::min(rest.size(), entry.size() + 1));
    }
    folders.push_back(loaded_plugins().home);
    return folders;
}

bool is_plugin_name(std::string_view name) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos;
}

/// The first entry that a table needs and lacks, or null.
const char* missing_entry(const lazycl_backend& table) {
#define LAZYCL_NEEDS(entry)                                                                                  \
    if (table.entry == nullptr) return #entry
    LAZYCL_NEEDS(list_devices);
    LAZYCL_NEEDS(open);
    LAZYCL_NEEDS(close);
    LAZYCL_NEEDS(compile);
    LAZYCL_NEEDS(release_program);
    LAZYCL_NEEDS(create_kernel);
    LAZYCL_NEEDS(release_kernel);
    LAZYCL_NEEDS(release_buffer);
    LAZYCL_NEEDS(copy);
    LAZYCL_NEEDS(zero);
    LAZYCL_NEEDS(launch);
    if (table.save_binary != nullptr) LAZYCL_NEEDS(load_binary);
    if (table.create_queue == nullptr) return nullptr;
    LAZYCL_NEEDS(release_queue);
    LAZYCL_NEEDS(flush);
    LAZYCL_NEEDS(finish);
    LAZYCL_NEEDS(wait);
    LAZYCL_NEEDS(has_finished);
    LAZYCL_NEEDS(release_event);
#undef LAZYCL_NEEDS
    return nullptr;
}

/// Returns what is wrong with the tables, if anything.
std::string take_tables(const lazycl_plugin* handed, Plugin& plugin) {
    if (handed == nullptr) return "hands out no table";
    const auto head = at_our_size(handed);
    if (head.major != LAZYCL_PLUGIN_MAJOR)
        return fmt::format("is built for version {}.{} of the plugin ABI, and this library has {}.{}",
                           head.major, head.minor, LAZYCL_PLUGIN_MAJOR, LAZYCL_PLUGIN_MINOR);
    if (head.backend == nullptr && head.language == nullptr)
        return "hands out neither a backend nor a language";
    plugin.error_text = head.error_text;
    if (head.backend != nullptr) {
        const auto table = at_our_size(head.backend);
        if (const char* entry = missing_entry(table)) return fmt::format("lacks the entry '{}'", entry);
        plugin.backend = table;
    } else {
        const auto table = at_our_size(head.language);
        if (table.run == nullptr) return "lacks the entry 'run'";
        plugin.language = table;
    }
    return {};
}

Plugin load_plugin(const std::string& name, const fs::path& path) {
    constexpr const char* symbol = "lazycl_plugin_entry";
    Plugin plugin{.name = name, .mend = "Rebuild it against this version's plugin.h, or remove the file."};
    std::string problem;
    try {
        using Mode = boost::dll::load_mode::type;
        boost::dll::shared_library opened{path, Mode::rtld_now | Mode::rtld_local};
        const auto& library = loaded_plugins().libraries.emplace_back(std::move(opened));
        problem = library.has(symbol) ? take_tables(library.get<const lazycl_plugin*()>(symbol)(), plugin)
                                      : fmt::format("doesn't export {}", symbol);
    } catch (const std::system_error& error) {
        // Boost puts its own name before the dynamic linker's words, and a made-up errno after them.
        std::string_view cause = error.what();
        constexpr std::string_view lead = "(dlerror: ";
        if (const auto start = cause.find(lead); start != std::string_view::npos)
            cause = cause.substr(0, cause.rfind(')')).substr(start + lead.size());
        problem = fmt::format("can't be loaded: {}", cause);
        plugin.mend = cause.find("libOpenCL") != std::string_view::npos
                          ? "Install an OpenCL loader (Debian and Ubuntu: ocl-icd-libopencl1)."
                          : "Install what it needs, rebuild it, or remove the file.";
    }
    if (!problem.empty()) plugin.problem = fmt::format("the plugin '{}' {}", path.string(), problem);
    return plugin;
}

} // namespace

std::string Plugin::last_error() const {
    const char* text = error_text != nullptr ? error_text() : nullptr;
    return text != nullptr && *text != '\0' ? text : "the plugin gave no reason";
}

const Plugin* find_plugin(const std::string& name) {
    refuse_forked_child();
    if (!is_plugin_name(name)) return nullptr;
    for (const auto& folder : plugin_folders()) {
        const auto path = folder / fmt::format("{}{}{}", module_prefix, name, module_suffix);
        if (std::error_code unreadable; !fs::is_regular_file(path, unreadable)) continue;
        note_first_use();
        auto& loaded = loaded_plugins();
        const std::lock_guard lock{loaded.mutex};
        auto found = loaded.by_path.find(path);
        if (found == loaded.by_path.end())
            found = loaded.by_path.emplace(path, load_plugin(name, path)).first;
        return &found->second;
    }
    return nullptr;
}

std::vector<std::string> plugin_names() {
    std::set<std::string> names;
    for (const auto& folder : plugin_folders()) {
        std::error_code unreadable;
        for (const auto& file : fs::directory_iterator{folder, unreadable}) {
            const auto stem = file.path().stem().string();
            if (!stem.starts_with(module_prefix) || file.path().extension() != module_suffix) continue;
            const auto name = stem.substr(module_prefix.size());
            if (is_plugin_name(name) && file.is_regular_file(unreadable)) names.insert(name);
        }
    }
    return {names.begin(), names.end()};
}

void throw_status(lazycl_status status, const std::string& message) {
    switch (status) {
    case LAZYCL_COMPILE_ERROR: throw CompileError{message};
    case LAZYCL_KERNEL_FAULT: throw KernelFault{message};
    case LAZYCL_OUT_OF_MEMORY: throw OutOfMemory{message};
    case LAZYCL_DEVICE_LOST: throw DeviceLost{message};
    case LAZYCL_UNSUPPORTED: throw Unsupported{message};
    case LAZYCL_BAD_ARGUMENT: throw ArgumentError{message};
    default: throw EvaluationError{message};
    }
}

} // namespace lazycl::base
