// Source that is far from what drivers are given: deep, tangled, large, or full of pointers.
#include "support.hpp"

#include <fmt/core.h>

#include <random>

namespace {

using namespace compiler_test;

/// The code has a kernel of an output of 64 ints, and is run by 16 work-items in groups of 8.
void check_code(const std::string& code) {
    check_as_it_is([&](const Runtime& lz) {
        return std::vector{lz.call("opencl1.2:" + code, {.global = 16, .local = 8}, {out(64)})};
    });
}

/// A function whose gotos go anywhere: backward, and into and out of branches, loops and switches.
class Tangle {
public:
    explicit Tangle(std::uint64_t seed) : random_(seed) {}

    std::string function(const std::string& name, int depth, int spine) {
        labels_ = 0;
        std::string body = block(depth, spine, false);
        while (labels_ < most_labels) body += fmt::format("l{}: h += 3;", labels_++);
        return fmt::format("uint {}(uint h) {{ int fuel = 40; {} return h; }}\n", name, body);
    }

private:
    static constexpr unsigned most_labels = 6;

    std::string test() { return fmt::format("(fuel-- > 0 && (h >> {} & 3) != 0)", random_() % 24); }

    /// One statement of the block goes `spine` levels further down.
    std::string block(int depth, int spine, bool in_loop) {
        std::string text = fmt::format("{{ uint own; own += {}; ", random_() % 9);
        for (int i = 0; i < 3; ++i) {
            text += statement(depth, i == 1 ? spine : 0, in_loop);
            text += fmt::format("h = h * 2654435761u + ++own + {}; ", random_() % 99);
        }
        return text + "}\n";
    }

    std::string statement(int depth, int spine, bool in_loop) {
        const auto inner = [&](bool loops, int rest) { return block(depth - 1, rest, in_loop || loops); };
        const std::uint64_t kind = spine > 0 ? 3 + random_() % 4 : random_() % (depth > 0 ? 7 : 3);
        const std::string condition = test();
        switch (kind) {
        case 0: return fmt::format("if {} goto l{}; ", condition, random_() % most_labels);
        case 1: return labels_ < most_labels && random_() % 3 == 0 ? fmt::format("l{}: ", labels_++) : "";
        case 2:
            return in_loop ? fmt::format("if (h % 5 == 0) {}; ", random_() % 2 == 0 ? "break" : "continue")
                           : "";
        case 3: return "while " + condition + inner(true, spine - 1);
        case 4: return "do " + inner(true, spine - 1) + "while " + condition + ";";
        default: break;
        }
        const std::string first = inner(false, spine - 1);
        if (kind == 5) return "if (h % 16 != 0) " + first + "else " + inner(false, 0);
        return "switch (h % 5) { case 1: h ^= 5; default: if (h & 64) { case 2: h++; } " + first +
               "break; case 3: " + inner(false, 0) + "}";
    }

    std::mt19937_64 random_;
    unsigned labels_ = 0;
};

} // namespace

// For a long run: compiler_test -t jumps_go_anywhere -- PROGRAMS
BOOST_AUTO_TEST_CASE(jumps_go_anywhere) {
    const auto& suite = boost::unit_test::framework::master_test_suite();
    for (std::uint64_t seed = 1; seed <= (suite.argc > 1 ? std::stoull(suite.argv[1]) : 1); ++seed) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        Tangle tangle(seed);
        std::string code = tangle.function("f0", 0, suite.argc > 1 ? 34 : 0);
        for (const char* name : {"f1", "f2", "f3"}) code += tangle.function(name, 2, 0);
        check_code(code + R"(kernel void k(global uint* out) {
            uint id = get_global_id(0);
            vstore4((uint4)(f0(id), f1(id), f2(id), f3(id)), id, out);
        })");
    }
}

BOOST_AUTO_TEST_CASE(a_switch_has_many_cases) {
    std::string code = "(global int* out) { for (int i = 0; i < 4; ++i) { int at = 4 * get_global_id(0) + i, "
                       "n = 1; switch (at - 9L) {";
    for (int place = 0; place < 60; ++place) {
        code += fmt::format("case {}: n = n * 3 + {};", place < 20 ? place - 7 : 14 + place * 7 % 43, place);
        code += place == 30 ? "default: --n;" : place % 7 == 3 ? "continue;" : place % 3 == 0 ? "break;" : "";
    }
    check_code(code + "} out[at] = n; } }");
}

BOOST_AUTO_TEST_CASE(nesting_is_deeper_than_drivers_take) {
    std::string code = "(global int* out) { int id = get_global_id(0), n = 0; local int seen;";
    for (int level = 0; level < 300; ++level)
        code += level % 30 == 7 ? "for (int i = 0; i < 1 + (n == 6); ++i) { ++n;"
                                : fmt::format("if (n != {}) {{ n++;", -level - 1);
    code += "atomic_add(&seen, id); barrier(CLK_LOCAL_MEM_FENCE); n += seen; barrier(CLK_LOCAL_MEM_FENCE);";
    code.append(300, '}');
    for (int arm = 0; arm < 300; ++arm) code += fmt::format("if (id * 19 == {0}) n ^= {0}; else ", arm);
    check_code(code + "n = 0; out[id] = n; }");
}

