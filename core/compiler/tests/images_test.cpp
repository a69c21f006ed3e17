// Images, samplers and null pointers on the suite's backend. `conform` has the rules' known answers, and the
// random kernels compare every combination with `reference`.
#include "tests/support.hpp"

#include <lazycl/job.hpp>
#include <lazycl/record.hpp>

#include <fmt/core.h>

#include <cmath>
#include <random>
#include <set>

namespace {

using namespace lazycl;
using test::check_equal;
using test::check_throws;

constexpr const char* image_copy = R"(opencl1.2:(image2d_t in, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, at));
})";

constexpr const char* optional_sum = R"(opencl1.2:(global int* copy, global int* out, global const int* x,
                                                   constant int* y) {
    size_t i = get_global_id(0);
    if (copy) copy[i] = x[i];
    out[i] = x[i] + (y != NULL ? y[i] : 100);
})";

/// Every T, and what it stands for as a normalised channel.
template <class T>
std::pair<std::vector<T>, std::vector<float>> normalized_values() {
    using Limits = std::numeric_limits<T>;
    std::pair<std::vector<T>, std::vector<float>> values;
    for (int x = Limits::is_signed ? -Limits::max() - 1 : 0; x <= Limits::max(); ++x) {
        values.first.push_back(static_cast<T>(x));
        values.second.push_back(std::max(static_cast<float>(x) / Limits::max(), -1.0F));
    }
    return values;
}

} // namespace

BOOST_AUTO_TEST_SUITE(images)

BOOST_AUTO_TEST_CASE(every_normalised_value_is_the_rounded_quotient_and_comes_back) {
    const Runtime lz;
    const char* const code = R"(opencl1.2:
        void both(image1d_t in, write_only image1d_t back, global float* out) {
            int i = get_global_id(0);
            if (i < get_image_width(in)) write_imagef(back, i, out[i] = read_imagef(in, i).x);
        }
        #define THREE(n) image1d_t in##n, write_only image1d_t back##n, global float* out##n
        #define RUN(n) both(in##n, back##n, out##n);
        kernel void k(THREE(0), THREE(1), THREE(2), THREE(3)) { RUN(0) RUN(1) RUN(2) RUN(3) })";
    std::vector<Argument> arguments;
    std::vector<Blob> expected;
    const auto add = [&](auto values, ChannelType type) {
        auto& [stored, meant] = values;
        const ImageFormat format{ChannelOrder::r, type};
        arguments.insert(arguments.end(), {image(lz.wrap(stored), stored.size(), format),
                                           image(stored.size(), format), out(stored.size())});
        if (stored[0] != 0) ++stored[0]; // the two lowest both mean -1
        expected.insert(expected.end(), {lz.wrap(stored), lz.wrap(meant)});
    };
    add(normalized_values<std::uint8_t>(), ChannelType::unorm8);
    add(normalized_values<std::int8_t>(), ChannelType::snorm8);
    add(normalized_values<std::uint16_t>(), ChannelType::unorm16);
    add(normalized_values<std::int16_t>(), ChannelType::snorm16);
    const Outputs outputs = lz.call_all(code, {.global = 65536}, arguments);
    for (std::size_t i = 0; i < expected.size(); ++i)
        BOOST_TEST(outputs.entries[i].blob.digest() == expected[i].digest(), outputs.entries[i].name);
}

BOOST_AUTO_TEST_CASE(channel_orders_are_the_standards) {
    const Runtime lz{{.backend = "reference"}};
    using enum ChannelOrder;
    const std::pair<ChannelOrder, std::vector<float>> colours[] = {
        {r, {2, 0, 0, 1}},         {a, {0, 0, 0, 2}},        {rg, {2, 3, 0, 1}},   {ra, {2, 0, 0, 3}},
        {rgb, {2, 3, 4, 1}},       {rgba, {2, 3, 4, 5}},     {bgra, {4, 3, 2, 5}}, {argb, {3, 4, 5, 2}},
        {intensity, {2, 2, 2, 2}}, {luminance, {2, 2, 2, 1}}};
    for (const auto& [order, colour] : colours) {
        const ImageFormat format{order, ChannelType::f32};
        const Blob stored = lz.wrap(std::vector<float>{2, 3, 4, 5}).slice(0, format.channels());
        check_equal(lz.call(image_copy, {.global = 1}, {image(stored, 1, format), image(1)}), colour);
        check_equal(lz.call(image_copy, {.global = 1}, {image(lz.wrap(colour), 1), image(1, format)}),
                    stored.to_vector<float>());
    }
}

