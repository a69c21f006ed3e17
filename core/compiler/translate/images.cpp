// Images. Each read or write is a call of images.cl, as compiled for that image's format and that sampler.
#include "clc/analysis/walk.hpp"
#include "compiler/translate/translator.hpp"

#include <fmt/core.h>

#include <mutex>

namespace lazycl::compiler {
namespace {

constexpr std::string_view images_text =
#include "images.cl.inc"
    ;

/// From the stored channels to a colour, and back.
std::pair<std::string_view, std::string_view> swizzles_of(ChannelOrder order) {
    switch (order) {
    case ChannelOrder::r: return {"c.x,0,0,1", "c"};
    case ChannelOrder::a: return {"0,0,0,c.x", "c.wwww"};
    case ChannelOrder::rg: return {"c.xy,0,1", "c"};
    case ChannelOrder::ra: return {"c.x,0,0,c.y", "c.xwww"};
    case ChannelOrder::rgb: return {"c.xyz,1", "c"};
    case ChannelOrder::bgra: return {"c.zyxw", "c.zyxw"};
    case ChannelOrder::argb: return {"c.yzwx", "c.wxyz"};
    case ChannelOrder::intensity: return {"c.xxxx", "c"};
    case ChannelOrder::luminance: return {"c.xxx,1", "c"};
    default: return {"c", "c"};
    }
}

std::string image_options(ImageKind kind, ImageFormat format, std::optional<std::uint32_t> sampler) {
    const Type element = format.element();
    const bool half = element == Type::f16;
    const bool with_sign = is_signed_integer(element);
    const bool scaled = !format.holds_integers() && !is_floating(element);
    const auto [swizzle, unswizzle] = swizzles_of(format.order);
    return fmt::format(
        "-DT={} -DC={} -DCHANNELS={} -DHALF={:d} -DONE={} -DFILTERS={:d} -DSWIZZLE={} "
        "-DUNSWIZZLE={} -DDIMENSIONS={} -DLAYERED={:d} -DSAMPLER={}",
        name_of(half ? Type::u16 : element),
        !format.holds_integers() ? "float"
        : with_sign              ? "int"
                                 : "uint",
        format.channels(), half, scaled ? all_ones(8 * size_of(element) - (with_sign ? 1 : 0)) : 0,
        !format.holds_integers(), swizzle, unswizzle, clc::axes_of(kind) - (clc::has_layers(kind) ? 1 : 0),
        clc::has_layers(kind), sampler ? std::to_string(*sampler & 0x2f) : "sampler");
}

const clc::Function& image_function(std::string_view name, const std::string& options) {
    struct Parsed {
        std::mutex mutex;
        std::map<std::string, std::shared_ptr<const clc::Program>> by_options;
    };
    // Never destroyed, since a compile in the background may outlive main().
    static auto* const parsed = new Parsed;
    const std::lock_guard lock{parsed->mutex};
    auto& program = parsed->by_options[options];
    if (!program)
        program = clc::compile({"images.cl", std::string(images_text), options}).kernels.front().program;
    return **std::ranges::find(program->functions, name, &clc::Function::name);
}

/// For a kernel that is shown, and has no call to take a format from.
ImageFormat typical_format(const clc::Parameter& image) {
    return {ChannelOrder::rgba, image.as_integers && !image.as_floats ? ChannelType::u32 : ChannelType::f32};
}

} // namespace

Knowledge knowledge_of(const clc::Kernel& kernel) {
    Knowledge known;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const clc::Parameter& parameter = kernel.parameters[i];
        if (parameter.image != ImageKind::none || parameter.sampler)
            known[i] = {&parameter, parameter.sampler};
    }
    return known;
}

std::optional<Known> FunctionTranslator::known(const Expr& argument) const {
    if (argument.kind == ExprKind::constant) return Known{.sampler = argument.bits};
    const clc::Variable* variable = clc::loaded_variable(argument);
    if (!variable || !variable->is_parameter || !known_.contains(variable->index)) return std::nullopt;
    return known_.at(variable->index);
}

Knowledge FunctionTranslator::passed_on(const Expr& call) const {
    Knowledge passed;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
        const clc::Variable& parameter = *call.function->parameters[i];
        if (!parameter.type->is_image() && !parameter.is_sampler) continue;
        if (const auto argument = known(*call.operands[i])) passed[i] = *argument;
    }
    return passed;
}

Lanes FunctionTranslator::image(const Expr& expr, std::vector<Lanes> values) {
    const Known image = known(*expr.operands[0]).value();
    const ImageFormat format = image.parameter->format.value_or(typical_format(*image.parameter));
    const bool writes = expr.type->is_void();
    if (format.holds_integers() == (clc::info(expr.builtin).types == clc::BuiltinTypes::float_))
        return writes ? Lanes{} : Lanes(4, b.constant(type_for(expr.type->scalar), 0));

    Lanes& position = values[writes ? 2 : 3];
    const std::string_view name = writes                        ? "lz_write"
                                  : is_float(position[0]->type) ? "lz_read_at_point"
                                                                : "lz_read_at_pixel";
    position.resize(4, b.constant(position[0]->type, 0));
    const std::optional<std::uint32_t> sampler =
        writes ? 0 : known(*expr.operands[2]).value_or(Known{}).sampler;
    const clc::Function& function =
        image_function(name, image_options(image.parameter->image, format, sampler));
    Lanes arguments;
    for (const Lanes& operand : values) arguments.insert(arguments.end(), operand.begin(), operand.end());
    // Each image gets a routine of its own, so that one which isn't inlined still touches a single object.
    return UnitTranslator::call(b, shared_.own_routine(function, {{0, image}}), std::move(arguments));
}

} // namespace lazycl::compiler
