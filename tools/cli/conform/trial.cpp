#include "trial.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::cli {

void Trial::expect(bool right, const std::function<std::string()>& describe) {
    ++cases;
    if (!right) wrong.push_back(describe());
}

void Trial::expect(bool right, const std::string& claim) {
    expect(right, [&] { return "not so: " + claim; });
}

void Trial::compare(const std::string& what, std::span<const std::byte> expected,
                    std::span<const std::byte> actual, std::size_t size) {
    expect(std::equal(expected.begin(), expected.end(), actual.begin(), actual.end()), [&] {
        if (expected.size() != actual.size())
            return fmt::format("{}: {} elements, expected {}", what, actual.size() / size,
                               expected.size() / size);
        const std::size_t index =
            (std::mismatch(expected.begin(), expected.end(), actual.begin()).first - expected.begin()) / size;
        const auto bits_in = [&](std::span<const std::byte> bytes) {
            std::uint64_t bits = 0;
            std::memcpy(&bits, &bytes[index * size], size);
            return bits;
        };
        return fmt::format("{}: element {} is {:#x}, expected {:#x}", what, index, bits_in(actual),
                           bits_in(expected));
    });
}

std::vector<Group> all_groups() {
    std::vector<Group> all;
    for (const auto& some : {port_groups(), rule_groups(), call_groups(), bounds_groups(), image_groups(),
                             driver_groups(), math_groups(), op_groups(), exact_groups()})
        all.insert(all.end(), some.begin(), some.end());
    return all;
}

Verdict judge(const Group& group, const std::shared_ptr<OpenCL>& port) {
    Trial trial(port);
    try {
        group.run(trial);
    } catch (const Unsupported& error) {
        if (trial.wrong.empty() && !port->info().little_endian) return {Verdict::Kind::refused, error.what()};
        trial.wrong.emplace_back(error.what());
    } catch (const Error& error) {
        trial.wrong.emplace_back(error.what());
    }
    if (trial.wrong.empty())
        return {Verdict::Kind::passed, fmt::format("{} case{}", trial.cases, trial.cases == 1 ? "" : "s")};

    constexpr std::size_t most_shown = 20;
    std::string detail = fmt::format("{} wrong", trial.wrong.size());
    for (std::size_t i = 0; i < std::min(trial.wrong.size(), most_shown); ++i)
        detail += "\n    " + trial.wrong[i];
    return {Verdict::Kind::failed, detail};
}

std::uint64_t Noise::word() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

} // namespace lazycl::cli
