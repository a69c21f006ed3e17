#include "math/library.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace lazycl::math {
namespace {

/// One definition at program scope. It needs only pieces that come before it.
struct Piece {
    std::string_view name;
    std::string_view text;
    bool uses_double;
    std::initializer_list<int> needs;
};

const Piece pieces[] = {
#include "pieces.inc"
};

} // namespace

bool has_function(std::string_view name) {
    return std::ranges::find(pieces, name, &Piece::name) != std::end(pieces);
}

Library library(std::span<const std::string> names) {
    std::vector<bool> wanted(std::size(pieces));
    for (const std::string& name : names) {
        const Piece* piece = std::ranges::find(pieces, name, &Piece::name);
        if (piece == std::end(pieces)) throw std::logic_error("the math library has no function " + name);
        wanted[piece - pieces] = true;
    }
    for (std::size_t i = wanted.size(); i-- > 0;) {
        if (!wanted[i]) continue;
        for (int need : pieces[i].needs) wanted[need] = true;
    }
    Library result;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (!wanted[i]) continue;
        result.source += pieces[i].text;
        result.needs_double |= pieces[i].uses_double;
    }
    return result;
}

} // namespace lazycl::math
