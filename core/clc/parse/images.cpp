// Images and samplers: their names, their parameters and their built-in functions.
//
// None of the names is a keyword or a macro, so a source that declares one for itself keeps its meaning.
#include "clc/parse/parser.hpp"

#include <algorithm>

namespace lazycl::clc {
namespace {

const CType* colour_type(Builtin builtin) {
    if (builtin == Builtin::read_imageh || builtin == Builtin::write_imageh)
        return numeric_type(Scalar::f16, 4);
    if (builtin == Builtin::read_imagef || builtin == Builtin::write_imagef)
        return numeric_type(Scalar::f32, 4);
    const bool with_sign = builtin == Builtin::read_imagei || builtin == Builtin::write_imagei;
    return numeric_type(integer_scalar(4, with_sign), 4);
}

} // namespace

std::size_t declared_parameters(const Function& function) {
    const auto is_image = [](const Variable* parameter) { return parameter->type->is_image(); };
    return function.parameters.size() - std::ranges::count_if(function.parameters, is_image);
}

Parser::Qualified Parser::image_or_sampler(std::string_view name) {
    // A sampler can't be changed, and being const lets its value be known where it is used.
    if (name == "sampler_t")
        return {.type = numeric_type(Scalar::u32), .qualifiers = {.is_const = true}, .is_sampler = true};
    if (!name.starts_with("image")) return {};
    for (auto kind = static_cast<unsigned>(ImageKind::image3d); kind > 0; --kind)
        if (name == name_of(static_cast<ImageKind>(kind)))
            return {image_type(static_cast<ImageKind>(kind), ImageAccess::read_only)};
    return {};
}

// access-qualifier: read_only | write_only | read_write
bool Parser::access_qualifier(std::optional<ImageAccess>& found) {
    if (!at_name()) return false;
    const std::string_view name = peek().text().substr(peek().text().starts_with("__") ? 2 : 0);
    for (const ImageAccess access :
         {ImageAccess::read_only, ImageAccess::write_only, ImageAccess::read_write}) {
        if (name != name_of(access) || typedef_name(peek())) continue;
        if (found.value_or(access) != access)
            checker_.fail(peek().location, "an image can't be both {} and {}", name_of(*found), name);
        found = access;
        take();
        return true;
    }
    return false;
}

void Parser::apply_access(Qualified& base, std::optional<ImageAccess> access, Location at) const {
    if (!base.type->is_image()) {
        if (access)
            checker_.fail(at, "only an image can be {}, not '{}'", name_of(*access), spelling(*base.type));
        return;
    }
    if (access) base.type = image_type(base.type->image, *access);
    // Some vendors take `global image2d_t`, since that is where the pixels are.
    if (base.qualifiers.space == AddressSpace::global) base.qualifiers.space = AddressSpace::private_;
}

void Parser::add_layouts(std::vector<Declarator>& parameters) {
    for (std::size_t i = 0, declared = parameters.size(); i < declared; ++i)
        if (parameters[i].declared.type->is_image())
            parameters.push_back(
                {.location = parameters[i].location, .declared = {numeric_type(Scalar::u32, 4)}});
}

void Parser::link_layouts(Function& function) {
    std::size_t next = declared_parameters(function);
    for (const Variable* parameter : function.parameters)
        if (parameter->type->is_image())
            const_cast<Variable*>(parameter)->layout = function.parameters[next++];
}

void Checker::check_image_use(const Expr& node) const {
    if (node.kind == ExprKind::variable || node.kind == ExprKind::load || node.kind == ExprKind::call ||
        node.kind == ExprKind::discard ||
        (node.kind == ExprKind::builtin && info(node.builtin).group == BuiltinGroup::image))
        return;
    const auto is_image = [](const Expr* operand) { return operand->type->is_image(); };
    if (node.type->is_image() || std::ranges::any_of(node.operands, is_image))
        fail(node.location, "an image can only be passed to a function");
}

const Expr* Checker::layout_of(const Expr* image) {
    return value(variable(*image->operands[0]->variable->layout, image->location));
}

const Expr* Checker::sampler_value(const Expr* sampler) {
    sampler = implicit(sampler, numeric_type(Scalar::u32), "as a sampler");
    const std::optional<Value> known = sampler->has_effects ? std::nullopt : evaluator.value(*sampler);
    return known ? constant(sampler->type, known->lanes[0], sampler->location) : sampler;
}

void Checker::complete_arguments(const Function& callee, Exprs& arguments) {
    for (std::size_t i = 0, declared = arguments.size(); i < declared; ++i) {
        if (callee.parameters[i]->is_sampler) arguments[i] = sampler_value(arguments[i]);
        if (arguments[i]->type->is_image()) arguments.push_back(layout_of(arguments[i]));
    }
}

const Expr* Checker::image_query(Builtin builtin, const Expr* image, Location at) {
    const ImageKind kind = image->type->image;
    const unsigned dimensions = axes_of(kind) - (has_layers(kind) ? 1 : 0);
    const auto word = [&](std::uint8_t lane) {
        return convert(swizzle(layout_of(image), {&lane, 1}, at), numeric_type(Scalar::i32));
    };
    const auto number = [&](std::uint64_t bits) { return constant(numeric_type(Scalar::i32), bits, at); };
    switch (builtin) {
    case Builtin::get_image_width: return word(0);
    case Builtin::get_image_height: return dimensions > 1 ? word(1) : nullptr;
    case Builtin::get_image_depth: return dimensions > 2 ? word(2) : nullptr;
    case Builtin::get_image_array_size:
        return has_layers(kind) ? convert(word(dimensions), numeric_type(Scalar::u64)) : nullptr;
    case Builtin::get_image_channel_order: return binary(Operator::bit_and, word(3), number(0xffff), at);
    case Builtin::get_image_channel_data_type: return binary(Operator::shift_right, word(3), number(16), at);
    default: break;
    }
    if (dimensions == 1) return nullptr;
    if (dimensions == 2) return vector_literal(numeric_type(Scalar::i32, 2), {word(0), word(1)}, false, at);
    return vector_literal(numeric_type(Scalar::i32, 4), {word(0), word(1), word(2), number(0)}, false, at);
}

const Expr* Checker::image_call(Builtin builtin, const Exprs& arguments, Location at) {
    if (arguments.empty() || !arguments[0]->type->is_image()) return nullptr;
    if (info(builtin).types == BuiltinTypes::none)
        return arguments.size() == 1 ? image_query(builtin, arguments[0], at) : nullptr;

    const CType& image = *arguments[0]->type;
    const bool writes = info(builtin).name.starts_with("write");
    const bool samples = !writes && arguments.size() == 3;
    if (arguments.size() != (writes || samples ? 3 : 2)) return nullptr;
    if (image.access == (writes ? ImageAccess::read_only : ImageAccess::write_only))
        fail(at, "'{}' can't {} a '{}'", info(builtin).name, writes ? "write to" : "read", spelling(image));
    if (samples && (image.access == ImageAccess::read_write || image.image == ImageKind::image1d_buffer))
        fail(at, "a '{}' is read without a sampler", spelling(image));

    const Expr* position = arguments[samples ? 2 : 1];
    const unsigned lanes = axes_of(image.image) == 3 ? 4 : axes_of(image.image);
    const CType* coordinates =
        numeric_type(samples && is_float(position->type->scalar) ? Scalar::f32 : Scalar::i32, lanes);
    if (position->type != coordinates && !position->type->is_scalar()) return nullptr;
    if (writes && arguments[2]->type != colour_type(builtin) && !arguments[2]->type->is_scalar())
        return nullptr;
    if (samples && !(arguments[1]->type->is_scalar() && is_integer(arguments[1]->type->scalar)))
        return nullptr;

    Exprs operands{arguments[0], layout_of(arguments[0])};
    if (!writes)
        operands.push_back(samples ? sampler_value(arguments[1])
                                   : constant(numeric_type(Scalar::u32), 0, at));
    operands.push_back(convert(position, coordinates));
    const CType* colour = colour_type(builtin);
    if (colour->scalar == Scalar::f16) builtin = writes ? Builtin::write_imagef : Builtin::read_imagef;
    if (writes) operands.push_back(convert(convert(arguments[2], colour), colour_type(builtin)));
    const Expr* call = make({.kind = ExprKind::builtin,
                             .builtin = builtin,
                             .has_effects = writes,
                             .location = at,
                             .type = writes ? void_type() : colour_type(builtin),
                             .operands = std::move(operands)});
    return writes ? call : convert(call, colour);
}

} // namespace lazycl::clc
