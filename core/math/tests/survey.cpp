// The checks and timings that take too long for the tests. docs/math.md describes them.
#include "math/bits.hpp"
#include "math/tests/guess_survey.hpp"
#include "math/tests/on_backend.hpp"
#include "math/tests/oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <future>
#include <map>
#include <mutex>

namespace lazycl::math::test {
namespace {

using Backends = std::vector<Runtime>;

double seconds_for(auto work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void on_all_cores(std::size_t count, auto work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(std::max(1U, std::thread::hardware_concurrency()));
    for (auto& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (std::size_t i = next++; i < count; i = next++) work(i);
        });
    }
    for (auto& worker : workers) worker.get();
}

class Tally {
public:
    explicit Tally(const Function& f) : function_(f) {}

    void fail(const Operands& arguments, std::string_view culprit) {
        if (++wrong_ <= 5) fmt::print("{} is wrong on {}\n", function_.describe(arguments), culprit);
    }
    void add(std::size_t inputs, std::size_t by_mpfr, double worst = 0) {
        const std::lock_guard lock(mutex_);
        inputs_ += inputs;
        by_mpfr_ += by_mpfr;
        worst_ = std::max(worst_, worst);
    }
    /// Returns whether all was right.
    [[nodiscard]] bool report(double seconds) const {
        fmt::print("{:28} {:10} inputs {:9} by MPFR {} wrong {:5.1f} s{}\n", function_.symbol(), inputs_,
                   by_mpfr_, wrong_.load(), seconds,
                   function_.ulps > 0 ? fmt::format(", worst {:.3f} ulp", std::max(worst_, 0.5)) : "");
        std::fflush(stdout);
        return wrong_ == 0;
    }

private:
    const Function& function_;
    std::mutex mutex_;
    std::atomic<std::size_t> wrong_ = 0;
    std::size_t inputs_ = 0;
    std::size_t by_mpfr_ = 0;
    double worst_ = 0;
};

double bell_by_libm(double x) {
    const double e = std::exp(-std::abs(x));
    return e / ((1 + e) * (1 + e));
}

/// Each is good to a few ulps of a double, and is trusted to 256.
const std::map<std::string, double (*)(double)> libm_estimates = {
    {"exp", std::exp},
    {"exp2", std::exp2},
    {"expm1", std::expm1},
    {"log", std::log},
    {"log2", std::log2},
    {"log1p", std::log1p},
    {"sin", std::sin},
    {"cos", std::cos},
    {"tanh", std::tanh},
    {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
    {"sigmoid_derivative", bell_by_libm},
    {"tanh_derivative", [](double x) { return 4 * bell_by_libm(2 * x); }},
};

/// Checks the bit patterns first, first + stride, and so on.
void check_float_run(const Function& f, const Backends& backends, std::uint32_t first, std::uint32_t stride,
                     std::size_t count, Tally& tally) {
    thread_local std::vector<std::uint32_t> expected, results;
    expected.resize(count);
    results.resize(count);
    const auto estimate = libm_estimates.at(f.name);
    const HostFunction host = host_function(f.symbol());
    std::size_t doubtful = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        const Operands x{first + i * stride};
        const double value = estimate(from_bits<float>(x[0]));
        expected[i] = canonical_bits(static_cast<float>(value * (1 - 0x1p-44)));
        if (expected[i] != canonical_bits(static_cast<float>(value * (1 + 0x1p-44)))) {
            expected[i] = oracle::evaluate(f.symbol(), x.data());
            ++doubtful;
        }
        if (host(x.data(), nullptr) != expected[i]) tally.fail(x, "the host");
    }
    const std::string code = fmt::format(R"(opencl1.2:(global float* y, uint first, uint stride) {{
        y[get_global_id(0)] = {}(as_float(first + (uint)get_global_id(0) * stride));
    }})",
                                         f.name);
    for (const Runtime& backend : backends) {
        backend.call(code, {.global = count}, {out(count), first, stride})
            .as<std::uint32_t>()
            .read_into(std::span{results});
        for (std::uint32_t i = 0; i < count; ++i)
            if (results[i] != expected[i]) tally.fail({first + i * stride}, backend.device().name);
    }
    tally.add(count, doubtful);
}

/// Checks one function, or with no name all of them.
bool check_floats(std::string_view name, std::uint64_t stride, const Backends& backends) {
    constexpr std::uint64_t run = 1 << 21;
    const std::uint64_t total = 0xffffffff / stride + 1;
    bool right = true;
    for (const auto& entry : libm_estimates) {
        if (!name.empty() && entry.first != name) continue;
        const Function& f = function(entry.first, 32);
        Tally tally(f);
        right &= tally.report(seconds_for([&] {
            on_all_cores((total + run - 1) / run, [&](std::size_t i) {
                check_float_run(f, backends, i * run * stride, stride, std::min(run, total - i * run), tally);
            });
        }));
    }
    return right;
}

void check_list(const CaseList& list, const Backends& backends, Tally& tally) {
    const Function& f = *list.function;
    const HostFunction host = host_function(f.symbol());
    std::vector<Result> results;
    double worst = 0;
    for (const Operands& arguments : list.cases) {
        const Result& result = results.emplace_back(run_on_host(host, arguments));
        if (!keeps_promise(f, arguments, result.returned, result.stored, &worst))
            tally.fail(arguments, "the host");
    }
    for (const Runtime& backend : backends) {
        const std::vector<Result> theirs = run_on(backend, {list});
        for (std::size_t i = 0; i < results.size(); ++i)
            if (theirs[i] != results[i]) tally.fail(list.cases[i], backend.device().name);
    }
    tally.add(results.size(), results.size(), worst);
}

