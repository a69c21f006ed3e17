#include "compiler/sums/accumulators.hpp"

namespace lazycl::compiler {

bool Accumulators::may_lie_close(Type type, const DeviceInfo& device) {
    return type == Type::f32 && device.atomics64 && device.kind == DeviceInfo::Kind::gpu;
}

Accumulators::Accumulators(Type type, const DeviceInfo& device, std::size_t elements,
                           std::optional<std::uint64_t> most_addends)
    : word_bytes(word_bytes_on(device)), words(digits(type) - word_bytes / 8) {
    // With fewer addends for each element, clearing and reading the added words would cost more than it
    // saves.
    constexpr std::size_t enough_addends = 16;
    if (may_lie_close(type, device) && most_addends && *most_addends / enough_addends >= elements) {
        // An addend is below 2^(23 + spacing) of its word's units, and a word holds less than 2^63.
        constexpr unsigned shifts = 254;
        for (unsigned close = 8; close <= 16 && *most_addends <= std::uint64_t{1} << (40 - close);
             close += 2) {
            spacing = close;
            words = (shifts + close - 1) / close;
        }
    }
    // Atomics on one cache line wait for each other, so a few elements lie apart. Many lie word by word, so
    // that addends of like size touch few lines in all. The gap keeps an element's words out of one set of a
    // cache.
    constexpr std::size_t few_elements = 8192, line = 128;
    const bool apart = elements <= few_elements;
    element_step = apart ? (words + 1) * word_bytes : word_bytes;
    word_step = apart ? word_bytes : (elements * word_bytes / line + 1) * line;
    bytes = header_bytes + (apart ? elements * element_step : (words + 1) * word_step);
    bytes = (bytes + piece_bytes - 1) / piece_bytes * piece_bytes;
}

std::string_view exact_source() {
    return
#include "exact.cl.inc"
        ;
}

} // namespace lazycl::compiler
