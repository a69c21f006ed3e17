#include "math/tests/on_backend.hpp"

#include "tests/relay.hpp"

#include <fmt/core.h>

namespace lazycl::math::test {
namespace {

/// Statements that set `returned` and `stored` from the operands at `a`.
std::string call_text(const Function& f) {
    const std::string bits = f.bits == 32 ? "uint" : "ulong";
    std::string operands;
    for (std::size_t i = 0; i < f.parameters.size(); ++i) {
        switch (f.parameters[i]) {
        case 'r': operands += fmt::format(", as_{}(({})a[{}])", f.type(), bits, i); break;
        case 'i': operands += fmt::format(", (int)a[{}]", i); break;
        case 'u': operands += fmt::format(", ({})a[{}]", bits, i); break;
        case 'R': operands += ", &real"; break;
        default: operands += ", &integer";
        }
    }
    return fmt::format(
        "{} real = 0; int integer = 0; returned = as_{}({}({})); stored = as_{}(real) | (uint)integer;",
        f.type(), f.name == "ilogb" ? "uint" : bits, f.name, operands.substr(2), bits);
}

} // namespace

Runtime with_doubles(bool slow, const std::string& backend) {
    const auto port = std::make_shared<lazycl::test::Relay>(open_backend(backend));
    port->claimed.slow_doubles = slow;
    return Runtime{port};
}

std::vector<Result> run_on(const Runtime& runtime, const std::vector<CaseList>& lists) {
    std::string branches;
    std::vector<std::uint64_t> rows;
    for (std::size_t i = 0; i < lists.size(); ++i) {
        branches += fmt::format("case {}: {{ {} break; }}\n", i, call_text(*lists[i].function));
        for (const Operands& a : lists[i].cases) rows.insert(rows.end(), {a[0], a[1], a[2], i});
    }
    const std::string code = fmt::format(R"(opencl1.2:(global ulong* results, global const ulong* rows) {{
        size_t i = get_global_id(0);
        global const ulong* a = rows + 4 * i;
        ulong returned = 0, stored = 0;
        switch (a[3]) {{ {} }}
        results[2 * i] = returned;
        results[2 * i + 1] = stored;
    }})",
                                         branches);
    const std::size_t count = rows.size() / 4;
    return runtime.call(code, {.global = count}, {out(2 * count), runtime.wrap(std::move(rows))})
        .to_vector<Result>();
}

} // namespace lazycl::math::test
