#include "device/special_args.hpp"

#include <algorithm>
#include <cstring>

namespace lazycl::device {

std::size_t describe_special_args(const DependOp& op, std::span<lazycl_arg> args,
                                  std::vector<lazycl_image>& images) {
    const auto& special = op.code->special;
    images.resize(std::ranges::count(special, SpecialArg::Kind::image, &SpecialArg::kind));
    const std::size_t own = op.args.size() - images.size();
    std::size_t next = 0;
    for (const auto& [kind, position, image_kind] : special) {
        lazycl_arg& arg = args[position];
        if (kind != SpecialArg::Kind::image) {
            arg.kind = kind == SpecialArg::Kind::null ? LAZYCL_ARG_NULL : LAZYCL_ARG_SAMPLER;
            continue;
        }
        ImageLayout layout;
        std::memcpy(&layout, args[own + next].value, sizeof layout);
        arg.kind = LAZYCL_ARG_IMAGE;
        arg.image = &(images[next++] = {sizeof(lazycl_image),
                                        static_cast<std::uint32_t>(image_kind),
                                        static_cast<std::uint32_t>(layout.format.order),
                                        static_cast<std::uint32_t>(layout.format.type),
                                        std::get<LockPar>(op.args[position]).lock != Lock::read ? 1 : 0,
                                        {layout.size[0], layout.size[1], layout.size[2]}});
    }
    return own;
}

} // namespace lazycl::device
