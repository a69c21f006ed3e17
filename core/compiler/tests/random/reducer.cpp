#include "reducer.hpp"

#include "edits.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

namespace random_kernels {
namespace {

class Reducer {
public:
    using Progress = std::function<void(const Program&, const Verdict&)>;

    Reducer(Program program, Worker& worker, const Progress& progress)
        : best_(std::move(program)), worker_(worker), progress_(progress) {
        const Verdict verdict = worker_.judge(best_);
        outcome_ = verdict.outcome;
        if (outcome_ == Outcome::equal || outcome_ == Outcome::invalid)
            throw lazycl::ArgumentError{fmt::format("there is nothing to reduce: the program is {}. {}",
                                                    outcome_names[static_cast<int>(outcome_)],
                                                    verdict.detail)};
        // Many an edit makes a loop endless.
        worker_.reference_limit = 4 * worker_.reference_time + Worker::Seconds{0.2};
    }

    Program run() && {
        drop_calls();
        while (apply(statement_edits) || apply(expression_edits)) {
        }
        return std::move(best_);
    }

private:
    /// Miscompiled code may differ in one run and crash in the next. A new hang is no use, since each costs
    /// the whole time limit.
    [[nodiscard]] bool still_fails(Outcome outcome) const {
        const auto goes_wrong = [](Outcome each) {
            return each == Outcome::differing || each == Outcome::crashed;
        };
        return outcome == outcome_ ||
               (goes_wrong(outcome) && (goes_wrong(outcome_) || outcome_ == Outcome::hung));
    }

    bool adopt(const Program& candidate) {
        if (!tried_.insert(std::hash<std::string>{}(to_text(candidate))).second) return false;
        const Verdict verdict = worker_.judge(candidate);
        if (!still_fails(verdict.outcome)) return false;
        best_ = candidate;
        progress_(best_, verdict);
        return true;
    }

    /// Keeps the shortest start of a chain that will do.
    void drop_calls() {
        for (std::size_t count = 1; count < best_.calls.size(); ++count) {
            Program candidate = best_;
            candidate.calls.resize(count);
            candidate.calls.back().kept = true;
            adopt(candidate);
        }
    }

    /// One sweep from the end of the source to its start, so that uses go before their declarations, and
    /// large pieces before their parts. True if anything went.
    bool apply(std::vector<Edit> (*list_edits)(std::string_view)) {
        const std::size_t before = best_.source.size();
        for (std::size_t limit = before; limit > 0;) {
            std::vector<Edit> edits = list_edits(best_.source);
            std::erase_if(edits, [&](const Edit& edit) {
                return edit.end > limit || edit.text.size() >= edit.end - edit.begin;
            });
            std::stable_sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) {
                return std::tuple{b.end, a.begin, a.text.size()} < std::tuple{a.end, b.begin, b.text.size()};
            });
            const auto taken = std::find_if(edits.begin(), edits.end(), [&](const Edit& edit) {
                Program candidate = best_;
                candidate.source.replace(edit.begin, edit.end - edit.begin, edit.text);
                return adopt(candidate);
            });
            limit = taken == edits.end() ? 0 : taken->begin + taken->text.size();
        }
        return best_.source.size() < before;
    }

    Program best_;
    Worker& worker_;
    const Progress& progress_;
    Outcome outcome_;
    std::unordered_set<std::size_t> tried_;
};

} // namespace

Program reduce(Program program, Worker& worker,
               const std::function<void(const Program&, const Verdict&)>& progress) {
    return Reducer(std::move(program), worker, progress).run();
}

} // namespace random_kernels
