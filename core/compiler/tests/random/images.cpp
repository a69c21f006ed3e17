// Chains of calls that read and write images of any kind and format. The reads are among the values that the
// other generators choose from, so they land in every sort of expression and statement.
#include "images.hpp"

#include "statements.hpp"

namespace random_kernels {
namespace {

class ImageProgramWriter : Statements {
public:
    ImageProgramWriter(std::uint64_t seed, const Abilities& abilities) : Statements(seed, abilities) {
        program_.seed = seed;
        if (is_later) program_.options = "-cl-std=CL2.0";
    }

    Program write(unsigned kernels) && {
        define_commons();
        for (unsigned i = 1; i <= kernels; ++i) write_call(i == kernels || one_in(2));
        program_.kernels = kernels;
        program_.source = std::move(source);
        return std::move(program_);
    }

private:
    struct Picture {
        std::string type;
        unsigned axes = 1;
        lazycl::ImageLayout layout;
        std::pair<Program::Kind, std::size_t> pixels;

        [[nodiscard]] Shape colour() const {
            return {!layout.format.holds_integers()              ? f32
                    : is_signed_integer(layout.format.element()) ? i32
                                                                 : u32,
                    4};
        }
        [[nodiscard]] std::string suffix() const {
            return colour().is_float() ? "f" : colour().scalar == i32 ? "i" : "ui";
        }
        [[nodiscard]] Shape position(unsigned scalar) const { return {scalar, axes == 3 ? 4 : axes}; }
        [[nodiscard]] bool takes_sampler() const { return type != "image1d_buffer_t"; }
    };

    Picture any_picture() {
        constexpr std::pair<std::string_view, unsigned> kinds[] = {
            {"image1d_t", 1}, {"image1d_buffer_t", 1}, {"image1d_array_t", 2}, {"image2d_t", 2},
            {"image2d_t", 2}, {"image2d_array_t", 3},  {"image3d_t", 3}};
        const auto& orders = lazycl::detail::channel_orders;
        const auto& types = lazycl::detail::channel_types;
        const auto [type, axes] = kinds[below(std::size(kinds))];
        Picture picture{std::string(type), axes};
        for (unsigned axis = 0; axis < axes; ++axis)
            picture.layout.size[axis] = 1 + below(one_in(4) ? 40 / axes : 6);
        lazycl::ImageFormat& format = picture.layout.format;
        format = {orders[below(orders.size())].id, types[below(types.size())].id};
        if (one_in(3)) format.type = one_in(2) ? lazycl::ChannelType::f32 : lazycl::ChannelType::unorm8;
        picture.pixels = {Program::Kind::output, picture.layout.bytes()};
        return picture;
    }

    Picture filled(Picture picture) {
        const lazycl::Type element = picture.layout.format.element();
        const unsigned scalar = element == lazycl::Type::f32 ? f32
                                : size_of(element) == 4      ? u32
                                : size_of(element) == 2      ? u16
                                                             : u8;
        program_.inputs.push_back({scalar, picture.layout.bytes() / size_of(element)});
        picture.pixels = {Program::Kind::input, program_.inputs.size() - 1};
        return picture;
    }

    unsigned any_sampler() {
        const unsigned addressing = 2 * below(5);
        const unsigned filter = one_in(3) ? 0x10 : 0x20;
        return addressing + filter + (addressing > 4 && !one_in(4) ? 1 : below(2));
    }

    /// Mostly in or near the image, whether the sampler is normalised or not.
    std::string any_position(Shape shape) {
        if (one_in(5)) return value(shape, 1);
        std::string lanes;
        for (unsigned i = 0; i < shape.lanes; ++i) {
            lanes += fill("$(id * $ % $ - $)", {i == 0 ? "" : ", ", one_of({"1", "7", "11"}),
                                                one_of({"5", "13", "31"}), one_of({"0", "2", "6"})});
            if (shape.is_float()) lanes += one_of({" * 0.25f", " * 0.083f", " * 0.5f", " * 0.77f"});
        }
        return fill("($)($)", {shape.name(), lanes});
    }

