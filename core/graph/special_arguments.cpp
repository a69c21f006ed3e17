#include "graph/special_arguments.hpp"

#include "clc/tree/types.hpp"
#include "graph/binding.hpp"
#include "graph/by_value.hpp"
#include "graph/image_arguments.hpp"

namespace lazycl::graph {

SpecialArguments::SpecialArguments(const EnginePtr& engine, const KernelSource& general,
                                   std::span<const Argument::Value*> given)
    : general_(general), given_(given) {
    const auto parameters = general.kernel->declared_parameters();
    std::vector<std::uint32_t> fixed(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const clc::Parameter& parameter = parameters[i];
        const bool is_buffer =
            parameter.kind == clc::Parameter::Kind::input || parameter.kind == clc::Parameter::Kind::output;
        if (parameter.image != ImageKind::none) {
            fixed[i] = std::bit_cast<std::uint32_t>(take_image(i));
        } else if (parameter.is_sampler) {
            fixed[i] = sampler_at(i);
        } else if (is_buffer && given[i] != nullptr && std::holds_alternative<std::nullptr_t>(*given[i])) {
            take_null(engine, i);
            fixed[i] = 1;
        }
    }
    source = specialized(general, fixed, [&](clc::Kernel& kernel) {
        for (std::size_t i = 0; i < fixed.size(); ++i) {
            clc::Parameter& parameter = kernel.parameters[i];
            if (parameter.image != ImageKind::none) {
                parameter.type = parameter.format.emplace(std::bit_cast<ImageFormat>(fixed[i])).element();
            } else if (parameter.is_sampler) {
                parameter.sampler = fixed[i];
            } else if (fixed[i] != 0) {
                parameter.is_null = true;
                kernel.elementwise = false;
            }
        }
    });
}

void SpecialArguments::refuse(std::size_t position, std::string_view takes) const {
    const clc::Parameter& parameter = general_.kernel->parameters[position];
    if (given_[position] == nullptr)
        refuse_call(general_.label, "parameter '{}' ('{}') is missing. It takes {}.", parameter.name,
                    parameter.spelling, takes);
    refuse_call(general_.label, "parameter '{}' is '{}' and takes {}, but got {}.", parameter.name,
                parameter.spelling, takes, describe(*given_[position]));
}

ImageFormat SpecialArguments::take_image(std::size_t position) {
    const clc::Parameter& parameter = general_.kernel->parameters[position];
    const auto* image = std::get_if<Image>(given_[position]);
    if (image == nullptr) refuse(position, "an image, which has a size and a format");
    const auto& [size, format] = image->layout;
    check_layout(image->layout);
    if (!image->pixels && parameter.kind == clc::Parameter::Kind::input)
        refuse(position, "an image with pixels");
    const unsigned axes = clc::axes_of(parameter.image);
    if (std::any_of(size.begin() + axes, size.end(), [](std::uint32_t length) { return length != 1; }))
        refuse(position, axes == 1 ? "an image with one size" : "an image with two sizes");
    if (parameter.as_floats != parameter.as_integers && parameter.as_integers != format.holds_integers())
        refuse(position,
               parameter.as_floats
                   ? "float, half or normalised channels, since the kernel uses it as floats"
                   : "integer channels that are not normalised, since the kernel uses it as integers");

    given_[position] = image->pixels ? &values_.emplace_back(image->pixels)
                                     : &values_.emplace_back(bytes(image->layout.bytes()));
    given_[parameter.layout] =
        &values_.emplace_back(vec(size[0], size[1], size[2], std::bit_cast<std::uint32_t>(format)));
    return format;
}

std::uint32_t SpecialArguments::sampler_at(std::size_t position) const {
    const auto* number = std::get_if<Number>(given_[position]);
    const auto bits = number != nullptr ? convert(*number, Type::u32) : std::nullopt;
    if (!bits || !is_sampler(*bits)) refuse(position, "what sampler() makes");
    return *bits;
}

void SpecialArguments::take_null(const EnginePtr& engine, std::size_t position) {
    given_[position] = general_.kernel->parameters[position].kind == clc::Parameter::Kind::output
                           ? &values_.emplace_back(bytes(0))
                           : &values_.emplace_back(leaf(engine, Type::bytes, std::span<const std::byte>{}));
}

ImageLayout layout_of(Node& node, const clc::Parameter& image) {
    std::array<std::byte, sizeof(ImageLayout)> value{};
    copy_value(node, image.layout, value);
    return std::bit_cast<ImageLayout>(value);
}

void check_image_bytes(Node& node, const clc::Parameter& image, std::size_t bytes) {
    const ImageLayout layout = layout_of(node, image);
    if (bytes != layout.bytes())
        refuse_call(node.kernel().label, "the image '{}' has {}, which is {} bytes, but its blob has {}.",
                    image.name, describe(layout), layout.bytes(), bytes);
}

} // namespace lazycl::graph
