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

} // namespace compiler_test
