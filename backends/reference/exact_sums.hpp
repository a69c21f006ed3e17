// What atomic_add_exact has added in one launch, as whole numbers of any size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace lazycl::reference {

class ExactSums {
public:
    ExactSums();
    ~ExactSums();
    ExactSums(const ExactSums&) = delete;
    ExactSums& operator=(const ExactSums&) = delete;

    /// `element` is a float or a double, as `size` says, and `addend` has the bits of one. Thread-safe.
    void add(std::byte* element, std::size_t size, std::uint64_t addend);
    /// Stores each sum, rounded, in its element.
    void finish();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace lazycl::reference
