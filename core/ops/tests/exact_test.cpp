// atomic_add_exact, and the ops on the same arithmetic, against GMP.
#include "math/tests/oracle.hpp"
#include "ops/tests/support.hpp"

#include <algorithm>

using namespace ops_test;

namespace {

using ExactTypes = std::tuple<float, double>;

constexpr std::string_view add_to_bins = R"(opencl1.2:
kernel void add(global T* bins, global const uint* index, global const T* x, uint times) {
    for (uint n = 0; n < times; n++) atomic_add_exact(&bins[index[get_global_id(0)]], x[get_global_id(0)]);
})";

/// Terms for many sums. The first of each is its starting value.
template <class T>
struct Bins {
    using Limits = std::numeric_limits<T>;
    std::vector<std::vector<T>> terms;
    std::mt19937_64 random{7};

    /// With an exponent's bits in [low, low + span), and often a fraction that ends in zeros, to make ties.
    T any(unsigned low, unsigned span) {
        constexpr unsigned fraction = Limits::digits - 1;
        const Bits<T> exponent = std::min<unsigned>(low + random() % span, 2 * Limits::max_exponent - 2);
        const Bits<T> digits =
            random() % (Bits<T>{1} << fraction) & ~Bits<T>{0} << random() % 2 * (random() % fraction);
        return (random() % 2 == 0 ? 1 : -1) * std::bit_cast<T>(exponent << fraction | digits);
    }

    void add_edges() {
        constexpr T inf = Limits::infinity(), most = Limits::max(), least = Limits::denorm_min();
        constexpr T half_ulp = Limits::epsilon() / 2;
        const T half_of_the_last = std::ldexp(half_ulp, Limits::max_exponent - 1);
        const std::vector<T> edges{0, -T{0}, inf, -inf, odd_nan<T>, most, -most, least, -least, 1, -1};
        for (const T a : edges) {
            terms.push_back({a});
            for (const T b : edges) {
                terms.push_back({a, b});
                for (const T c : edges) terms.push_back({a, b, c});
            }
        }
        for (const T sign : {1, -1}) {
            for (const T nudge : {T{0}, least, -least}) {
                terms.push_back({sign, sign * half_ulp, nudge});
                terms.push_back({sign * (1 + 2 * half_ulp), sign * half_ulp, nudge});
                terms.push_back({sign * most, sign * half_of_the_last, nudge});
            }
            for (int power = Limits::min_exponent - Limits::digits; power < Limits::max_exponent;
                 power += sizeof(T) == 4 ? 1 : 7)
                terms.push_back({0, std::ldexp(sign, power), power % 3 == 0 ? -sign * least : 0});
        }
    }

    void add_random(std::size_t count, std::size_t longest) {
        for (; count > 0; --count) {
            const unsigned low = random() % (2 * Limits::max_exponent), span = 1U << random() % 12;
            auto& sum = terms.emplace_back(1 + random() % longest);
            for (T& term : sum) term = any(span > 128 ? 0 : low, span);
            // Most of it cancels.
            for (std::size_t i = random() % 2 == 0 ? sum.size() : 1 + random() % 2; i + 1 < sum.size();
                 i += 2)
                sum[i + 1] = -sum[i];
        }
    }

    /// So many of the largest numbers of a word that it overflows many times, both ways.
    void add_carries() {
        for (const unsigned exponent :
             {32U, 128U, 2U * Limits::max_exponent - 32, 2U * Limits::max_exponent - 2}) {
            const T large = std::bit_cast<T>((Bits<T>{exponent + 1} << (Limits::digits - 1)) - 1);
            terms.emplace_back(2500, large);
            terms.emplace_back(2500, -large);
            terms.emplace_back(2500, large).resize(4999, -large);
        }
    }

    struct Scattered {
        std::vector<T> starts, values, sums;
        std::vector<std::uint32_t> indices;
    };
    Scattered scatter() {
        Scattered all;
        std::vector<std::pair<std::uint32_t, T>> pairs;
        for (const auto& sum : terms) {
            for (std::size_t i = 1; i < sum.size(); ++i) pairs.emplace_back(all.starts.size(), sum[i]);
            all.starts.push_back(sum[0]);
            all.sums.push_back(sum.size() == 1 ? sum[0] : oracle::exact_sum(sum));
        }
        // Half stay in order, so that a word's overflow isn't undone before it happens.
        std::shuffle(pairs.begin(), pairs.begin() + pairs.size() / 2, random);
        for (const auto& [index, value] : pairs) {
            all.indices.push_back(index);
            all.values.push_back(value);
        }
        return all;
    }
};