// The driver's images are the oracle for the strict ones, and the reverse.
BOOST_AUTO_TEST_CASE(native_images_agree_within_their_filtering_error) {
    const Runtime lz;
    if (!lz.device().images) return;
    const Runtime reference{{.backend = "reference"}};
    const char* const code = R"(opencl1.2:(write_only image2d_t out, image2d_t plane, image3d_t cube,
                                           image2d_array_t layers, image1d_t row, image1d_array_t rows,
                                           image1d_buffer_t words, sampler_t sampler, global const float4* points) {
        int i = get_global_id(0);
        float4 at = points[i];
        write_imagef(out, (int2)(i, 0), read_imagef(plane, sampler, at.xy));
        write_imagef(out, (int2)(i, 1), read_imagef(cube, sampler, at));
        write_imagef(out, (int2)(i, 2), read_imagef(layers, sampler, (float4)(at.xy, i % 5 - 1, 0)));
        write_imagef(out, (int2)(i, 3), read_imagef(row, sampler, at.x));
        write_imagef(out, (int2)(i, 4), read_imagef(rows, sampler, (float2)(at.x, i % 15 - 1)));
        write_imagef(out, (int2)(i, 5), read_imagef(words, i % 60));
    })";
    constexpr std::size_t count = 200;
    std::mt19937 random(5);
    std::vector<std::uint8_t> channels(4 * 60);
    for (auto& channel : channels) channel = random();
    const Blob pixels = lz.wrap(channels);
    const ImageFormat bytes{ChannelOrder::rgba, ChannelType::unorm8};
    using enum Addressing;
    for (const auto& [addressing, coordinates] : {std::pair{clamp, Coordinates::pixels},
                                                  {clamp_to_edge, Coordinates::pixels},
                                                  {clamp, Coordinates::normalized},
                                                  {repeat, Coordinates::normalized},
                                                  {mirrored_repeat, Coordinates::normalized}}) {
        // Odd multiples of 1/128 are never near a pixel's edge, where the nearest one would be a matter of
        // rounding.
        std::vector<float> points(4 * count);
        for (float& x : points)
            x = static_cast<float>(2 * (random() % (coordinates == Coordinates::pixels ? 448 : 192)) + 1) /
                    128 -
                1;
        for (const Filter filter : {Filter::nearest, Filter::linear}) {
            const std::vector<Argument> arguments{image({count, 6}),
                                                  image(pixels, {10, 6}, bytes),
                                                  image(pixels, {5, 4, 3}, bytes),
                                                  image(pixels, {5, 4, 3}, bytes),
                                                  image(pixels, 60, bytes),
                                                  image(pixels, {5, 12}, bytes),
                                                  image(pixels, 60, bytes),
                                                  sampler(addressing, filter, coordinates),
                                                  lz.wrap(points)};
            const auto native =
                lz.call(code, {.global = count, .math = Math::native}, arguments).to_vector<float>();
            const auto strict = reference.call(code, {.global = count}, arguments).to_vector<float>();
            std::array<float, 6> worst{};
            for (std::size_t i = 0; i < strict.size(); ++i)
                worst[i / (4 * count)] = std::max(std::fabs(native[i] - strict[i]), worst[i / (4 * count)]);
            // PoCL 3.1 normalises an array's layer too, which the standard doesn't.
            if (coordinates == Coordinates::normalized && lz.device().kind != DeviceInfo::Kind::gpu)
                worst[2] = worst[4] = 0;
            for (std::size_t row = 0; row < worst.size(); ++row)
                BOOST_TEST(worst[row] <= (filter == Filter::linear ? 3.0F / 256 : 1e-6F),
                           fmt::format("addressing {}, filter {}, image {}: off by {}",
                                       static_cast<int>(addressing), static_cast<int>(filter), row,
                                       worst[row]));
        }
    }
}

