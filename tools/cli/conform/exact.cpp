// atomic_add_exact and exact_sum, on sums whose answers follow from docs/strict.md.
#include "trial.hpp"

#include <lazycl/ops.hpp>

#include <limits>

namespace lazycl::cli {
namespace {

constexpr std::string_view exact_code = "opencl1.2:"
#include "exact.cl.inc"
    ;

template <class T>
struct KnownSum {
    T answer;
    /// The starting value, then the addends.
    std::vector<T> terms;
};

template <class T>
std::vector<KnownSum<T>> known_sums() {
    using Limits = std::numeric_limits<T>;
    constexpr T inf = Limits::infinity(), nan = Limits::quiet_NaN(), most = Limits::max();
    constexpr T least = Limits::denorm_min(), ulp = Limits::epsilon(), minus_zero = -T{0};
    // With every bit set, and the largest that its word takes, so that there are carries.
    constexpr T full = 4 - 2 * ulp;
    std::vector<KnownSum<T>> sums{
        {least, {most, most, least, -most, -most}},
        {1, {1, ulp / 2}},
        {1 + ulp, {1, ulp / 2, least}},
        {-1 - 2 * ulp, {-1, -ulp, -ulp / 2}},
        {-inf, {-most, -most}},
        {inf, {1, inf, -most, -most}},
        {nan, {inf, -inf}},
        {nan, {1, -nan}},
        {minus_zero, {minus_zero, minus_zero}},
        {0, {minus_zero, 1, -1}},
        {4096 * full, std::vector(4096, full)},
        {-4096 * full, std::vector(4096, -full)},
        {3, {3}},
    };
    for (const T term : Noise().reals<T>(1000))
        sums.back().terms.insert(sums.back().terms.end(), {term, -term});
    return sums;
}

template <class T>
void check_exact_sums(Trial& trial) {
    constexpr std::size_t row = 4096;
    std::vector<T> answers, starts, values, rows;
    std::vector<std::uint32_t> indices;
    for (const auto& [answer, terms] : known_sums<T>()) {
        values.insert(values.end(), terms.begin() + 1, terms.end());
        indices.resize(values.size(), answers.size());
        starts.push_back(terms[0]);
        answers.push_back(answer);
        rows.insert(rows.end(), terms.begin(), terms.end());
        rows.resize(row * answers.size(), -T{0});
    }
    const Runtime& lz = trial.lz;
    const Launch launch{.global = values.size(), .options = "-DT=" + std::string{name_of(type_of<T>())}};
    trial.expect_equal("atomic_add_exact", answers,
                       lz.call(exact_code, launch, {lz.wrap(starts), lz.wrap(indices), lz.wrap(values)}));
    trial.expect_equal("exact_sum", answers, exact_sum(lz, lz.wrap(rows), answers.size()));
}

} // namespace

std::vector<Group> exact_groups() {
    return {{"exact sums: float", check_exact_sums<float>}, {"exact sums: double", check_exact_sums<double>}};
}

} // namespace lazycl::cli
