#include "array/kernel.hpp"

#include "graph/node.hpp"

#include <fmt/core.h>

namespace lazycl::array {

Launch launch_of(std::string_view kernel, DType dtype, const Sizes& global, std::string_view options) {
    return {.global = global,
            .kernel = std::string{kernel},
            .options = fmt::format("-DT={} -DREAL={:d} {}", spelling_of(dtype), is_real(dtype), options),
            .bounds = Bounds::off};
}

Blob filled(Blob output) {
    graph::Output& made = graph::Handles::output(output);
    const graph::ForestLock lock;
    made.overwritten = true;
    return output;
}

Outputs filled(Outputs outputs) {
    for (const auto& entry : outputs.entries) filled(entry.blob);
    return outputs;
}

Block Block::of(const Array& x, const std::array<std::int64_t, 3>& sizes) {
    const Strided source = strided(x);
    const auto layout = reshaped(source.layout, x.shape(), {sizes.begin(), sizes.end()});
    if (!layout) return dense(x.blob(), sizes);
    return {source.blob, sizes, layout->offset, {layout->strides[0], layout->strides[1], layout->strides[2]}};
}

Block Block::dense(Blob blob, const std::array<std::int64_t, 3>& sizes) {
    return {std::move(blob), sizes, 0, {sizes[1] * sizes[2], sizes[2], 1}};
}

Block Block::matrices(const Array& x, Shape batch) {
    const std::array sizes{count_of(batch), size_back(x, 2), size_back(x, 1)};
    batch.insert(batch.end(), {sizes[1], sizes[2]});
    strided(x); // or the broadcast expression would become a blob
    return of(broadcast_to(x, batch), sizes);
}

void Block::pass(std::vector<Argument>& arguments) const {
    arguments.insert(arguments.end(), {blob, offset, strides[0], strides[1], strides[2]});
}

bool Block::is_whole() const {
    return static_cast<std::int64_t>(blob.size()) == count_of(sizes) &&
           is_dense({offset, {strides.begin(), strides.end()}}, {sizes.begin(), sizes.end()});
}

Shape batch_of(const Array& x) { return {x.shape().begin(), x.shape().end() - 2}; }

} // namespace lazycl::array
