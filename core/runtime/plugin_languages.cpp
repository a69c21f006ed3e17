#include "runtime/plugin_languages.hpp"

#include "base/plugins.hpp"
#include "graph/node.hpp"

#include <lazycl/error.hpp>
#include <lazycl/runtime.hpp>

#include <fmt/core.h>

namespace lazycl::runtime {
namespace {

static_assert(static_cast<int>(Type::i8) == LAZYCL_TYPE_I8 && static_cast<int>(Type::f64) == LAZYCL_TYPE_F64);

struct LanguageResult : lazycl_result {
    MemPtr mem = host_mem({}, nullptr);

    LanguageResult() : lazycl_result{sizeof(lazycl_result), &give_bytes, LAZYCL_TYPE_BYTES, 1} {}

    static void* give_bytes(lazycl_result* result, std::size_t size) noexcept {
        try {
            auto buffer = host_buffer(size);
            static_cast<LanguageResult*>(result)->mem = std::move(buffer.mem);
            return buffer.bytes.data();
        } catch (const std::exception&) {
            return nullptr;
        }
    }
};

void check_language_status(const base::Plugin& plugin, lazycl_status status) {
    if (status != LAZYCL_OK)
        base::throw_status(status, fmt::format("{}: {}", plugin.name, plugin.last_error()));
}

HostResult run_language(const base::Plugin& plugin, const lazycl_language& table, const HostCall& call) {
    const std::string text{call.text};
    const auto& inputs = call.inputs;
    std::vector<View<std::byte>> views;
    std::vector<lazycl_input> passed(inputs.size());
    std::vector<const lazycl_input*> pointers(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto& bytes = views.emplace_back(inputs[i].blob.view<std::byte>());
        passed[i] = {sizeof(lazycl_input), inputs[i].name.c_str(),
                     static_cast<std::uint32_t>(inputs[i].blob.type()), bytes.data(), bytes.size()};
        pointers[i] = &passed[i];
    }
    LanguageResult result;
    check_language_status(plugin,
                          table.run(text.c_str(), text.size(), pointers.data(), inputs.size(), &result));
    const auto type = static_cast<Type>(result.type);
    if (result.type > LAZYCL_TYPE_F64 || result.mem->size() % size_of(type) != 0)
        throw EvaluationError{fmt::format("{}: its result of {} bytes can't have element type {}",
                                          plugin.name, result.mem->size(), result.type)};
    return {graph::as_own(call.runtime.borrow(type, {result.mem->host(), result.mem->size()}, result.mem)),
            result.reproducible != 0};
}

} // namespace

std::optional<Language> plugin_language(const std::string& name) {
    const base::Plugin* plugin = base::find_plugin(name);
    if (plugin == nullptr) return std::nullopt;
    if (!plugin->problem.empty()) throw BackendUnavailable{plugin->problem + ".\n" + plugin->mend};
    if (!plugin->language) return std::nullopt;
    const lazycl_language table = *plugin->language;
    const auto run = [=](const HostCall& call) { return run_language(*plugin, table, call); };
    const auto check = [=](std::string_view text) {
        if (table.check == nullptr) return;
        check_language_status(*plugin, table.check(std::string{text}.c_str(), text.size()));
    };
    return Language{name, run, check, table.uses_network != 0};
}

std::vector<std::string> plugin_languages() {
    auto names = base::plugin_names();
    std::erase_if(names, [](const std::string& name) {
        const base::Plugin* plugin = base::find_plugin(name);
        return plugin == nullptr || !plugin->language;
    });
    return names;
}

} // namespace lazycl::runtime
