#include <lazycl/verify.hpp>

#include "job/data_file.hpp"
#include "job/forest.hpp"
#include "job/messages.hpp"

#include <lazycl/devices.hpp>

#include <algorithm>
#include <cstring>

namespace lazycl::job {
namespace {

bool all_equal(const std::vector<std::string>& digests) {
    return std::adjacent_find(digests.begin(), digests.end(), std::not_equal_to{}) == digests.end();
}

std::string element_with_bits(const Blob& blob, std::size_t index) {
    if (index >= blob.size()) return "nothing";
    const std::size_t size = size_of(blob.type());
    std::uint64_t bits = 0;
    std::memcpy(&bits, blob.view<std::byte>().data() + index * size, size);
    return fmt::format("{} (0x{:0{}x})", element_text(blob, index), bits, 2 * size);
}

std::optional<std::size_t> first_differing_element(const Blob& a, const Blob& b) {
    const auto left = a.view<std::byte>();
    const auto right = b.view<std::byte>();
    const auto at = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
    if (at.first == left.end() && at.second == right.end()) return std::nullopt;
    return static_cast<std::size_t>(at.first - left.begin()) / size_of(a.type());
}

class Verifier {
public:
    Verifier(const Job& job, const std::vector<std::shared_ptr<OpenCL>>& ports,
             const EvaluationWatcher& watcher)
        : job_(job), forest_(walk(job.blobs())), ports_(ports), watcher_(watcher) {}

    Verification run() {
        for (const auto& output : job_.outputs) result_.outputs.push_back({output.name});
        for (const auto& port : ports_) {
            result_.backends.push_back(port->info().backend);
            at_place("on " + result_.backends.back(), [&] { add_digests(port); });
        }
        if (!result_.agree()) find_first_difference();
        return std::move(result_);
    }

private:
    [[nodiscard]] std::vector<Blob> roots_among(const std::vector<Blob>& blobs) const {
        std::vector<Blob> roots;
        roots.reserve(forest_.roots.size());
        for (const auto root : forest_.roots) roots.push_back(blobs[root]);
        return roots;
    }

    void add_digests(const std::shared_ptr<OpenCL>& port) {
        const Runtime runtime{port, {.fusion = Fusion::always}};
        const auto roots = roots_among(replay(forest_, runtime));
        eval_watched(runtime, roots, watcher_);
        for (std::size_t i = 0; i < roots.size(); ++i) {
            auto& output = result_.outputs[i];
            output.digests.push_back(roots[i].digest());
            output.reproducible = output.reproducible && roots[i].reproducible();
            if (output.why_not_reproducible.empty())
                output.why_not_reproducible = roots[i].why_not_reproducible();
        }
    }

    [[nodiscard]] std::vector<Blob> run_held(std::size_t backend) const {
        return at_place("on " + result_.backends[backend], [&] {
            const Runtime runtime{ports_[backend], {.fusion = Fusion::never}};
            auto blobs = replay(forest_, runtime);
            eval_watched(runtime, roots_among(blobs), watcher_);
            return blobs;
        });
    }

    void find_first_difference() {
        const auto expected = run_held(0);
        // What must agree comes before what need not, and then inputs before their users.
        std::pair best{true, forest_.nodes.size()};
        for (std::size_t backend = 1; backend < ports_.size(); ++backend) {
            const auto differs = [&](const auto& output) {
                return output.digests[backend] != output.digests[0];
            };
            if (std::none_of(result_.outputs.begin(), result_.outputs.end(), differs)) continue;
            const auto actual = run_held(backend);
            for (std::size_t i = 0; i < actual.size(); ++i) {
                if (!forest_.nodes[i].recipe || !expected[i].evaluated() || !actual[i].evaluated()) continue;
                const std::pair rank{!expected[i].reproducible() || !actual[i].reproducible(), i};
                const auto element =
                    rank < best ? first_differing_element(expected[i], actual[i]) : std::nullopt;
                if (!element) continue;
                best = rank;
                result_.first_difference = {
                    name_of_node(i),
                    code_label(*forest_.nodes[i].recipe),
                    !rank.first,
                    *element,
                    {result_.backends[0], result_.backends[backend]},
                    {element_with_bits(expected[i], *element), element_with_bits(actual[i], *element)}};
            }
        }
    }

    [[nodiscard]] std::string name_of_node(std::size_t node) const {
        if (auto name = name_in(job_, forest_.nodes[node].blob); !name.empty()) return name;
        const auto root = std::find(forest_.roots.begin(), forest_.roots.end(), node);
        if (root != forest_.roots.end()) return job_.outputs[root - forest_.roots.begin()].name;
        return fmt::format("node {}", node);
    }

    const Job& job_;
    Forest forest_;
    const std::vector<std::shared_ptr<OpenCL>>& ports_;
    const EvaluationWatcher& watcher_;
    Verification result_;
};

std::string difference_report(const Verification::Difference& first) {
    return fmt::format(
        "The first call that differs is '{}' ({}), at element {}:\n  {}: {}\n  {}: {}\n{}", first.blob,
        first.code, first.element, first.backends[0], first.values[0], first.backends[1], first.values[1],
        first.reproducible ? "" : "That call is not reproducible, so backends need not agree on it.\n");
}

} // namespace
} // namespace lazycl::job

namespace lazycl {

bool Verification::agree() const {
    return std::all_of(outputs.begin(), outputs.end(),
                       [](const Output& o) { return job::all_equal(o.digests); });
}

std::string Verification::report() const {
    std::string text;
    for (const auto& output : outputs) {
        const bool same = job::all_equal(output.digests);
        text +=
            fmt::format("{}: {}{}\n", output.name, same ? "same, sha256 " + output.digests.at(0) : "differs",
                        output.reproducible ? "" : " (not reproducible)");
        if (!output.why_not_reproducible.empty())
            text += fmt::format("  {:<10} {}\n", "why", output.why_not_reproducible);
        for (std::size_t i = 0; !same && i < backends.size(); ++i)
            text += fmt::format("  {:<10} {}\n", backends[i], output.digests[i]);
    }
    if (first_difference) return text + job::difference_report(*first_difference);
    if (!agree())
        return text +
               "No call differs in an unfused run, so the cause is fusion or a fault that comes and goes.\n";
    if (backends.size() == 1)
        return text + fmt::format("Only {} ran, so nothing was compared.\n", backends[0]);
    text += "The outputs are the same on";
    for (const auto& backend : backends)
        text += fmt::format(" {}{}", backend, &backend == &backends.back() ? ".\n" : ",");
    return text;
}

Verification verify_on(const Job& job, const std::vector<std::shared_ptr<OpenCL>>& ports,
                       const EvaluationWatcher& watcher) {
    if (ports.empty() || std::count(ports.begin(), ports.end(), nullptr) > 0)
        throw ArgumentError{"verify needs one or more backends, none of them null"};
    return job::Verifier{job, ports, watcher}.run();
}

Verification verify(const Job& job, const std::vector<std::string>& backends,
                    const EvaluationWatcher& watcher) {
    auto names = backends;
    if (names.empty()) {
        for (const auto& device : devices())
            if (device.info && device.info->unfit.empty())
                names.insert(device.backend == "reference" ? names.begin() : names.end(), device.backend);
    }
    std::vector<std::shared_ptr<OpenCL>> ports(names.size());
    std::transform(names.begin(), names.end(), ports.begin(),
                   [](const auto& name) { return open_backend(name); });
    return verify_on(job, ports, watcher);
}

} // namespace lazycl
