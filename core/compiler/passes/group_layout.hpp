// Where the buffers of a fused group are while its steps run.
#pragma once

#include "compiler/chain.hpp"

namespace lazycl::compiler {

struct Placement {
    enum class Kind : std::uint8_t { parameter, local, scratch };
    Kind kind = Kind::parameter;
    std::size_t offset = 0;
    /// The steps that need it.
    std::size_t first = SIZE_MAX;
    std::size_t last = 0;
    std::size_t readers = 0;
    /// Every step can take it in local memory.
    bool movable = true;
};

class GroupLayout {
public:
    /// `room` is the local memory that may be used.
    GroupLayout(const Chain& chain, std::size_t room);

    std::vector<Placement> placements;
    std::size_t local_bytes = 0;
    std::size_t scratch_bytes = 0;

private:
    void note_uses(std::size_t step);
    /// Puts the buffer at the lowest place that nothing else needs at the same time, if that is within
    /// `room`.
    bool settle(std::size_t index, Placement::Kind kind, std::size_t room, std::size_t& used);

    const Chain& chain_;
};

} // namespace lazycl::compiler
