#include "images.hpp"

#include "lanes.hpp"
#include "memory.hpp"

#include <algorithm>
#include <cmath>

namespace lazycl::reference::ins {
namespace {

/// The bits of four channels.
using Channels = std::array<Slot, 4>;
using PixelIndex = std::array<std::int64_t, 3>;

struct ImageSampler {
    explicit ImageSampler(Slot bits)
        : normalized((bits & 1) != 0), border((bits & 14) == 4), repeats(normalized && (bits & 14) == 6),
          mirrors(normalized && (bits & 14) == 8), linear((bits & 32) != 0) {}
    bool normalized, border, repeats, mirrors, linear;
};

/// The colour's components that each stored channel is read into. It is written from the first.
std::array<std::string_view, 4> components_of(ChannelOrder order) {
    if (order == ChannelOrder::intensity) return {"rgba"};
    if (order == ChannelOrder::luminance) return {"rgb"};
    const std::string_view letters = name_of(order);
    std::array<std::string_view, 4> components{};
    for (std::size_t i = 0; i < letters.size(); ++i) components[i] = letters.substr(i, 1);
    return components;
}

std::size_t lane_named(char component) { return std::string_view("rgba").find(component); }

/// One read or write.
class ImageUse {
public:
    ImageUse(const Instruction& by, Slot* frame, Memory& memory)
        : by_(by), frame_(frame), memory_(memory), operands_(frame + by.a),
          format_(std::bit_cast<ImageFormat>(static_cast<std::uint32_t>(operands_[4]))),
          element_(format_.element()), axes_(clc::axes_of(static_cast<ImageKind>(by.b))),
          dimensions_(axes_ - (clc::has_layers(static_cast<ImageKind>(by.b)) ? 1 : 0)) {}

    [[nodiscard]] Channels read() const {
        if (!suits_format()) return {};
        const ImageSampler sampler(operands_[5]);
        const Slot* coordinates = operands_ + 6;
        PixelIndex at{};
        for (unsigned axis = dimensions_; axis < axes_; ++axis) at[axis] = layer(coordinates[axis], axis);
        const Channels stored = sample(sampler, coordinates, dimensions_, at);
        Channels colour{0, 0, 0, format_.holds_integers() ? 1 : to_slot(1.0F)};
        const auto components = components_of(format_.order);
        for (std::size_t i = 0; i < components.size(); ++i)
            for (const char component : components[i]) colour[lane_named(component)] = stored[i];
        return colour;
    }

    void write() const {
        PixelIndex at{};
        for (unsigned axis = 0; axis < axes_; ++axis) at[axis] = from_slot<std::int32_t>(operands_[5 + axis]);
        if (!suits_format() || !contains(at)) return;
        const Slot* colour = operands_ + 5 + (axes_ == 3 ? 4 : axes_);
        const auto components = components_of(format_.order);
        std::array<std::byte, 16> pixel{};
        for (std::size_t i = 0; i < format_.channels(); ++i) {
            const Slot bits = encoded(colour[lane_named(components[i][0])]);
            std::memcpy(&pixel[i * size_of(element_)], &bits, size_of(element_));
        }
        memory_.write(by_, frame_, address_of(at), pixel.data(), format_.pixel_bytes());
    }

private:
    [[nodiscard]] bool suits_format() const {
        const bool for_floats =
            clc::info(static_cast<clc::Builtin>(by_.size)).types == clc::BuiltinTypes::float_;
        return for_floats != format_.holds_integers();
    }
    [[nodiscard]] std::int64_t size(unsigned axis) const {
        return static_cast<std::int64_t>(operands_[1 + axis]);
    }
    [[nodiscard]] bool contains(const PixelIndex& at) const {
        for (unsigned axis = 0; axis < axes_; ++axis)
            if (at[axis] < 0 || at[axis] >= size(axis)) return false;
        return true;
    }
    [[nodiscard]] Slot address_of(const PixelIndex& at) const {
        return moved(operands_[0], at[0] + size(0) * (at[1] + size(1) * at[2]), format_.pixel_bytes());
    }
    /// The most that an integer channel holds.
    [[nodiscard]] std::int64_t highest() const {
        return (std::int64_t{1} << (8 * size_of(element_) - (is_signed_integer(element_) ? 1 : 0))) - 1;
    }
    [[nodiscard]] std::int64_t lowest() const { return is_signed_integer(element_) ? -highest() - 1 : 0; }