template <class T>
Bins<T> hard_bins() {
    Bins<T> bins;
    bins.add_edges();
    bins.add_random(600, 12);
    bins.add_random(30, 140);
    bins.add_carries();
    return bins;
}

template <class T>
Blob add_by_kernel(const Runtime& lz, Argument bins, const std::vector<std::uint32_t>& indices,
                   const std::vector<T>& values, unsigned times = 1) {
    return lz.call(add_to_bins,
                   {.global = values.size(), .options = sizeof(T) == 4 ? "-DT=float" : "-DT=double"},
                   {std::move(bins), lz.wrap(indices), lz.wrap(values), times});
}

/// The suite's device as a port that doesn't know the built-in, and so gets it lowered even if it is strict.
Runtime lowering_runtime(bool atomics64, std::size_t memory_limit = 0) {
    auto port = std::make_shared<test::Relay>(backend());
    port->claimed.exact_sums = false;
    port->claimed.atomics64 &= atomics64;
    port->before_prepare = [atomics64](const KernelCode& code) {
        BOOST_REQUIRE(code.source.find("atomic_add_exact") == std::string::npos);
        BOOST_REQUIRE(atomics64 || code.source.find("atom_") == std::string::npos);
    };
    return Runtime{port, {.fusion = Fusion::never, .memory_limit = memory_limit}};
}

} // namespace

BOOST_AUTO_TEST_SUITE(exact)

BOOST_AUTO_TEST_CASE_TEMPLATE(the_built_in_rounds_once_with_words_of_either_size, T, ExactTypes) {
    const auto all = hard_bins<T>().scatter();
    std::vector runtimes{lowering_runtime(true), lowering_runtime(false)};
    if (backend()->info().strict) runtimes.push_back(plain_runtime());
    for (const Runtime& lz : runtimes)
        check_bits(add_by_kernel(lz, lz.wrap(all.starts), all.indices, all.values), all.sums);
}

// Each bin gets 3 * 2^21 addends, and its carries overflow the word that they go to.
BOOST_AUTO_TEST_CASE(carries_carry_on, *boost::unit_test::precondition(has_driver)) {
    constexpr float large = 0x1.fffffep1F;
    constexpr unsigned times = 1 << 21;
    const std::vector<float> sums{oracle::exact_sum(std::vector(3, large * times)),
                                  oracle::exact_sum(std::vector(3, -large * times))};
    for (const Runtime& lz : {lowering_runtime(true), lowering_runtime(false)})
        check_bits(add_by_kernel<float>(lz, out(2), {0, 0, 0, 1, 1, 1},
                                        {large, large, large, -large, -large, -large}, times),
                   sums);
}

