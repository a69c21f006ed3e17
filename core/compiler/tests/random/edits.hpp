// Ways to make a source smaller. They go by brackets and keywords alone, so many give a program that doesn't
// compile, which the front end finds out in a moment.
#pragma once

#include <string>
#include <vector>

namespace random_kernels {

/// Puts `text` in the place of the bytes from `begin` to `end`.
struct Edit {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text;
};

/// Removes definitions, statements and runs of them; puts a statement's body in its place; or puts a
/// variable's value where it is used.
std::vector<Edit> statement_edits(std::string_view source);
/// Removes an operand with its operator, or puts 0, 1 or one of its own operands in its place.
std::vector<Edit> expression_edits(std::string_view source);

} // namespace random_kernels
