#pragma once

#include "tests/posing_port.hpp"

#include <lazycl/lazycl.hpp>

#include <boost/test/unit_test.hpp>

#include <functional>

namespace compiler_test {

using namespace lazycl;
using MakeBlobs = std::function<std::vector<Blob>(const Runtime&)>;

inline std::vector<std::string> digests(const Runtime& lz, const MakeBlobs& make) {
    const std::vector<Blob> blobs = make(lz);
    lz.eval(blobs);
    std::vector<std::string> result;
    result.reserve(blobs.size());
    for (const Blob& blob : blobs) result.push_back(blob.digest());
    return result;
}

/// Against `reference`, as it is compiled for the suite's device.
inline void check_as_it_is(const MakeBlobs& make) {
    BOOST_TEST(digests(Runtime{}, make) == digests(Runtime{{.backend = "reference"}}, make),
               boost::test_tools::per_element());
}

/// Against `reference`, as it is compiled for the suite's device and as it is for a GPU. `launches`, if not
/// 0, is how many a device that fuses may take.
inline void check_forest(const MakeBlobs& make, std::uint64_t launches = 0) {
    const auto expected = digests(Runtime{{.backend = "reference"}}, make);
    const Options options{.fusion = launches != 0 ? Fusion::always : Fusion::never};
    for (const Runtime& lz : {Runtime{options}, Runtime{std::make_shared<PosingPort>(), options}}) {
        const std::uint64_t before = lz.stats().launches;
        BOOST_TEST(digests(lz, make) == expected, boost::test_tools::per_element());
        if (launches != 0 && !lz.device().strict) BOOST_TEST(lz.stats().launches - before <= launches);
    }
}

/// Calls `check(seed, lz, reference)` for a few seeds, or for those after `--`: COUNT FIRST_SEED. One time in
/// five `lz` is compiled for a GPU.
inline void for_each_seed(const std::function<void(std::uint64_t, const Runtime&, const Runtime&)>& check) {
    const auto& suite = boost::unit_test::framework::master_test_suite();
    const std::uint64_t count = suite.argc > 1 ? std::stoull(suite.argv[1]) : 3;
    const std::uint64_t first = suite.argc > 2 ? std::stoull(suite.argv[2]) : 1;
    const Runtime reference{{.backend = "reference"}};
    // So that `reference` gets it through our compiler.
    const auto posing = std::make_shared<PosingPort>();
    posing->claimed.strict = false;
    const Runtime lz, as_gpu{posing};
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        BOOST_TEST_INFO_SCOPE("seed " << seed);
        check(seed, seed % 5 == 1 ? as_gpu : lz, reference);
    }
}

} // namespace compiler_test
