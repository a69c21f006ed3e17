// Resizes and sharpens a picture through images and samplers. A GPU's own filtering has weights of eight bits
// and a CPU's has not, so with a driver's images the two would give different pictures.
#include "command.hpp"

#include <lazycl/runtime.hpp>

#include <sstream>

namespace {

constexpr std::string_view code = "opencl1.2:"
#include "resize.cl.inc"
    ;

constexpr lazycl::ImageFormat rgb_bytes{lazycl::ChannelOrder::rgb, lazycl::ChannelType::unorm8};

lazycl::Image read_picture(const lazycl::Runtime& lz, const std::string& path) {
    const std::string bytes = command::read(path, std::size_t{1} << 31);
    std::istringstream header{bytes.starts_with("P6") ? bytes.substr(2, 65536) : ""};
    std::array<int, 3> numbers{};
    for (int& number : numbers) {
        for (std::string comment; (header >> std::ws).peek() == '#';) std::getline(header, comment);
        header >> number;
    }
    const auto [width, height, highest] = numbers;
    if (!header.good() || width < 1 || height < 1 || highest != 255)
        throw lazycl::FileError{"'" + path + "' is not a binary PPM file with a byte for each channel"};
    const auto pixels = std::as_bytes(std::span{bytes}).subspan(static_cast<std::size_t>(header.tellg()) + 3);
    const std::size_t wanted = lazycl::image({width, height}, rgb_bytes).layout.bytes();
    if (pixels.size() < wanted) throw lazycl::FileError{"'" + path + "' is cut short"};
    return lazycl::image(lz.wrap(lazycl::Type::u8, pixels.first(wanted)), {width, height}, rgb_bytes);
}

void program(const command::Words& words) {
    if (words.size() < 3 || words.size() > 4)
        throw lazycl::ArgumentError{"usage: resize IN.ppm OUT.ppm WIDTH [HEIGHT]"};
    const lazycl::Runtime lz;
    const lazycl::Image picture = read_picture(lz, words[0]);
    const auto& old = picture.layout.size;
    const std::size_t width = command::number(words, 2, 0);
    const std::size_t height = command::number(words, 3, std::max<std::size_t>(old[1] * width / old[0], 1));
    const auto taps = lazycl::vec((old[0] + width - 1) / width, (old[1] + height - 1) / height);

    const lazycl::Sizes size{width, height};
    const auto sampler = lazycl::sampler(lazycl::Addressing::mirrored_repeat, lazycl::Filter::linear,
                                         lazycl::Coordinates::normalized);
    const auto resized =
        lz.call(code, {.global = size, .kernel = "resize"}, {picture, sampler, taps, lazycl::image(size)});
    const auto sharpened = lz.call(code, {.global = size, .kernel = "sharpen"},
                                   {lazycl::image(resized, size), 0.5, lazycl::image(size, rgb_bytes)});

    const auto pixels = sharpened.view<std::uint8_t>();
    command::write(words[1], "P6\n" + std::to_string(width) + " " + std::to_string(height) + "\n255\n" +
                                 std::string{pixels.begin(), pixels.end()});
    std::puts(sharpened.digest().c_str());
}

} // namespace

int main(int count, char** words) { return command::run(count, words, program); }