BOOST_AUTO_TEST_CASE(a_null_pointer_can_be_tested_for) {
    const Runtime lz;
    const Blob x = lz.wrap(test::counting(3));
    for (const Math math : {Math::strict, Math::native}) {
        if (math == Math::native && !lz.device().null_buffers) continue;
        const Launch launch{.global = 3, .math = math};
        check_equal(lz.call(optional_sum, launch, {nullptr, out(3), x, nullptr}), std::vector{100, 101, 102});
        const Outputs both = lz.call_all(optional_sum, launch, {out(3), out(3), x, x});
        check_equal(both["copy"], test::counting(3));
        check_equal(both["out"], std::vector{0, 2, 4});
    }
    check_throws<ArgumentError>(
        [&] {
            return lz.call(optional_sum, {.global = 3}, {nullptr, out(3), nullptr, x});
        },
        {"'x'", "null"});
    check_throws<ArgumentError>([&] { test::add(lz, x, nullptr); }, {"'k'", "but got null"});
}

BOOST_AUTO_TEST_CASE(a_port_without_images_or_nulls_runs_strict_calls_and_refuses_native_ones) {
    const auto port = std::make_shared<test::Relay>();
    port->claimed.images = port->claimed.null_buffers = false;
    port->before_prepare = [](const KernelCode& code) { BOOST_CHECK(code.special.empty()); };
    const Runtime lz{port};
    const Blob x = lz.wrap(test::counting(3));
    const Image colour = image(lz.wrap(std::vector<float>{1, 2, 3, 4}), 1);
    const auto copy = [&](Math math) {
        return lz.call(image_copy, {.global = 1, .math = math}, {colour, image(1, {ChannelOrder::bgra})});
    };
    const auto sum = [&](Math math) {
        return lz.call(optional_sum, {.global = 3, .math = math}, {nullptr, out(3), x, nullptr});
    };
    check_equal(copy(Math::strict), std::vector<float>{3, 2, 1, 4});
    check_equal(sum(Math::strict), std::vector{100, 101, 102});
    check_throws<Unsupported>([&] { lz.eval({copy(Math::native)}); }, {"no images", "strict"});
    check_throws<Unsupported>([&] { lz.eval({sum(Math::native)}); }, {"no null pointers"});
}

BOOST_AUTO_TEST_CASE(a_source_may_use_the_names_for_itself) {
    const Runtime lz{{.backend = "reference"}};
    const char* const code = R"(opencl1.2:
        #ifdef CLK_FILTER_LINEAR
        #error
        #endif
        enum { CLK_RGBA = 5 };
        typedef short sampler_t, write_only;
        typedef struct { int width; } image2d_t;
        int get_image_width(image2d_t i) { return i.width; }
        __attribute__((overloadable)) int read_imagei(image2d_t i, long x) { return x; }
        kernel void k(global int* out, sampler_t s) {
            const write_only read_only = 3;
            image2d_t i = {20};
            *out = CLK_RGBA + read_only + get_image_width(i) + read_imagei(i, s);
        })";
    check_equal(lz.call(code, {.global = 1}, {out(1), 100}), std::vector{128});
}

