#include "runtime/self_test.hpp"

#include "compiler/targets.hpp"
#include "runtime/verdicts.hpp"

#include <lazycl/error.hpp>
#include <lazycl/runtime.hpp>
#include <lazycl/version.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <sstream>

namespace lazycl::runtime {
namespace {

using device::ListedDevice;

constexpr std::string_view self_test_source =
#include "self_test.cl.inc"
    ;
constexpr std::size_t test_items = 256;

/// A verdict is this, or the abilities to hide, or a report that starts with `failed_self_test`.
constexpr std::string_view passed_self_test = "passed";
constexpr std::string_view failed_self_test = "its driver fails LazyCL's self-test";

std::vector<std::string> case_lines(const DeviceInfo& claimed) {
    std::vector<std::string> lines;
    std::istringstream text{std::string{self_test_source}};
    bool skipped = false;
    for (std::string line; std::getline(text >> std::ws, line);) {
        if (line.starts_with('#')) skipped = line == "#if DOUBLES" && !claimed.doubles;
        if (line.starts_with("RESULT") && !skipped) lines.push_back(line);
    }
    return lines;
}

/// Each case's results for every work-item, and then the two totals.
std::vector<std::uint64_t> results_on(const ListedDevice& listed, const DeviceInfo& claimed) {
    const Runtime lz{device::open_port(listed, {})};
    const std::size_t group =
        std::bit_floor(std::min({claimed.max_group_items, claimed.max_group_size[0], std::size_t{32}}));
    const Launch launch{.global = test_items,
                        .local = group,
                        .options = fmt::format("-DDOUBLES={:d} -DATOMICS64={:d} -DLONG_LOOP={}",
                                               claimed.doubles, claimed.atomics64,
                                               compiler::cuts_loops_short(claimed) ? 1000 : 100000)};
    const Outputs outputs = lz.call_all(fmt::format("opencl1.2:{}", self_test_source), launch,
                                        {out(test_items * case_lines(claimed).size()), out(2)});
    std::vector<std::uint64_t> results = outputs["out"].to_vector<std::uint64_t>();
    std::ranges::copy(outputs["total"].to_vector<std::uint64_t>(), std::back_inserter(results));
    return results;
}

/// A line for each case that the device gets wrong with those abilities hidden.
std::vector<std::string> mistakes(ListedDevice listed, std::string_view hidden,
                                  const std::vector<std::uint64_t>& expected) {
    const DeviceInfo claimed = listed.info;
    listed.info = without(claimed, hidden);
    std::vector<std::uint64_t> results;
    try {
        results = results_on(listed, claimed);
    } catch (const CompileError& error) {
        return {error.what()};
    }
    std::vector<std::string> cases = case_lines(claimed);
    cases.emplace_back("atomic sums");
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (results[i] == expected[i]) continue;
        lines.push_back(fmt::format("{} item {} gave {:#x}, not {:#x}", cases[i / test_items], i % test_items,
                                    results[i], expected[i]));
        i += test_items - 1 - i % test_items;
    }
    return lines;
}

std::string run_self_test(const ListedDevice& listed) {
    const auto expected = results_on(device::device_named("reference"), listed.info);
    const std::vector<std::string> first = mistakes(listed, "", expected);
    if (first.empty()) return std::string{passed_self_test};
    const auto is_of_fma = [](const std::string& line) { return line.starts_with("RESULT(as_uint(fma("); };
    if (std::ranges::all_of(first, is_of_fma) && mistakes(listed, "fma", expected).empty()) return "fma";
    std::string everything = "doubles,floats,atomics64";
    const std::vector<std::string> second = mistakes(listed, everything, expected);
    if (second.empty()) return everything;
    const DeviceInfo& info = listed.info;
    return fmt::format(
        "{}. Please send this report to LazyCL's maintainers:\n"
        "  LazyCL {}; {} ({}); driver {}; {}\n  As it is:\n    {}\n  With {} emulated:\n    {}",
        failed_self_test, version(), info.name, info.vendor, info.driver, listed.version,
        fmt::join(first, "\n    "), everything, fmt::join(second, "\n    "));
}

Verdicts self_test_verdicts(const ListedDevice& listed) {
    return {listed, self_test_source,
            fmt::format("{} without {}", version(), fmt::join(emulated(listed.info), ","))};
}

/// Others' plugins are for their authors to test, with `lazycl conform`.
bool needs_self_test(const ListedDevice& listed) {
    return (listed.plugin->name == "icd" || listed.plugin->name == "pocl") && listed.info.unfit.empty() &&
           !compiler::has_been_tried(listed.info);
}

DeviceInfo judged(DeviceInfo info, const std::string& verdict) {
    if (verdict == passed_self_test) return info;
    if (!verdict.starts_with(failed_self_test)) return without(info, verdict);
    info.unfit = verdict;
    return info;
}

} // namespace

DeviceInfo after_earlier_self_test(const ListedDevice& listed) {
    const auto verdict = needs_self_test(listed) ? self_test_verdicts(listed).find() : std::nullopt;
    return verdict ? judged(listed.info, *verdict) : listed.info;
}

DeviceInfo after_self_test(const ListedDevice& listed) {
    if (!needs_self_test(listed)) return listed.info;
    Verdicts verdicts = self_test_verdicts(listed);
    std::optional<std::string> verdict = verdicts.find();
    try {
        if (!verdict) verdicts.keep(verdict.emplace(run_self_test(listed)));
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        // A full or lost device may do better next time, so this is not kept.
        verdict = fmt::format("{}, which couldn't finish: {}", failed_self_test, error.what());
    }
    return judged(listed.info, *verdict);
}

} // namespace lazycl::runtime
