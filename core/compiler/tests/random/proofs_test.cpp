// A proof that an access is in bounds must be right. Random index arithmetic is compiled for a buffer that
// is just too small, and `reference` runs the compiled code, so that it sees any check that was left out.
// For a long run: random_tools_test -t proofs_hold -- PROGRAMS [FIRST_SEED]
#include "expressions.hpp"
#include "tests/relay.hpp"

#include <lazycl/error.hpp>
#include <lazycl/runtime.hpp>

#include <boost/test/unit_test.hpp>

namespace random_kernels {
namespace {

class IndexWriter : Expressions {
public:
    explicit IndexWriter(std::uint64_t seed) : Expressions(seed, {}) {}

    std::string kernel() {
        if (one_in(3)) names_.insert(names_.end(), {"(int)get_local_id(0)", "(int)get_group_id(0)"});
        std::string body;
        for (unsigned i = below(3); i > 0; --i) body += statement(2);
        body += block(2);
        // An endless loop, or one that wraps around, ends through `fuel`, which no proof can follow.
        return "opencl1.2:#define AT(i) { long at = (i); sum += x[at]; top = max(top, (float)at); }\n"
               "#define ROUND if (++fuel > 3000) break;\n"
               "constant char table[4] = {3, -1, 9, 2};\n"
               "kernel void k(global float* out, global const int* x, global const int* data, int a, uint b) "
               "{\n"
               "int i = get_global_id(0), j = get_global_id(1), sum = 0; float top = 0, fuel = 0;\n"
               "int own[4] = {1, 7, 4};\n"
               "#define END { out[2 * (j * get_global_size(0) + i)] = top; "
               "out[2 * (j * get_global_size(0) + i) + 1] = sum; return; }\n" +
               body + "END }";
    }

private:
    std::string number() { return std::to_string(one_in(3) ? 1U << below(5) : below(12)); }

    std::string term(int depth) {
        if (depth <= 0)
            return one_in(4) ? number() : names_[names_.size() - 1 - below(1 + below(names_.size()))];
        std::string x = term(depth - 1);
        switch (below(24)) {
        case 0: return fill("($ $ $)", {x, one_of({"/", "%"}), one_in(2) ? number() : term(0)});
        case 1:
            return fill("($ $ $)", {x, one_of({">>", "<<"}),
                                    one_in(4) ? fill("($ & 3)", {term(0)}) : std::to_string(below(4))});
        case 2: return fill("($ $ $)", {x, one_of({"&", "|", "^"}), one_of({"1", "3", "7", "~3", "5", "i"})});
        case 3: return fill("$((int)$, (int)$)", {one_of({"min", "max"}), x, term(depth - 1)});
        case 4: return fill("min((uint)$, (uint)$)", {x, term(0)});
        case 5: return fill("($ ? $ : $)", {test(0), x, term(depth - 1)});
        case 6: return fill("(($)$)", {one_of({"uint", "long", "ulong", "char", "uchar", "int"}), x});
        case 7: return fill("($ * $)", {x, term(0)});
        case 8: return fill("($ - $)", {x, term(0)});
        case 9: return fill("(data[i] $)", {one_of({"& 7", "% 5", "", "* 0x10001u >> 29"})});
        case 10: return fill("($ + 0x7ffffff8 $ 0x7ffffff8)", {x, one_of({"-", "-", "+ 16u +"})});
        case 11: return fill("clamp((int)$, 0, a)", {x});
        case 18: return fill("$[$ & 3]", {one_of({"table", "own"}), x});
        case 19: return one_of({"(int)ceil(a * 0.7f)", "(uint)(b / 3.0f)"});
        case 12:
        case 13:
        case 14: return fill("($ * $ + $)", {x, one_in(2) ? number() : "a", term(0)});
        case 15:
        case 16:
        case 17: return fill("($ + $)", {x, term(depth - 1)});
        default: return x;
        }
    }

    std::string test(int depth) {
        if (depth > 0 && one_in(2))
            return fill("($ $ $)", {test(depth - 1), one_of({"&&", "&&", "||"}), test(depth - 1)});
        return fill("($ $ $)",
                    {term(below(2)), one_of({"<", "<", "<=", ">", ">=", "==", "!="}), term(below(2))});
    }

    std::string declared(const std::string& value) {
        names_.push_back("v" + std::to_string(++made_));
        return fill("$ $ = $", {one_of({"int", "int", "uint", "long", "short"}), names_.back(), value});
    }

    std::string block(int depth) {
        const std::size_t scope = names_.size();
        std::string text = "{\n";
        for (unsigned i = below(3); i > 0; --i) text += statement(depth);
        if (depth == 0 || !one_in(3)) text += fill("AT($)\n", {term(below(3))});
        names_.resize(scope);
        return text + "}\n";
    }

