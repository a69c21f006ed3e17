#include "math/tests/guess_survey.hpp"

#include "math/tests/on_backend.hpp"

#include <fmt/core.h>

#include <future>
#include <map>
#include <regex>

namespace lazycl::math::test {
namespace {

constexpr std::uint64_t inputs_to_an_item = 256;

/// The plain function comes as the kernel's own source, so the compiler can't choose another way for it.
/// An exponent is drawn so that the power's logarithm is spread over its range, and is whole half the time.
std::string comparing_kernel(const Function& f) {
    const std::map<std::string, std::pair<std::string, std::string>> more_operands = {
        {"r", {}},
        {"rr", {", y", ", y"}},
        {"ri", {", (int)y", ", (int)y"}},
        {"rR", {", &second", ", &plain_second"}}};
    const auto& [ours, plain] = more_operands.at(f.parameters);
    const std::string code = fmt::format(R"(opencl1.2:{0}
        uint bits(float x) {{ return x == x ? as_uint(x) : 1; }}
        kernel void compare(global uint* wrong, uint stride) {{
            for (uint i = 0; i < {1}; ++i) {{
                uint pattern = ((uint)get_global_id(0) * {1} + i) * stride, hash = pattern * 2654435761u;
                hash = (hash ^ hash >> 15) * 2246822519u;
                float x = as_float(pattern), second = 0, plain_second = 0;
                float y = (int)hash * 0x1p-31f * (hash & 256 ? 105 : 4) / log(fabs(x));
                y = hash & 512 ? rint(y) : y;
                if (bits({2}(x{3})) == bits({4}(x{5})) && bits(second) == bits(plain_second)) continue;
                atomic_inc(wrong);
                atomic_max(wrong + 1, pattern);
            }}
        }})",
                                         library(std::vector{f.symbol()}).source, inputs_to_an_item, f.name,
                                         ours, f.symbol(), plain);
    return std::regex_replace(code, std::regex{"lzm_"}, "plain_");
}

} // namespace

bool check_guesses(std::uint64_t stride, const std::string& backend) {
    const std::size_t items = 0xffffffff / stride / inputs_to_an_item + 1;
    std::vector<std::pair<std::string, std::future<std::vector<std::uint32_t>>>> checks;
    for (const bool slow : {true, false}) {
        const Runtime runtime = with_doubles(slow, backend);
        for (const Function& f : functions()) {
            if (f.bits != 32 || !has_function("lzm_" + f.name + "_floats_f32")) continue;
            const auto check = [&f, runtime, items, stride] {
                return runtime.call(comparing_kernel(f), {.global = items}, {out(2), stride})
                    .to_vector<std::uint32_t>();
            };
            checks.emplace_back(fmt::format("{:28} with {:5} doubles", f.symbol(), slow ? "slow" : "quick"),
                                std::async(std::launch::async, check));
        }
    }
    bool right = true;
    for (auto& [name, check] : checks) {
        const std::vector<std::uint32_t> wrong = check.get();
        fmt::print("{} {:10} inputs {} wrong{}\n", name, items * inputs_to_an_item, wrong[0],
                   wrong[0] != 0 ? fmt::format(", the last {:#x}", wrong[1]) : "");
        right &= wrong[0] == 0;
    }
    return right;
}

} // namespace lazycl::math::test
