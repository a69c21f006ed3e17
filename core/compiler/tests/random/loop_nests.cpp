#include "loop_nests.hpp"

#include "expressions.hpp"

#include <fmt/core.h>

#include <bit>

namespace random_kernels {
namespace {

/// Sums of the special values would nearly all be NaN, and hide a wrong addend.
constexpr std::string_view filler = R"(kernel void $(global $* out, uint salt) {
    uint i = get_global_id(0), h = (i + salt) * 2654435761u;
    h ^= h >> 15;
    out[i] = $;
}
)";

/// Writes kernels for out[plane][r][c], from a[plane][r][j] and b[j][c], either of which may be transposed.
class NestWriter : private Expressions {
public:
    NestWriter(std::uint64_t seed, const Abilities& abilities, bool overruns) : Expressions(seed, abilities) {
        if (overruns) program_.overruns = Program::Planted::loads;
        if (overruns && one_in(2)) program_.bounds = "zero";
        program_.seed = seed;
    }

    Program write(unsigned kernels) && {
        for (; program_.kernels < kernels; ++program_.kernels) write_kernel();
        return std::move(program_);
    }

private:
    using Kind = Program::Kind;

    void add_line(const std::string& text) { program_.source += text + "\n"; }
    std::string index_type() { return one_of({"int", "int", "int", "uint", "size_t", "long"}); }
    std::size_t any_size() {
        return one_in(8) ? 1 : one_in(4) ? 4U << below(4) : 2 + below(one_in(5) ? 140 : 40);
    }

    void add_call(Program::Call call) {
        arguments_ += call.arguments.size();
        program_.calls.push_back(std::move(call));
    }

    std::pair<Kind, std::size_t> make_input(std::size_t count) {
        if (program_.overruns != Program::Planted::none && one_in(2)) count -= below(count);
        const std::string name = fmt::format("fill{}", program_.calls.size());
        const std::string real = one_in(4) ? "h % 997 == 0 ? as_float(h | 0x7f800001) : " : "";
        program_.source +=
            fill(filler, {name, element_.name(),
                          element_.is_float() ? real + "(int)(h % 2001 - 1000) * 0.01f" : "h"});
        add_call({name,
                  {count},
                  {},
                  {},
                  {{Kind::output, count * element_.bytes()}, {Kind::number, below(1 << 20)}},
                  false});
        return {Kind::result, arguments_ - 2};
    }

    /// Asks for one id, and sets the launch for `count` of them, or a few more.
    std::string id(Program::Call& call, std::size_t count, bool by_groups) {
        const std::size_t d = call.global.size();
        const std::size_t local = d == 2 ? 1 : 1 + below(6);
        if (is_guarded_) count += below(9);
        if (by_groups) count = (count + local - 1) / local * local;
        call.global.push_back(count);
        if (!by_groups) return fmt::format("get_global_id({})", d);
        call.local.push_back(local);
        return fmt::format(
            fmt::runtime(
                one_of({"get_group_id({0}) * get_local_size({0}) + get_local_id({0})",
                        "get_local_id({0}) + {1} * get_group_id({0})",
                        "(int)get_local_size({0}) * (int)get_group_id({0}) + (int)get_local_id({0})"})),
            d, local);
    }

    void write_ids(Program::Call& call) {
        const bool by_groups = one_in(4);
        is_guarded_ = by_groups || one_in(2);
        const std::string type = index_type();
        if (one_in(2)) {
            add_line(fill("$ i = $;", {type, id(call, planes_ * m_ * n_, by_groups)}));
            const std::string n = one_in(4) ? std::to_string(n_) : "n";
            const bool shifts = (n_ & (n_ - 1)) == 0 && one_in(2);
            const std::string row =
                shifts ? fill("(i >> $)", {std::to_string(std::countr_zero(n_))}) : fill("(i / $)", {n});
            add_line(fill("$ c = $;", {type, shifts ? "i & (n - 1)"
                                                    : fill(one_in(2) ? "i % $" : "i - $ * $", {n, row})}));
            if (planes_ == 1)
                add_line(fill("$ r = $, plane = 0;", {type, row}));
            else
                add_line(fill("$ r = $, plane = $;", {type, one_in(2) ? row + " % m" : "i % (m * n) / n",
                                                      one_in(2) ? row + " / m" : "i / (m * n)"}));
            guard_ = planes_ == 1 && one_in(2) ? "r < m" : "i < m * n * planes";
            return;
        }
        const bool rows_first = one_in(3);
        for (const bool is_row : {rows_first, !rows_first})
            add_line(fill("$ $ = $;", {type, is_row ? "r" : "c", id(call, is_row ? m_ : n_, by_groups)}));
        add_line(fill("$ plane = $;", {type, planes_ > 1 ? id(call, planes_, by_groups) : "0"}));
        guard_ = one_of({"r < m && c < n && plane < planes", "!(plane >= planes || c >= n || r > m - 1)"});
    }