BOOST_AUTO_TEST_CASE(wrong_arguments_are_refused_at_the_call) {
    const Runtime lz{{.backend = "reference"}};
    const Blob pixel = lz.wrap(std::vector<float>(4));
    const auto refused = [&](const Argument::Value& in, std::string_view words) {
        check_throws<ArgumentError>(
            [&] {
                return lz.call(image_copy, {.global = 1}, {in, image(1)});
            },
            {words});
    };
    refused(pixel, "'read_only image2d_t' and takes an image");
    refused(nullptr, "but got null");
    refused(image(1), "an image with pixels");
    refused(image(pixel, {2, 1}), "2 pixels of rgba float, which is 32 bytes, but its blob has 16");
    refused(image(pixel, {1, 1, 4}, {ChannelOrder::r}), "two sizes");
    refused(image(pixel, 4, {ChannelOrder::rgba, ChannelType::unorm8}),
            "kept as uchar, but the blob holds float");
    refused(image(pixel.as(Type::i32), 1, {ChannelOrder::rgba, ChannelType::i32}), "uses it as floats");
    refused(Image{pixel, {{0, 1, 1}}}, "from 1 to 2^30");
    refused(Image{pixel, {.format = {static_cast<ChannelOrder>(7)}}}, "no image format");
    check_throws<ArgumentError>([&] { return lz.call(image_copy, {.global = 1}, {image(pixel, 1)}); },
                                {"'out'", "missing"});
    check_throws<ArgumentError>(
        [&] {
            return lz.call(image_copy, {.global = 1}, {image(pixel, 1), image(1), 1});
        },
        {"3 arguments were given for 2"});
    check_throws<ArgumentError>([] { image({1 << 16, 1 << 16}); }, {"fewer than 2^32"});
    check_throws<ArgumentError>([] { image({-1, 1}); }, {"not -1"});
    check_throws<ArgumentError>(
        [&] {
            return lz.call("opencl1.2:(global int* out, sampler_t s) {}", {.global = 1}, {out(1), 3});
        },
        {"'sampler_t'"});
}

BOOST_AUTO_TEST_CASE(a_recorded_function_takes_new_pixels_samplers_and_nulls) {
    const Runtime lz{{.backend = "reference"}};
    const char* const code =
        R"(opencl1.2:(global float* out, image1d_t in, sampler_t sampler, constant float* more) {
        *out = read_imagef(in, sampler, 1.25f).x + (more ? *more : 0);
    })";
    const auto number_of = [](Filter filter) {
        return std::get<std::uint64_t>(sampler(Addressing::clamp, filter).value);
    };
    for (const bool with_null : {false, true}) {
        const auto read = lz.record([&](const Blob& pixels, Varying<std::uint64_t> bits) {
            return lz.call(code, {.global = 1},
                           {out(1), image(pixels, 2, {ChannelOrder::r}), bits,
                            with_null ? Argument::Value{nullptr} : pixels});
        });
        for (const float second : {4.0F, 8.0F, 12.0F}) {
            const Blob pixels = lz.wrap(std::vector{0.0F, second});
            check_equal(read(pixels, number_of(Filter::nearest)), std::vector{second});
            check_equal(read(pixels, number_of(Filter::linear)), std::vector{0.75F * second});
        }
    }
}

BOOST_AUTO_TEST_CASE(reference_sees_a_race_on_a_pixel) {
    const Runtime lz{{.backend = "reference"}};
    const Blob raced =
        lz.call("opencl1.2:(write_only image1d_t out) { write_imagef(out, 0, get_global_id(0)); }",
                {.global = 2}, {image(1)});
    check_throws<KernelFault>([&] { lz.eval({raced}); }, {"data race", "image 'out'"});
}

BOOST_AUTO_TEST_CASE(a_job_file_holds_them_and_ids_tell_them_apart) {
    const Runtime lz{{.backend = "reference"}};
    const Job job = load_job(lz, std::string(std::getenv("LAZYCL_TESTDATA")) + "/jobs/image.json");
    check_equal(remake(lz, job.blobs())[0], std::vector<std::uint8_t>{51, 153});

    const Blob pixels = lz.wrap(std::vector<float>(8));
    std::set<std::string> ids;
    for (const Image& in :
         {image(pixels, {2, 1}), image(pixels, {1, 2}), image(pixels, {2, 1}, {ChannelOrder::bgra})})
        for (const Image& out : {image(2), image({1, 2}), image(2, {ChannelOrder::argb}), image(pixels, 2)})
            ids.insert(merkle_ids({lz.call(image_copy, {.global = 1}, {in, out})})[0]);
    BOOST_TEST(ids.size() == 12);
}

BOOST_AUTO_TEST_SUITE_END()