// Where a GPU's addends can be counted, its words lie so close that none overflows. The count decides how
// close.
BOOST_AUTO_TEST_CASE(counted_addends_need_no_carries) {
    const auto port = std::make_shared<test::Relay>(backend());
    port->claimed.exact_sums = false;
    port->claimed.kind = DeviceInfo::Kind::gpu;
    const Runtime lz = plain_runtime(port);
    const auto code =
        R"(opencl1.2:(global float* bins, global const uint* index, global const float* x, uint count) {
        uint i = get_global_id(0);
        if (i < count) atomic_add_exact(&bins[index[i]], x[i]);
    })";
    auto all = hard_bins<float>().scatter();
    const auto check = [&](std::size_t items) {
        check_bits(
            lz.call(code, {.global = items},
                    {lz.wrap(all.starts), lz.wrap(all.indices), lz.wrap(all.values), all.values.size()}),
            all.sums);
    };
    check(std::max(all.values.size(), 16 * all.starts.size()));
    // Only the words that had an addend are rounded, and the starting values may lie far from those.
    for (const int exponent : {-149, -120, -54, -23, 0, 9, 100}) {
        const std::vector starts{0.F, 0.F, 0x1p-149F, -0x1p127F, -1.F, 0x1.fffffep30F};
        std::vector<float> values, sums;
        std::vector<std::uint32_t> indices;
        for (std::uint32_t bin = 0; bin < starts.size(); ++bin) {
            std::vector terms(20, std::ldexp(bin % 2 == 0 ? -0x1p20F : 0x1.fffffep23F, exponent));
            terms.push_back(std::ldexp(-1.F, exponent));
            values.insert(values.end(), terms.begin(), terms.end());
            indices.resize(values.size(), bin);
            terms.push_back(starts[bin]);
            sums.push_back(oracle::exact_sum(terms));
        }
        check_bits(lz.call(code, {.global = values.size()},
                           {lz.wrap(starts), lz.wrap(indices), lz.wrap(values), values.size()}),
                   sums);
    }
    if (backend()->info().strict) return;
    all.starts.resize(9000, 1);
    all.sums.resize(9000, 1);
    check(1 << 26);
    check(1 << 27);
    // The most addends that a spacing of 16 takes, and the largest of their word. A few more need closer
    // words.
    constexpr float large = 0x1.fffffep1F;
    for (const std::size_t count : {1 << 24, (1 << 24) + 4})
        check_bits<float>(lz.call("opencl1.2:(global float* sum, float x) { atomic_add_exact(sum, x); }",
                                  {.global = count}, {out(1), large}),
                          {oracle::exact_sum(std::vector{large * 0x1p24F, large * (count - (1 << 24))})});
}

BOOST_AUTO_TEST_CASE(the_built_in_takes_any_pointer_and_leaves_other_bytes) {
    const Runtime lz = plain_runtime();
    const auto code = R"(opencl1.2:
        typedef struct { uint id; float force[2]; } Body;
        void push(volatile global float* p, float x) { atomic_add_exact(p, x); }
        kernel void k(global Body* a, global float* b, global double* energy, global int* ids) {
            local float shared[4];
            int i = get_global_id(0);
            shared[i % 4] = i == 0 ? 0x1p30f : i == 7 ? -0x1p30f : 0.25f;
            barrier(CLK_LOCAL_MEM_FENCE);
            push(i % 4 == 1 ? b + 1 : &a[1].force[1], shared[3 - i % 4]);
            atomic_add_exact(energy, i);
            ids[i] = i;
        })";
    // Two bodies, and half a float.
    std::vector<std::uint8_t> bodies(26, 0xff);
    std::fill_n(&bodies[20], 4, 0);
    const Outputs outputs = lz.call_all(code, {.global = 8, .local = 4},
                                        {lz.wrap(bodies).as(Type::bytes), out(2), out(1), out(8)});
    std::ranges::copy(std::bit_cast<std::array<std::uint8_t, 4>>(1.0F), &bodies[20]);
    BOOST_TEST(outputs["a"].as(Type::u8).to_vector<std::uint8_t>() == bodies);
    check_bits<float>(outputs["b"], {0, 0.5});
    check_bits<double>(outputs["energy"], {28});
    BOOST_TEST(outputs["ids"].at<int>(7) == 7);
}

