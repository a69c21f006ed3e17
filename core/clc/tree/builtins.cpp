#include "clc/tree/builtins.hpp"

#include <algorithm>
#include <array>

namespace lazycl::clc {
namespace {

constexpr BuiltinInfo builtin_rows[] = {
#define BUILTIN(name, group, types, shape)                                                                   \
    {#name, Builtin::name, BuiltinGroup::group, BuiltinTypes::types, shape},
#define ALIAS(name, target, types)
#include "clc/tree/builtins.def"
#undef BUILTIN
#undef ALIAS
};

constexpr BuiltinInfo alias_row(std::string_view name, Builtin target, BuiltinTypes types) {
    const BuiltinInfo& row = builtin_rows[static_cast<unsigned>(target)];
    return {name, target, row.group, types, row.shape};
}

constexpr auto rows_by_name = [] {
    auto rows = std::to_array<BuiltinInfo>({
#define BUILTIN(name, group, types, shape) builtin_rows[static_cast<unsigned>(Builtin::name)],
#define ALIAS(name, target, types) alias_row(#name, Builtin::target, BuiltinTypes::types),
#include "clc/tree/builtins.def"
#undef BUILTIN
#undef ALIAS
    });
    std::sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
    return rows;
}();

} // namespace

const BuiltinInfo& info(Builtin builtin) { return builtin_rows[static_cast<unsigned>(builtin)]; }

std::span<const BuiltinInfo> builtin_table() { return rows_by_name; }

const BuiltinInfo* find_builtin(std::string_view name) {
    const auto* row = std::lower_bound(rows_by_name.begin(), rows_by_name.end(), name,
                                       [](const auto& row, auto name) { return row.name < name; });
    return row != rows_by_name.end() && row->name == name ? row : nullptr;
}

} // namespace lazycl::clc
