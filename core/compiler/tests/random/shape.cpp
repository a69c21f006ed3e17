#include "shape.hpp"

#include <bit>

namespace random_kernels {

Shape Shape::integer(bool with_sign) const {
    return {2U * std::countr_zero(lane_bytes()) + (with_sign ? 0 : 1), lanes};
}

std::uint64_t special_value(std::mt19937_64& random, unsigned scalar) {
    const unsigned bits = 8 * Shape{scalar}.lane_bytes();
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - bits);
    const std::uint64_t any = random();
    const std::uint64_t nudge = random() % 3 - 1;
    const unsigned kind = random() % 8;
    if (kind == 0) return any & all;
    if (scalar < f32) {
        if (kind < 3) return (any % 19 - 9) & all;
        if (kind == 3) return (((any % 2) << (bits - 1)) + nudge) & all;
        return ((kind < 6 ? std::uint64_t{1} << any % bits : any >> random() % 64) + nudge) & all;
    }
    const unsigned fraction = scalar == f32 ? 23 : 52;
    const std::uint64_t top = all >> 1 >> fraction;
    const std::uint64_t sign = any >> 63 << (bits - 1);
    const std::uint64_t digits = any & ((std::uint64_t{1} << fraction) - 1);
    constexpr int edges[] = {-25, -24, -14, -1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 53, 63, 64};
    switch (kind) {
    case 1:
        return sign | (random() % 2 * top) << fraction | (random() % 2 * digits); // 0, subnormal, inf, NaN
    case 2: return sign | (((top / 2 + edges[random() % 16]) << fraction) + nudge);
    case 3: return sign | (random() % 2 == 0 ? 1 : top - 1) << fraction | digits;
    case 4:
        return sign | (top / 2 + random() % 5 - 1) << fraction | digits >> (fraction - 3) << (fraction - 3);
    default: return sign | (top / 2 + random() % 24 - 8) << fraction | digits;
    }
}

std::uint64_t tame_value(std::mt19937_64& random, unsigned scalar) {
    const std::uint64_t any = random();
    if (scalar < f32) return any;
    if (random() % 20'000 == 0) return any | (scalar == f32 ? 0x7f800001 : 0x7ff0000000000001);
    const double number = static_cast<double>(static_cast<std::int64_t>(any)) * 0x1p-61;
    return scalar == f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(number))
                         : std::bit_cast<std::uint64_t>(number);
}

} // namespace random_kernels
