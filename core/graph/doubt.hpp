#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <string>

namespace lazycl::graph {

struct Cause : boost::intrusive_ref_counter<Cause> {
    explicit Cause(std::string words) : text(std::move(words)) {}
    const std::string text;
};

/// Why a result is not reproducible, in words for the user. All that is computed from it shares the text.
/// Every output has room for one, so it is a single word.
using Doubt = boost::intrusive_ptr<const Cause>;

inline Doubt doubt_that(std::string text) { return new Cause{std::move(text)}; }

} // namespace lazycl::graph
