// Accesses out of bounds, planted among a program's statements. They cause no race.
#pragma once

#include "statements.hpp"

namespace random_kernels {

class Overruns {
public:
    /// An array that is in scope.
    struct Target {
        /// Empty for private memory.
        std::string space;
        std::string name;
        Shape shape;
        /// An expression for its elements.
        std::string count;
        /// No work-item may be writing its elements, so loads may also fall inside.
        bool is_quiet = true;
        bool is_writable = false;
    };

    /// With `alone`, it plants one access of any kind, so that no other can hide it. Otherwise many loads.
    Overruns(Statements& writer, bool alone) : writer_(writer), alone_(alone) {}

    /// Writes a line, now and then.
    void perhaps_plant();

    /// The kernel's buffers. It adds private arrays and the constant table itself.
    std::vector<Target> buffers;

private:
    std::string pick(unsigned count);
    std::string index_into(const Target& target, bool outside);
    /// Declares `at`, the pointer that is to be indexed.
    std::string derive(const Target& target);
    std::string load(const Target& target);
    std::string update(const Target& target);

    Statements& writer_;
    const bool alone_;
    bool planted_ = false;
};

} // namespace random_kernels
