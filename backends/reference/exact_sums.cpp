#include "exact_sums.hpp"

#include <boost/multiprecision/cpp_int.hpp>

#include <cstring>
#include <mutex>
#include <unordered_map>

namespace lazycl::reference {

using WholeNumber =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

class ExactSum {
public:
    explicit ExactSum(std::size_t size)
        : size_(size), fraction_bits_(size == 4 ? 23 : 52), sign_(std::uint64_t{1} << (8 * size - 1)),
          one_(std::uint64_t{1} << fraction_bits_), infinity_(sign_ - one_) {}

    void add(std::uint64_t bits) {
        const std::uint64_t magnitude = bits & ~sign_;
        const bool negative = bits >= sign_;
        only_negative_zeros_ &= bits == sign_;
        if (magnitude >= infinity_) {
            // A NaN counts as both infinities, whose sum is one.
            plus_infinity_ |= !negative || magnitude != infinity_;
            minus_infinity_ |= negative || magnitude != infinity_;
            return;
        }
        const std::uint64_t exponent = magnitude >> fraction_bits_;
        const WholeNumber units =
            exponent == 0 ? WholeNumber(magnitude) : WholeNumber(one_ + magnitude % one_) << (exponent - 1);
        units_ += negative ? -units : units;
    }

    void store(std::byte* element) const {
        const std::uint64_t bits = rounded();
        std::memcpy(element, &bits, size_);
    }

private:
    [[nodiscard]] std::uint64_t rounded() const {
        if (plus_infinity_ && minus_infinity_) return infinity_ | one_ / 2;
        if (plus_infinity_ || minus_infinity_) return infinity_ | (minus_infinity_ ? sign_ : 0);
        if (units_ == 0) return only_negative_zeros_ ? sign_ : 0;
        const WholeNumber magnitude = abs(units_);
        const unsigned dropped = std::max<unsigned>(msb(magnitude), fraction_bits_) - fraction_bits_;
        const WholeNumber step = WholeNumber(1) << dropped;
        WholeNumber steps = magnitude / step;
        const WholeNumber twice_the_rest = 2 * (magnitude % step);
        if (twice_the_rest > step || (twice_the_rest == step && steps % 2 == 1)) ++steps;
        // The leading bit of `steps` adds one to the exponent.
        const WholeNumber bits = std::min(WholeNumber(dropped) * one_ + steps, WholeNumber(infinity_));
        return bits.convert_to<std::uint64_t>() | (units_ < 0 ? sign_ : 0);
    }

    std::size_t size_;
    unsigned fraction_bits_;
    /// Bits: of the sign, of the lowest of the exponent, and of +infinity.
    std::uint64_t sign_, one_, infinity_;
    /// Of the least subnormal number.
    WholeNumber units_;
    bool plus_infinity_ = false;
    bool minus_infinity_ = false;
    bool only_negative_zeros_ = true;
};

struct ExactSums::State {
    std::mutex mutex;
    std::unordered_map<std::byte*, ExactSum> sums;
};

ExactSums::ExactSums() : state_(std::make_unique<State>()) {}
ExactSums::~ExactSums() = default;

void ExactSums::add(std::byte* element, std::size_t size, std::uint64_t addend) {
    const std::lock_guard lock(state_->mutex);
    const auto [entry, is_new] = state_->sums.try_emplace(element, size);
    if (is_new) {
        std::uint64_t start = 0;
        std::memcpy(&start, element, size);
        entry->second.add(start);
    }
    entry->second.add(addend);
}

void ExactSums::finish() {
    for (const auto& [element, sum] : state_->sums) sum.store(element);
}

} // namespace lazycl::reference
