// The generator, the worker and the reducer themselves, on `reference` with mistakes planted in it.
#include "generator.hpp"
#include "reducer.hpp"
#include "tests/relay.hpp"

#include <lazycl/error.hpp>

#include <boost/algorithm/string/replace.hpp>
#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <set>

#include <unistd.h>

namespace random_kernels {
namespace {

/// Changes each source before `reference` sees it.
class Miscompiler : public lazycl::test::Relay {
public:
    using Mistake = std::function<void(std::string&)>;
    explicit Miscompiler(Mistake mistake)
        : Relay(lazycl::open_backend("reference")), mistake_(std::move(mistake)) {}

    lazycl::DependResult call_dependnet(std::span<const lazycl::DependIn> ins,
                                        std::span<const lazycl::DependOp> ops,
                                        std::span<const lazycl::DependParam> outs) override {
        std::vector<lazycl::DependOp> changed(ops.begin(), ops.end());
        for (lazycl::DependOp& op : changed) {
            if (!op.code) continue;
            lazycl::KernelCode code = *op.code;
            mistake_(code.source);
            op.code = std::make_shared<const lazycl::KernelCode>(std::move(code));
        }
        return Relay::call_dependnet(ins, changed, outs);
    }

private:
    Mistake mistake_;
};

Worker worker_with(const Miscompiler::Mistake& mistake, double seconds = 120) {
    return {[=] { return std::make_shared<Miscompiler>(mistake); }, Worker::Seconds{seconds}};
}

bool has(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

Program small_program(const std::string& statements) {
    using enum Program::Kind;
    return {.inputs = {{i32, 4}},
            .calls = {{.kernel = "k", .global = {4}, .arguments = {{output, 16}, {input, 0}}}},
            .source = "kernel void k(global int* out, global const int* in) {\nint id = get_global_id(0);\n" +
                      statements + "}\n"};
}

std::ptrdiff_t kernel_statements(const Program& program) {
    return std::ranges::count(program.source.substr(program.source.find("kernel void")), ';');
}

const auto ignore_progress = [](const Program&, const Verdict&) {};

} // namespace

BOOST_AUTO_TEST_CASE(programs_are_distinct_and_have_no_fault) {
    Worker worker = worker_with([](std::string&) {});
    std::set<std::string> sources;
    for (std::uint64_t seed = 100; seed < 130; ++seed) {
        const Program program = generate(seed, 4, {});
        const Verdict verdict = worker.judge(program);
        BOOST_TEST((verdict.outcome == Outcome::equal), "seed " << seed << ": " << verdict.detail);
        BOOST_TEST(sources.insert(program.source).second);
        BOOST_TEST(has(program.source, "barrier(") == (program.with_barriers > 0));
    }
}

BOOST_AUTO_TEST_CASE(floats_can_be_left_out) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const std::string integers = generate(seed, 4, {.floats = false}).source;
        for (const char* word : {"float", "double", "_half"})
            BOOST_TEST(!has(integers, word), seed << ": " << word);
    }
}

BOOST_AUTO_TEST_CASE(a_worker_outlives_its_device) {
    Worker worker = worker_with([](std::string& source) {
        if (has(source, "crash")) std::abort();
        if (has(source, "refuse")) throw lazycl::Unsupported{"not this one"};
        if (has(source, "fail")) throw lazycl::CompileError{"no"};
        boost::replace_all(source, "differ = 0", "differ = 1");
    });
    const std::pair<const char*, Outcome> cases[] = {
        {"int crash;", Outcome::crashed},     {"int refuse;", Outcome::refused},
        {"int fail;", Outcome::failed},       {"int differ = 0; out[id] = differ;", Outcome::differing},
        {"out[0] = id;", Outcome::invalid},   {"out[id] = atomic_inc(out + id);", Outcome::invalid},
        {"out[id] = in[id];", Outcome::equal}};
    for (const auto& each : cases)
        BOOST_TEST((worker.judge(small_program(each.first)).outcome == each.second), each.first);

    Worker stuck = worker_with([](std::string&) { pause(); }, 0.1);
    BOOST_TEST((stuck.judge(small_program("")).outcome == Outcome::hung));
    stuck.reference_limit = Worker::Seconds{0.1};
    BOOST_TEST((stuck.judge(small_program("while (in[0] == in[0]) out[id]++;")).outcome == Outcome::invalid));
}

BOOST_AUTO_TEST_CASE(a_planted_miscompilation_shrinks_to_its_statement) {
    Worker worker =
        worker_with([](std::string& source) { boost::replace_all(source, "sum * 31 +", "sum * 31 -"); });
    for (const std::uint64_t seed : {1, 4}) {
        const Program program = generate(seed, 2, {});
        const Program smallest = reduce(program, worker, ignore_progress);
        BOOST_TEST(kernel_statements(program) > 30);
        BOOST_TEST((worker.judge(from_text(to_text(smallest))).outcome == Outcome::differing));
        BOOST_TEST(kernel_statements(smallest) <= 4, smallest.source);
    }
}

BOOST_AUTO_TEST_CASE(a_crash_shrinks_to_its_sub_expression) {
    Worker worker = worker_with([](std::string& source) {
        if (has(source, "popcount(")) std::abort();
    });
    const Program program =
        small_program("int x = in[id], n = 0;\nwhile (n < 3) { ++n; if (x & 1) x /= 3; else { out[id] = "
                      "max(x * 5, (int)(n + popcount(x ^ in[1]))); } }\n");
    const std::string source = reduce(program, worker, ignore_progress).source;
    BOOST_TEST(has(source, "popcount("), source);
    for (const char* gone : {"while", "if", "max", "+", "^", "id"})
        BOOST_TEST(!has(source.substr(source.find('{')), gone), source);
    BOOST_CHECK_THROW(reduce(small_program(""), worker, ignore_progress), lazycl::ArgumentError);
}

} // namespace random_kernels