// Inlined, it would have 256 copies of the first function.
BOOST_AUTO_TEST_CASE(large_functions_stay_functions) {
    std::string code = R"(
        typedef struct { int a; float2 b; } pair;
        constant int table[4] = {3, 1, 4, 1};
        pair f0(global int* far, local int* near, int* own, pair p) {
            *far += own[p.a & 3]++ + table[p.a & 3] + get_group_id(0);
            p.a += atomic_inc(near + get_local_id(0));
            p.b += 0.5f;
            return p;
        })";
    for (int level = 1; level <= 7; ++level)
        code += fmt::format(R"(pair f{0}(global int* far, local int* near, int* own, pair p) {{
            if (own[0] + {0} & 8) return f{1}(far, near, own, p);
            p.a += {0};
            return f{1}(far + (*far & 1 && {0} == 7), near, own, p);
        }})",
                            level, level - 1);
    check_code(code + R"(kernel void k(global int* out) {
        local int counts[8];
        int id = get_global_id(0), own[4] = {id}, other[4] = {2 * id};
        pair p = f7(out + 4 * id, counts, own, (pair){id});
        barrier(CLK_LOCAL_MEM_FENCE);
        p = f7(out + 4 * id, counts, id & 1 ? own : other, p);
        out[4 * id + 2] = p.a + own[0] + other[1];
        out[4 * id + 3] = as_int(p.b.y);
    })");
}

BOOST_AUTO_TEST_CASE(pointers_are_followed_through_memory) {
    check_code(R"(
        typedef struct link { struct link* next; local int* cell; } link;
        typedef struct __attribute__((packed)) { char c; long l; float f[2]; } odd;
        typedef struct { int many[200]; } large;
        kernel void k(global int* out) {
            local int ping[8], pong[8];
            int id = get_global_id(0), me = get_local_id(0);
            link links[3] = {{links + 2, ping}, {0, pong}, {links + 1, id & 1 ? ping : pong}};
            local int *from = ping, *to = pong;
            for (int round = 0; round < 3; ++round) {
                to[me] = from[(me + 1) % 8] + me * round + 1;
                barrier(CLK_LOCAL_MEM_FENCE);
                local int* swapped = from;
                from = to, to = swapped;
            }
            for (link* at = links; at; at = at->next) out[4 * id] += at->cell[me] * (at - links + 1);
            odd o[2] = {{1, -id, {id, 2}}};
            o[1] = o[0];
            o[id & 1].f[me & 1] += 0.25f;
            out[4 * id + 1] = o[1].l + as_int(o[1].f[0]);
            union { large whole; struct { int skipped; large shifted; } later; } u;
            for (int i = 0; i < 200; ++i) u.whole.many[i] = i * id;
            if (id & 1) u.later.shifted = u.whole; else u.whole = u.later.shifted;
            out[4 * id + 2] = u.whole.many[id + 100];
            *(global int*)((ulong)(out + 4 * id) + 12) = 7;
        })");
}

BOOST_AUTO_TEST_CASE(awkward_source_survives_the_drivers_compiler) {
    std::string chain = "i";
    for (int level = 0; level < 300; ++level) chain.insert(0, level % 2 == 0 ? "(3 - " : "(i * ").append(")");
    const std::string code = R"(opencl1.2:
        typedef struct node { constant struct node* next; float weight; } node;
        constant node tails[2] = {{0, NAN}, {0, -0.0f}};
        constant node heads[2] = {{&tails[1], 1}, {&tails[0], 2}};
        constant char* constant word = "a\"b";
        int (*row_of(int (*rows)[2], int i))[2] { return rows + i % 2; }
        int lz_item(int __x, int x_, int x) { return __x - x_ * x; }
        kernel void item(global int* buffer0, uint3 range0) {
            int i = get_global_id(0), t1 = i, rows[2][2] = {{1, 2}, {3}}, _Alignas_ = 0;
            global int* out = buffer0 + 6 * i;
            *out++ = as_int(heads[i & 1].next->weight);
            *out++ = word[i & 3] + (*row_of(rows, i))[1];
            *out++ = lz_item(t1++, t1, range0.z) + _Alignas_;
            *out++ = (range0 + 1)[i] + (struct { char c; long l; }){.l = i}.l;
            *out++ = printf("", t1++) + t1;
            *out = )" + chain +
                             ";}";
    check_forest([&](const Runtime& lz) {
        return std::vector{lz.call(code, {.global = 4}, {out(24), vec(1, 2, 3)})};
    });
}
