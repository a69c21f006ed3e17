// Runs the benchmarks that suit one device, and prints each figure beside its peer's and its target.
#include "peers.hpp"
#include "published.hpp"

#include "base/files.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdlib>
#include <thread>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

std::string shown(double cost, const Scale& scale) {
    constexpr std::array<std::string_view, 8> prefixes{"n", "µ", "m", "", "k", "M", "G", "T"};
    const double value = scale.work > 0 ? scale.work / cost : cost;
    const double thousands =
        value > 0 ? std::clamp(std::floor(std::log10(value / 0.9995) / 3), -3.0, 4.0) : 0;
    return fmt::format("{:.3g} {}{}", value / std::pow(1000, thousands),
                       prefixes[static_cast<std::size_t>(thousands + 3)], scale.unit);
}

/// Prints the row as a line, and returns it as report.py reads it.
Json report(std::string_view benchmark, const Row& row) {
    const bool speed = row.target.kind == Target::Kind::speed;
    const auto& bound = row.target.bound;
    const double ratio = !row.peer ? 0 : speed ? *row.peer / row.ours : row.ours / *row.peer;
    const std::string_view verdict = !row.peer                                     ? "no peer"
                                     : !bound                                      ? ""
                                     : (speed ? ratio >= *bound : ratio <= *bound) ? "met"
                                                                                   : "missed";
    const std::string ours = shown(row.ours, row.scale), peer = row.peer ? shown(*row.peer, row.scale) : "-";
    const std::string ratio_text =
        row.peer ? fmt::format("{:.3g}x {}", ratio, speed ? "speed" : "cost") : "-";
    const std::string target = bound ? fmt::format("{} {}", speed ? "≥" : "≤", *bound) : "-";
    fmt::print("{:<36} {:>12} | {:<26} {:>12} | {:>13} {:<7} {}\n", row.work, ours, row.peer_name, peer,
               ratio_text, target, verdict);
    std::fflush(stdout);
    return {
        {"benchmark", benchmark},
        {"work", row.work},
        {"ours", {{"cost", row.ours}, {"text", ours}}},
        {"peer", {{"name", row.peer_name}, {"cost", row.peer ? Json(*row.peer) : Json()}, {"text", peer}}},
        {"ratio",
         {{"of", speed ? "speed" : "cost"},
          {"value", row.peer ? Json(ratio) : Json()},
          {"text", ratio_text}}},
        {"target", {{"bound", bound ? Json(*bound) : Json()}, {"text", target}}},
        {"verdict", verdict}};
}

struct Flags {
    std::string backend, json;
    std::vector<std::string> only, kernels;
    bool smoke = false;
};

int run(const Flags& flags, const std::vector<Benchmark>& benchmarks) {
    Context context{lazycl::Runtime{{.backend = flags.backend}}.device(), flags.smoke, flags.kernels};
    if (context.device.strict) throw lazycl::BackendUnavailable("the benchmarks need a GPU or PoCL");
    fmt::print("{}: {}, driver {}\n", context.device.backend, context.device.name, context.device.driver);
    const auto others = context.on_gpu() ? Benchmark::Devices::cpu : Benchmark::Devices::gpu;
    double load = 0;
    getloadavg(&load, 1);
    Json rows = Json::array(), failures = Json::array();
    for (const Benchmark& benchmark : benchmarks) {
        if (!flags.only.empty() && std::ranges::count(flags.only, benchmark.name) == 0) continue;
        if (benchmark.devices == others && !flags.smoke) continue;
        try {
            for (const Row& row : benchmark.run(context)) rows.push_back(report(benchmark.name, row));
        } catch (const std::exception& error) {
            fmt::print(stderr, "lazycl-bench: {} failed: {}\n", benchmark.name, error.what());
            failures.push_back(benchmark.name);
        }
    }
    const Json results{{"device", context.device.name},
                       {"driver", context.device.driver},
                       {"kind", context.on_gpu() ? "GPU" : "CPU"},
                       {"host_threads", std::thread::hardware_concurrency()},
                       {"load_average", load},
                       {"smoke", flags.smoke},
                       {"failures", failures},
                       {"rows", rows}};
    if (!flags.json.empty()) lazycl::base::write_file(flags.json, {results.dump(1), "\n"});
    return failures.empty() ? 0 : 1;
}

void print_plain_product(std::size_t side) {
    const lazycl::Runtime lz{{.backend = "reference"}};
    const auto factor = [&](std::uint64_t seed) {
        return random_floats(lz, seed, side * side).view<float>();
    };
    fmt::print("{}\n", plain_product_seconds("", {side, factor(1), factor(2)}));
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    using namespace bench;
    std::vector<Benchmark> benchmarks;
    std::vector<std::string> names;
    for (const auto& family :
         {kernel_benchmarks(), user_benchmarks(), op_benchmarks(), array_benchmarks(), sum_benchmarks(),
          emulation_benchmarks(), frame_benchmarks(), math_benchmarks(), host_benchmarks()})
        for (const Benchmark& benchmark : family) {
            benchmarks.push_back(benchmark);
            if (std::ranges::count(names, benchmark.name) == 0) names.emplace_back(benchmark.name);
        }

    std::vector<std::string> kernels;
    for (const PublishedKernel& kernel : published_kernels()) kernels.emplace_back(kernel.name);

    Flags flags;
    std::size_t plain_side = 0;
    CLI::App app{"Times LazyCL beside the peers that it finds, and checks LazyCL's bits."};
    app.add_option("benchmarks", flags.only, "Run only these")->check(CLI::IsMember(names));
    app.add_option("--kernel", flags.kernels, "Of the published kernels, run only these")
        ->allow_extra_args(false)
        ->delimiter(',')
        ->check(CLI::IsMember(kernels));
    app.add_option("--backend", flags.backend, "The default is a GPU, else pocl");
    app.add_option("--json", flags.json, "Also write the results here, for report.py");
    app.add_flag("--smoke", flags.smoke, "Run every benchmark at a tiny size, for its check of the bits");
    app.add_option("--plain-product", plain_side)->group(""); // how `oclgrind_seconds` runs this program
    try {
        app.parse(argc, argv);
        if (plain_side == 0) return run(flags, benchmarks);
        print_plain_product(plain_side);
        return 0;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const std::exception& error) {
        fmt::print(stderr, "lazycl-bench: {}\n", error.what());
        return 2;
    }
}