    /// Opens a loop of `k` rounds that has `x` from `a` and `y` from `b`.
    void open_loop() {
        const bool a_turned = one_in(4);
        const bool b_turned = one_in(4);
        const std::string element = element_.name();
        if (one_in(4)) {
            const std::string a_step = a_turned ? "m" : "1";
            add_line(fill("global const $ *p = a + plane * m * k + $, *q = b + $;",
                          {element, a_turned ? "r" : "r * k", b_turned ? "c * k" : "c"}));
            add_line(
                a_turned || one_in(2)
                    ? one_of({"int left = k; while (left--) {", "for (int left = k; left > 0; --left) {"})
                    : fill("global const $* end = p + k; while (p $ end) {", {element, one_of({"<", "!="})}));
            add_line(fill("$ x = *p, y = *q; p += $; q += $;", {element, a_step, b_turned ? "1" : "n"}));
            after_loop_ = one_in(3) ? "s += p - a;" : "";
            return;
        }
        add_line(fill("$ j;", {index_type()}));
        add_line(
            one_of({"for (j = 0; j < k; j++) {", "for (j = 0; j < k; j++) {", "for (j = 0; j != k; ++j) {",
                    "for (j = 1; j + 1 <= k; j += 2) {", "for (j = k - 1; (int)j >= 0; j--) {",
                    "for (j = 0; k > j; j += 3) {", "for (j = 0; j < min(k, (int)r + 1); j++) {"}));
        const std::string r = one_in(10) ? "((uint)b[r % n] * 0 + (r * 7 + 1) % m)" : "r";
        const std::string x =
            fill(a_turned ? "a[(plane * k + j) * m + $]" : "a[plane * m * k + $ * k + j]", {r});
        const std::string y = one_in(10) ? "b[(j * n + c + r) % (k * n)]"
                              : b_turned ? "b[c * k + j]"
                                         : "b[j * n + c]";
        add_line(fill("$ x = $, y = $;", {element, one_in(8) ? fill("j + 1 < k ? $ : b[j]", {x}) : x, y}));
        after_loop_ = one_in(4) ? "s += (int)j;" : "";
    }

    std::string step(const std::string& sum) {
        if (one_in(8))
            return fill(
                one_of({"if (x < y) continue; $ += x;", "$ += x; if (s == y) break;", "$ -= y; out[at] = x;",
                        "for (int u = 0; u < 2; u++) $ += x * u - y;", "$ += b[(uint)t % n];"}),
                {sum});
        if (element_.is_float() && one_in(3))
            return fill(one_of({"$ = fma(x, y, $);", "$ = fmin($, x + y);", "$ = $ + fabs(x - y);"}),
                        {sum, sum});
        return fill(
            one_of({"$ += x * y;", "$ += x * y;", "$ += (x - y) * (x - y);", "$ += x * y; t += x * x;",
                    "if (x + y < $) { s = x + y; t = y; }", "$ += x;", "t = t * 3 + y; $ += x * t;"}),
            {sum});
    }

    void write_loop() {
        const std::string sum = one_in(4) ? "out[at]" : "s";
        add_line(one_in(5)
                     ? fill("if ($) {", {one_of({"(r + c) % 3", "c <= r", "b[c] > 0", "s == 0", "k > 3"})})
                     : "{");
        if (one_in(5)) add_line(one_of({"s = b[c];", "s = 100;", "t = r - c;", "out[at] *= 2;"}));
        open_loop();
        add_line(step(sum));
        add_line(fill("} $ }", {after_loop_}));
    }

    void write_kernel() {
        const unsigned real = one_in(4) ? f64 : f32;
        element_ = {abilities.floats && !one_in(3) ? real : below(f32)};
        const Shape sum{element_.is_float() || element_.scalar >= i32 ? element_.scalar : i32};
        m_ = any_size();
        n_ = any_size();
        planes_ = one_in(5) ? 2 + below(2) : 1;
        const std::size_t k =
            1 + below(std::min<std::size_t>(one_in(4) ? 600 : 50, 60'000 / (m_ * n_ * planes_) + 1));
        const auto a = make_input(planes_ * m_ * k);
        const auto b = make_input(k * n_);
        Program::Call call{fmt::format("nest{}", program_.kernels)};
        call.arguments = {{Kind::output, planes_ * m_ * n_ * sum.bytes()},
                          a,
                          b,
                          {Kind::number, m_},
                          {Kind::number, n_},
                          {Kind::number, k},
                          {Kind::number, planes_}};
        add_line(fill("kernel void $(global $* out, global const $* a, global const $* b, int m, int n, int "
                      "k, int planes) {",
                      {call.kernel, sum.name(), element_.name(), element_.name()}));
        // A call whose overrun is certain would be refused before it runs.
        if (program_.overruns != Program::Planted::none) add_line("if (a[0] == 77 && planes > 9) return;");
        write_ids(call);
        add_line(fill("$ s = 0, t = 1; $ at = (plane * m + r) * n + c;", {sum.name(), index_type()}));
        add_line(!is_guarded_ ? "{" : fill(one_in(2) ? "if ($) {" : "if (!($)) return; {", {guard_}));
        if (one_in(3)) add_line("out[at] = b[c];");
        for (unsigned loops = one_in(5) ? 2 + below(2) : 1; loops > 0; --loops) write_loop();
        add_line(one_of({"out[at] += s + t;", "out[at] += s + t;",
                         "out[at] -= s > t ? s : t + get_global_size(0);",
                         "if (c % 5 != 2) out[at] += s - t * get_work_dim() + get_global_size(1);"}));
        add_line("} }");
        add_call(std::move(call));
    }

    Program program_;
    /// Of the calls so far.
    std::size_t arguments_ = 0;
    Shape element_;
    std::size_t m_ = 0, n_ = 0, planes_ = 0;
    bool is_guarded_ = false;
    std::string guard_, after_loop_;
};

} // namespace

Program generate_loop_nests(std::uint64_t seed, unsigned kernels, const Abilities& abilities, bool overruns) {
    return NestWriter(seed, abilities, overruns).write(kernels);
}

} // namespace random_kernels
