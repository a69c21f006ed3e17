#include "runtime/dispatch.hpp"

#include "graph/calls.hpp"
#include "graph/registry.hpp"
#include "ops/table.hpp"
#include "runtime/plugin_languages.hpp"

#include <lazycl/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lazycl {
namespace runtime {
namespace {

std::shared_ptr<const Language> host_language(std::string_view name) {
    if (auto known = graph::find_language(name)) return known;
    if (!graph::is_language_name(name))
        throw CompileError{"code must start with its language and a colon, as in 'opencl1.2:'"};
    if (auto plugin = plugin_language(std::string{name})) return graph::register_language(std::move(*plugin));
    throw CompileError{
        fmt::format("there is no language '{}'. There are: {}.", name, fmt::join(languages(), ", "))};
}

/// Code that comes from a file may start with a byte order mark, and a raw string with a line break.
std::string_view from_prefix(std::string_view code) {
    if (code.starts_with("\xef\xbb\xbf")) code.remove_prefix(3);
    return code.substr(std::min(code.size(), code.find_first_not_of(" \t\r\n")));
}

} // namespace

std::optional<graph::KernelRequest> kernel_request(std::string_view code, const Launch& launch) {
    constexpr std::string_view prefix = "opencl1.2:";
    if (!code.starts_with(prefix)) code = from_prefix(code);
    if (!code.starts_with(prefix)) return std::nullopt;
    if (launch.math == Math::native && launch.bounds != Bounds::unset && launch.bounds != Bounds::off)
        throw ArgumentError{fmt::format("a call with native math can't have the bounds \"{}\": its source "
                                        "goes to the vendor's compiler as it is, with no checks.",
                                        name_of(launch.bounds))};
    return graph::KernelRequest{code.substr(prefix.size()),  launch.kernel, launch.options,
                                launch.math == Math::native, launch.file,   launch.bounds};
}

Blob call_other(const graph::EnginePtr& engine, const Runtime& runtime, std::string_view code,
                const Launch& launch, Arguments arguments) {
    code = from_prefix(code);
    const std::size_t colon = code.find(':');
    const std::string_view name = colon == std::string_view::npos ? "" : code.substr(0, colon);
    const std::string_view text = code.substr(colon + 1);
    const bool built_in = name == "op" || name == "slice" || name == "concat" || name == "try";
    auto language = built_in ? nullptr : host_language(name);

    if (launch.global.dimensions + launch.local.dimensions + launch.offset.dimensions != 0 ||
        !launch.kernel.empty() || !launch.options.empty() || launch.math != Math::strict ||
        launch.bounds != Bounds::unset)
        throw ArgumentError{fmt::format(
            "call to '{}:': only OpenCL C takes sizes, a kernel name, options, a math mode or bounds.",
            name)};
    if (language && language->uses_network && !launch.allow_network)
        throw ArgumentError{fmt::format("call to '{}:': it reaches the network, which this call may not.\n"
                                        "A job file needs --allow-download.",
                                        name)};

    if (language) return graph::call_language(engine, runtime, std::move(language), code, arguments);
    if (name == "op") return graph::call_op(engine, ops::find_op(text), arguments);
    if (name == "slice") return graph::call_slice(engine, text, arguments);
    if (!text.empty())
        throw CompileError{fmt::format("'{}:' takes no text, but got '{}'", name, text.substr(0, 40))};
    return name == "try" ? graph::call_attempt(engine, arguments) : graph::call_concat(engine, arguments);
}

} // namespace runtime

std::vector<std::string> languages() {
    auto names = graph::registered_languages();
    for (auto& name : runtime::plugin_languages()) names.push_back(std::move(name));
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

} // namespace lazycl
