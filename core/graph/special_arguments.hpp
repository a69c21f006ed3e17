// Images, samplers and null pointers. A call that has one gets a copy of its kernel with the formats, the
// samplers and the nulls compiled in. To all that follows, an image is then a buffer and a value, and a null
// an empty buffer.
#pragma once

#include "graph/kernel_source.hpp"
#include "graph/node.hpp"

#include <list>

namespace lazycl::graph {

class SpecialArguments {
public:
    /// `given` has an entry for each parameter. Each special one is replaced by plain values that this object
    /// owns. Throws ArgumentError.
    SpecialArguments(const EnginePtr& engine, const KernelSource& general,
                     std::span<const Argument::Value*> given);

    KernelSourcePtr source;

private:
    /// These give what is compiled in.
    ImageFormat take_image(std::size_t position);
    [[nodiscard]] std::uint32_t sampler_at(std::size_t position) const;
    void take_null(const EnginePtr& engine, std::size_t position);
    [[noreturn]] void refuse(std::size_t position, std::string_view takes) const;

    const KernelSource& general_;
    std::span<const Argument::Value*> given_;
    std::list<Argument::Value> values_;
};

/// Of a node's parameter that is an image. Under the lock.
ImageLayout layout_of(Node& node, const clc::Parameter& image);
/// Throws ArgumentError unless the image has so many bytes.
void check_image_bytes(Node& node, const clc::Parameter& image, std::size_t bytes);

} // namespace lazycl::graph