BOOST_AUTO_TEST_CASE(accumulators_count_against_the_memory_limit) {
    constexpr std::size_t bins = 1 << 14, each = 48 + sizeof(float);
    const auto total = [](std::size_t limit) {
        return add_by_kernel<float>(lowering_runtime(false, limit), out(bins), {5, 5}, {1, 2}).at<float>(5);
    };
    BOOST_TEST(total(bins * each + 4096) == 3);
    BOOST_CHECK_THROW(total(bins * each - 4096), OutOfMemory);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(exact_sum_of_rows, T, ExactTypes) {
    const Runtime lz = plain_runtime();
    // Adding -0 changes nothing, so it pads the rows.
    std::vector<T> rows, sums;
    for (auto& terms : hard_bins<T>().terms) {
        if (terms.size() > 12) continue;
        terms.resize(12, -T{0});
        rows.insert(rows.end(), terms.begin(), terms.end());
        sums.push_back(oracle::exact_sum(terms));
    }
    check_bits(exact_sum(lz, lz.wrap(rows), sums.size()), sums);
    check_bits<T>(exact_sum(lz, lz.wrap(std::vector<T>{}), 2), {0, 0});

    // Long rows take several passes, and more in the form for GPUs.
    constexpr std::size_t length = 17001;
    Bins<T> bins;
    rows.assign(5 * length, -T{0});
    std::generate_n(rows.begin(), length,
                    [&] { return bins.any(0, 2 * std::numeric_limits<T>::max_exponent); });
    std::transform(&rows[0], &rows[length / 2], &rows[length / 2], std::negate{});
    std::generate_n(&rows[length], 2 * length, [&] { return -std::abs(bins.any(100, 40)); });
    rows[3 * length - 1] = std::numeric_limits<T>::infinity();
    std::fill_n(&rows[3 * length], length / 2, std::numeric_limits<T>::max());
    std::fill_n(&rows[3 * length + length / 2], length / 2, std::numeric_limits<T>::lowest());
    sums.clear();
    for (std::size_t row = 0; row < 5; ++row)
        sums.push_back(oracle::exact_sum(std::span{&rows[row * length], length}));
    for (const Runtime& each : {lz, plain_runtime(std::make_shared<Disguise>(DeviceInfo::Kind::gpu))})
        check_bits(exact_sum(each, each.wrap(rows), 5), sums);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(scatter_add_with_few_bins_and_with_many, T, ExactTypes) {
    auto all = hard_bins<T>().scatter();
    for (const std::size_t bins : {all.starts.size(), std::size_t{60000}}) {
        all.starts.resize(bins, odd_nan<T>);
        all.sums.resize(bins, odd_nan<T>);
        const Runtime lz = plain_runtime();
        check_bits(scatter_add(lz, lz.wrap(all.starts), lz.wrap(all.indices), lz.wrap(all.values)), all.sums);
    }
}

BOOST_AUTO_TEST_CASE(scatter_add_takes_memory_in_proportion) {
    constexpr std::size_t bins = 1 << 17;
    const Runtime lz = lowering_runtime(true, 6 * bins * sizeof(float));
    std::vector<float> sums(bins);
    const Blob zeros = lz.wrap(sums);
    sums[bins - 1] = 3;
    check_bits(scatter_add(lz, zeros, lz.wrap(std::vector<std::uint32_t>(3, bins - 1)),
                           lz.wrap(std::vector<float>{0x1p40F, 3, -0x1p40F})),
               sums);
}

BOOST_AUTO_TEST_CASE(scatter_add_faults_at_a_bad_index) {
    const Runtime lz = plain_runtime();
    for (const std::int64_t bins : {3, 1 << 17})
        for (const std::int64_t index : {bins, std::int64_t{-1}, std::int64_t{1} << 62})
            BOOST_CHECK_THROW(lz.eval({scatter_add(lz, lz.wrap(std::vector<float>(bins)),
                                                   lz.wrap(std::vector{index}), lz.wrap(std::vector{1.0F}))}),
                              KernelFault);
}

BOOST_AUTO_TEST_CASE(scatter_add_of_rows) {
    const Runtime lz = plain_runtime();
    const Blob x = lz.wrap(std::vector<float>{1, 2, 3, 4, 5, 6});
    const auto add = [&](const std::vector<std::int8_t>& indices, const std::vector<float>& values,
                         std::size_t width) {
        return scatter_add(lz, x, lz.wrap(indices), lz.wrap(values), width);
    };
    check_bits<float>(add({2, 0, 2}, {0x1p40F, 10, 20, 30, -0x1p40F, 40}, 2), {21, 32, 3, 4, 5, 56});
    check_bits<float>(add({}, {}, 2), {1, 2, 3, 4, 5, 6});
    check_refused([&] { add({0}, {1, 2, 3, 4}, 4); }, "'width' is 4, but the 6 elements");
    check_refused(
        [&] {
            add({0, 1}, {1, 2, 3}, 2);
        },
        "'values' has 3 elements, but must have 2 for each of the 2");
    check_refused([&] { scatter_add(lz, x, x, x); }, "'indices' takes integers");
    check_refused([&] { exact_sum(lz, x, 4); }, "'rows' is 4");
}

BOOST_AUTO_TEST_SUITE_END()
