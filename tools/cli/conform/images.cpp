// Images, samplers and null pointers.
#include "trial.hpp"

namespace lazycl::cli {
namespace {

constexpr const char* images_code = "opencl1.2:"
#include "images.cl.inc"
    ;

void check_sampling(Trial& trial) {
    const Blob pixels = trial.lz.wrap(std::vector<float>{1, 2, 4, 8, 16, 32, 64, 128});
    const ImageFormat red{ChannelOrder::r, ChannelType::f32};
    // clang-format off
    const std::vector<float> expected{
        32, 16, 8, 0, 1, 8,                 // the nearest pixel, inside and outside
        (2.5F + 40) / 2, 1 + 0x1p-20F, 32,  // filtered, with every bit of the weight, and against the border
        4.5F, 4,                            // repeated and mirrored
        6 + (96 - 6) / 4.0F, 1.5F, 16,      // in three dimensions, and in layers
        224, -1};
    // clang-format on
    trial.expect_equal(
        "reads", expected,
        trial.lz.call(images_code, {.global = 1, .kernel = "sampling"},
                      {out(expected.size()), image(pixels, {4, 2}, red), image(pixels, {2, 2, 2}, red),
                       image(pixels, {4, 2}, red),
                       sampler(Addressing::repeat, Filter::linear, Coordinates::normalized), nullptr, 0}));
}

void check_formats(Trial& trial) {
    const Runtime& lz = trial.lz;
    const Outputs written = lz.call_all(
        images_code, {.global = 1, .kernel = "formats"},
        {image(2, {ChannelOrder::argb, ChannelType::unorm8}), image(2, {ChannelOrder::ra, ChannelType::f16}),
         image(lz.wrap(std::vector<std::int16_t>{0, 0, -40, 7}), 2, {ChannelOrder::rg, ChannelType::i16}),
         image(lz.wrap(std::vector<std::uint8_t>{1, 2, 85, 4}), 1, {ChannelOrder::bgra, ChannelType::unorm8}),
         image(lz.wrap(std::vector<std::int8_t>{-128}), 1, {ChannelOrder::r, ChannelType::snorm8})});
    trial.expect_equal("bytes", std::vector<std::uint8_t>{4, 85, 2, 1, 255, 128, 255, 0}, written["bytes"]);
    trial.expect_equal("halves", std::vector<std::uint16_t>{0x3555, 0x7c00, 0x2404, 0x3555},
                       written["halves"].as(Type::u16));
    trial.expect_equal("shorts", std::vector<std::int16_t>{-32768, 7000, -40, 7}, written["shorts"]);
}

} // namespace

std::vector<Group> image_groups() {
    return {{"images: sampling", check_sampling}, {"images: formats", check_formats}};
}

} // namespace lazycl::cli