    std::string any_read(const std::string& name, const Picture& picture) {
        if (!picture.takes_sampler() || one_in(8))
            return fill("read_image$($, $)", {picture.suffix(), name, any_position(picture.position(i32))});
        const Shape position = picture.position(one_in(4) ? i32 : f32);
        std::string function = "read_image" + picture.suffix();
        if (one_in(3)) {
            const std::string inner = std::exchange(function, fresh("sample"));
            source += fill("$ $($ picture, sampler_t sampler, $ at) { return $(picture, sampler, at); }\n",
                           {picture.colour().name(), function, picture.type, position.name(), inner});
        }
        std::string sampler = one_in(3) ? "given" : std::to_string(any_sampler());
        if (one_in(12)) sampler = fill("id % 2 ? $ : given", {sampler});
        return fill("$($, $, $)", {function, name, sampler, any_position(position)});
    }

    void add_argument(Program::Call& call, const Picture& picture) {
        call.arguments.push_back(picture.pixels);
        call.arguments.emplace_back(Program::Kind::image, pack(picture.layout));
    }

    void write_call(bool kept) {
        Picture result = any_picture();
        const bool updates = one_in(4);
        if (updates || one_in(4)) result = filled(result);
        const auto& size = result.layout.size;
        // One more than the image is wide, so that some writes fall outside it.
        Program::Call call{.kernel = fresh("k"), .global = {size[0] + 1, size[1], size[2]}, .kept = kept};
        items = (size[0] + 1) * size[1] * size[2];
        const Picture first = filled(any_picture());
        const Picture second = results_.empty() ? filled(any_picture()) : results_.back();
        for (const Picture& picture : {result, first, second}) add_argument(call, picture);
        call.arguments.insert(call.arguments.end(),
                              {{Program::Kind::number, any_sampler()},
                               {Program::Kind::output, 4 * items},
                               {one_in(2) ? Program::Kind::null : Program::Kind::output, 4 * items}});

        line(
            fill("kernel void $($ $ result, $ first, read_only $ second, sampler_t given, global uint* sums, "
                 "global int* maybe) {",
                 {call.kernel, updates ? "read_write" : "write_only", result.type, first.type, second.type}));
        line("const int4 own = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);");
        line("const int id = own.x + get_global_size(0) * (own.y + get_global_size(1) * own.z);");
        line("int counter = id; uint sum = get_image_width(first) + get_image_channel_order(second);");
        begin_scope();
        early_return = "{ sums[id] = sum; return; }";
        const std::string own = result.axes == 1 ? "own.x" : result.axes == 2 ? "own.xy" : "own";
        for (const auto& [name, picture] :
             {std::pair{"first", first}, {"first", first}, {"second", second}}) {
            const std::string pixel = fresh("pixel");
            line(fill("const $ $ = $;", {picture.colour().name(), pixel, any_read(name, picture)}));
            lvalues.push_back({pixel, picture.colour(), false});
        }
        output_latest(3);
        if (one_in(2)) lvalues.push_back({any_read("first", first), first.colour(), false});
        declare_plain();
        statement(1);
        for (unsigned writes = updates ? 2 : 1; writes > 0; --writes) {
            // The pixel past the edge would read its neighbour's, which is a race.
            const std::string old = fill(" + (own.x < get_image_width(result) ? read_image$(result, $) : 0)",
                                         {result.suffix(), own});
            line(fill("write_image$(result, $, ($)$);",
                      {result.suffix(), own, value(result.colour(), 1), updates ? old : ""}));
        }
        line("if (maybe) maybe[id] = counter;\nsums[id] = sum;\n}");
        finish_function();

        result.pixels = {Program::Kind::result, arguments_};
        results_.push_back(result);
        arguments_ += call.arguments.size() - 3;
        program_.calls.push_back(call);
    }

    Program program_;
    std::vector<Picture> results_;
    /// Of the calls so far.
    std::size_t arguments_ = 0;
};

} // namespace

Program generate_with_images(std::uint64_t seed, unsigned kernels, const Abilities& abilities) {
    return ImageProgramWriter(seed, abilities).write(kernels);
}

} // namespace random_kernels