    [[nodiscard]] Slot decoded(Slot bits) const {
        if (element_ == Type::f32) return bits;
        if (element_ == Type::f16) return to_slot(float_of_half(bits));
        auto number = static_cast<std::int64_t>(bits);
        if (number > highest()) number -= 2 * (highest() + 1);
        if (format_.holds_integers()) return static_cast<std::uint32_t>(number);
        return to_slot(std::max(static_cast<float>(number) / static_cast<float>(highest()), -1.0F));
    }

    [[nodiscard]] Slot encoded(Slot bits) const {
        if (element_ == Type::f32) return bits;
        if (element_ == Type::f16) return half_of(from_slot<float>(bits), clc::Rounding::nearest_even);
        double number =
            is_signed_integer(element_) ? from_slot<std::int32_t>(bits) : static_cast<double>(bits);
        if (!format_.holds_integers())
            number = std::nearbyint(from_slot<float>(bits) * static_cast<float>(highest()));
        if (std::isnan(number)) return 0;
        return static_cast<std::int64_t>(
            std::clamp(number, static_cast<double>(lowest()), static_cast<double>(highest())));
    }

    /// Outside the image, every stored channel is zero.
    [[nodiscard]] Channels fetch(const PixelIndex& at) const {
        Channels stored{};
        if (!contains(at)) return stored;
        std::array<std::byte, 16> pixel{};
        memory_.read(by_, frame_, address_of(at), pixel.data(), format_.pixel_bytes());
        for (std::size_t i = 0; i < format_.channels(); ++i) {
            std::memcpy(&stored[i], &pixel[i * size_of(element_)], size_of(element_));
            stored[i] = decoded(stored[i]);
        }
        return stored;
    }

    [[nodiscard]] std::int64_t layer(Slot coordinate, unsigned axis) const {
        const double number = by_.c != 0 ? std::nearbyint(double{from_slot<float>(coordinate)})
                                         : from_slot<std::int32_t>(coordinate);
        return static_cast<std::int64_t>(
            std::fmin(std::fmax(number, 0), static_cast<double>(size(axis) - 1)));
    }

    [[nodiscard]] float in_pixels(const ImageSampler& sampler, float s, unsigned axis) const {
        const auto extent = static_cast<float>(size(axis));
        if (sampler.repeats) s = s - std::floor(s);
        if (sampler.mirrors) s = std::fabs(s - 2 * std::nearbyint(0.5F * s));
        const float u = sampler.normalized ? s * extent : s;
        return std::isnan(u) ? -1 : std::clamp(u, -1.0F, extent + 1);
    }

    /// Samples the first `axes` axes, at the place that `at` has on the others.
    [[nodiscard]] Channels sample(const ImageSampler& sampler, const Slot* coordinates, unsigned axes,
                                  PixelIndex at) const {
        if (axes == 0) return fetch(at);
        const unsigned axis = axes - 1;
        const std::int64_t count = size(axis);
        const auto at_pixel = [&](std::int64_t i) {
            if (sampler.repeats && by_.c != 0) i += i < 0 ? count : i >= count ? -count : 0;
            at[axis] = sampler.border ? i : std::clamp<std::int64_t>(i, 0, count - 1);
            return sample(sampler, coordinates, axis, at);
        };
        if (by_.c == 0) return at_pixel(from_slot<std::int32_t>(coordinates[axis]));
        const float u = in_pixels(sampler, from_slot<float>(coordinates[axis]), axis);
        if (!sampler.linear || format_.holds_integers())
            return at_pixel(static_cast<std::int64_t>(std::floor(u)));

        const float first = std::floor(u - 0.5F);
        const float weight = (u - 0.5F) - first;
        Channels blend = at_pixel(static_cast<std::int64_t>(first));
        const Channels second = at_pixel(static_cast<std::int64_t>(first) + 1);
        for (std::size_t i = 0; i < blend.size(); ++i) {
            const auto x = from_slot<float>(blend[i]);
            blend[i] = to_slot(x + (from_slot<float>(second[i]) - x) * weight);
        }
        return blend;
    }

    const Instruction& by_;
    Slot* frame_;
    Memory& memory_;
    /// The pointer, the three sizes and the format come first.
    const Slot* operands_;
    ImageFormat format_;
    Type element_;
    unsigned axes_;
    unsigned dimensions_;
};

} // namespace

const Handler read_image = [](const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
    std::ranges::copy(ImageUse(*self, frame, memory).read(), frame + self->out);
    return go_on(self + 1, frame, memory, fuel);
};

const Handler write_image = [](const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
    ImageUse(*self, frame, memory).write();
    return go_on(self + 1, frame, memory, fuel);
};

} // namespace lazycl::reference::ins