/// Random inputs and all the hard ones, for the core functions that check_floats leaves or for the others.
bool check_samples(bool core, std::size_t count, const Backends& backends) {
    const std::size_t run = std::min<std::size_t>(count, 50'000);
    bool right = true;
    for (const Function& f : functions()) {
        if (f.core != core || (f.bits == 32 && libm_estimates.contains(f.name))) continue;
        Tally tally(f);
        right &= tally.report(seconds_for([&] {
            on_all_cores((count + run - 1) / run, [&](std::size_t i) {
                CaseList list{&f, random_cases(f, run, 100 + i)};
                if (i == 0) {
                    for (const auto& more : {edge_cases(f), constructed_cases(f), hard_cases(f)})
                        list.cases.insert(list.cases.end(), more.begin(), more.end());
                }
                check_list(list, backends, tally);
            });
        }));
    }
    return right;
}

/// 64 calls in a loop, so that arithmetic sets the time and memory doesn't.
std::string timing_kernel(const Function& f, Math math) {
    const std::map<std::string, std::string> by_the_vendor = {
        {"sigmoid", "1 / (1 + exp(-x))"},
        {"sigmoid_derivative", "(real = 1 / (1 + exp(-x)), real * (1 - real))"},
        {"tanh_derivative", "(real = tanh(x), 1 - real * real)"},
        {"exp_fdlibm", "exp(x)"},
    };
    const std::map<char, std::string> operands = {
        {'r', ", 0.3f * x + 0.1f"}, {'i', ", 3 + (i & 3)"}, {'R', ", &real"}, {'I', ", &integer"}};
    std::string call = f.name + (f.name == "acosh" ? "(1 + x" : "(x");
    for (char kind : f.parameters.substr(1)) call += operands.at(kind);
    call = math == Math::native && by_the_vendor.contains(f.name) ? by_the_vendor.at(f.name) : call + ")";
    return fmt::format(R"(opencl1.2:(global {0}* y) {{
        {0} x = ((uint)get_global_id(0) * 2654435761u >> 8) * 0x1.cp-25f + 0.02f, sum = 0, real = 0;
        int integer = 0;
        for (int i = 0; i < 64; ++i, x += 0x1p-10f) sum += {1}{2};
        y[get_global_id(0)] = sum;
    }})",
                       f.type(), call,
                       f.parameters.back() == 'R'   ? " + real"
                       : f.parameters.back() == 'I' ? " + integer"
                                                    : "");
}

void print_costs(std::size_t items, const Runtime& backend) {
    const auto evaluate = [&](const Function& f, Math math) {
        const Blob y = backend.call(timing_kernel(f, math), {.global = items, .math = math}, {out(items)});
        return seconds_for([&] { backend.eval({y}); });
    };
    std::vector<Function> timed = functions();
    std::erase_if(timed, [](const Function& f) { return f.name == "nan"; });
    on_all_cores(2 * timed.size(),
                 [&](std::size_t i) { evaluate(timed[i / 2], i % 2 ? Math::native : Math::strict); });
    for (const Function& f : timed) {
        const auto median = [&](Math math) {
            std::array<double, 5> times{};
            for (double& time : times) time = evaluate(f, math);
            std::sort(times.begin(), times.end());
            return times[2];
        };
        const double ours = median(Math::strict), vendors = median(Math::native);
        fmt::print("{:28} {:8.3f} ms, the vendor's {:8.3f}: {:.2f}\n", f.symbol(), ours * 1e3, vendors * 1e3,
                   ours / vendors);
    }
}

int survey(const std::vector<std::string>& words) {
    const std::size_t number = words.size() < 2 ? 0 : std::strtoull(words[1].c_str(), nullptr, 10);
    const std::string mode = number > 0 ? words[0] : "";
    Backends backends;
    for (std::size_t i = 2; i < words.size(); ++i)
        fmt::print("{}: {}\n", words[i], backends.emplace_back(Options{.backend = words[i]}).device().name);
    const auto is_named = [&](const auto& entry) { return entry.first == mode; };
    if (mode == "floats" || std::any_of(libm_estimates.begin(), libm_estimates.end(), is_named))
        return check_floats(mode == "floats" ? "" : mode, number, backends) ? 0 : 1;
    if (mode == "core" || mode == "others") return check_samples(mode == "core", number, backends) ? 0 : 1;
    if (mode == "guesses" && backends.size() == 1) return check_guesses(number, words[2]) ? 0 : 1;
    if (mode == "cost" && backends.size() == 1) {
        print_costs(number, backends[0]);
        return 0;
    }
    fmt::print(stderr, "usage: math_survey floats|FUNCTION STRIDE [BACKEND]...\n"
                       "       math_survey core|others COUNT [BACKEND]...\n"
                       "       math_survey guesses STRIDE BACKEND\n"
                       "       math_survey cost WORK_ITEMS BACKEND\n");
    return 2;
}

} // namespace
} // namespace lazycl::math::test

int main(int argc, char** argv) {
    try {
        return lazycl::math::test::survey({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