    std::string loop(int depth) {
        const std::size_t scope = names_.size();
        const std::string bound = term(below(2));
        const unsigned form = below(8);
        const std::string start = declared(form == 1 || form == 2 ? bound
                                           : form == 3            ? "1"
                                           : one_in(2)            ? "0"
                                                                  : term(1));
        const std::string v = names_.back();
        const bool was_in_loop = std::exchange(in_loop_, true);
        const std::string body = fill("{ ROUND $ }", {block(depth)});
        in_loop_ = was_in_loop;
        if (one_in(2)) names_.resize(scope);
        switch (form) {
        case 1:
            return fill("$; for (; $ $ 0; $ -= $) $\n",
                        {start, v, one_of({">", ">="}), v, one_of({"1", "1", "3"}), body});
        case 2: return fill("$; for (; $ > 0; $ $) $\n", {start, v, v, one_of({">>= 1", "/= 2"}), body});
        case 3:
            return fill("$; for (; $ < $; $ $) $\n", {start, v, bound, v, one_of({"<<= 1", "*= 3"}), body});
        case 4: return fill("$; do $ while (++$ < $);\n", {start, body, v, bound});
        default:
            return fill("$; for (; $ $ $; $ += $) $\n", {start, v, one_of({"<", "<", "<=", "!="}), bound, v,
                                                         one_of({"1", "1", "2", "a", "j + 1"}), body});
        }
    }

    std::string statement(int depth) {
        switch (below(depth-- > 0 ? 10 : 5)) {
        case 0:
            return fill("if ($) $\n", {test(1), in_loop_ ? one_of({"break;", "continue;", "END"}) : "END"});
        case 1:
        case 2:
            if (const std::string& last = names_[names_.size() - 1 - below(2)]; last[0] == 'v')
                return fill("$$ $ $;\n", {one_in(3) ? fill("if ($) ", {test(0)}) : "", last,
                                          one_of({"+=", "+=", "-=", "="}), one_in(2) ? number() : term(1)});
            [[fallthrough]];
        case 3:
        case 4: return declared(term(1 + below(2))) + ";\n";
        case 5: return fill("if ($) $", {test(1), block(depth)});
        case 6: return fill("if ($) $ else $", {test(1), block(depth), block(depth)});
        default: return loop(depth);
        }
    }

    std::vector<std::string> names_{"b", "a", "j", "i"};
    unsigned made_ = 0;
    bool in_loop_ = false;
};

/// `reference`, as a device that needs its kernels compiled.
struct Interpreting : lazycl::test::Relay {
    Interpreting() : Relay(lazycl::open_backend("reference")) {
        claimed.strict = false;
        before_prepare = [this](const lazycl::KernelCode&) { ++compiles; };
    }
    unsigned compiles = 0;
};

} // namespace

BOOST_AUTO_TEST_CASE(proofs_hold) {
    const auto& suite = boost::unit_test::framework::master_test_suite();
    const std::uint64_t programs = suite.argc > 1 ? std::stoull(suite.argv[1]) : 40;
    const std::uint64_t first = suite.argc > 2 ? std::stoull(suite.argv[2]) : 0;
    const auto port = std::make_shared<Interpreting>();
    const lazycl::Runtime oracle{{.backend = "reference"}}, compiled{port};
    std::uint64_t proven = 0;
    for (std::uint64_t seed = first; seed < first + programs; ++seed) {
        const std::string code = IndexWriter(seed).kernel();
        std::mt19937 random(seed);
        const std::size_t width = 4 * (1 + random() % 3), height = 1 + random() % 3;
        const auto a = static_cast<int>(random() % 14) - 1;
        const unsigned b = random() % 20;
        std::vector<int> data(width);
        for (int& value : data) value = static_cast<int>(random() % 24) - 4;
        const auto run = [&](const lazycl::Runtime& lz, std::size_t size) {
            return lz
                .call(code, {.global = {width, height}, .local = {4, 1}, .bounds = lazycl::Bounds::zero},
                      {lazycl::out(2 * width * height), lz.wrap(std::vector<int>(size, 1)), lz.wrap(data), a,
                       b})
                .to_vector<float>();
        };
        BOOST_TEST_CONTEXT("seed " << seed << ", a = " << a << ", b = " << b << "\n" << code) {
            const auto tops = run(oracle, 1);
            float top = 0;
            for (std::size_t i = 0; i < tops.size(); i += 2) top = std::max(top, tops[i]);
            const auto size = static_cast<std::size_t>(std::min(top, 1e5F));
            BOOST_TEST(run(compiled, size) == run(oracle, size));
            // With one more element, other code is compiled if that is proven to be enough.
            const unsigned before = port->compiles;
            BOOST_TEST(run(compiled, size + 1) == run(oracle, size + 1));
            proven += size != 0 && port->compiles != before ? 1 : 0;
        }
    }
    BOOST_TEST_MESSAGE(proven << " programs had a proof with nothing to spare");
    BOOST_TEST(proven >= programs / 8);
}

} // namespace random_kernels
