// Names from the parts of OpenCL that are left out. They are looked up only where nothing is declared under
// them.
#include "clc/parse/checker.hpp"

namespace lazycl::clc {
namespace {

struct RefusedPart {
    std::string_view reason;
    /// Each is a whole name, or a beginning and a `*`.
    std::string_view names;
};

constexpr RefusedPart refused_parts[] = {
    {"images and samplers are not supported",
     "image1d_* image2d_* image3d_* sampler_t read_image* write_image* get_image_* read_only write_only "
     "read_write __read_only __write_only __read_write CLK_ADDRESS_* CLK_FILTER_* CLK_NORMALIZED_*"},
    {"OpenCL C 2.0 is not supported",
     "generic __generic pipe queue_t clk_event_t ndrange_* reserve_id_t atomic_int atomic_uint atomic_long "
     "atomic_ulong atomic_float atomic_double atomic_flag* atomic_init atomic_load* atomic_store* "
     "atomic_fetch_* "
     "atomic_exchange* atomic_compare_* atomic_work_item_fence memory_order* memory_scope* work_group_* "
     "sub_group_* get_sub_group_* get_num_sub_groups get_max_sub_group_size get_global_linear_id "
     "get_local_linear_id get_enqueued_* enqueue_* get_default_queue to_global to_local to_private get_fence "
     "read_pipe write_pipe ctz ATOMIC_VAR_INIT _Atomic"},
    {"inline assembly needs math = native", "asm __asm __asm__"},
    {"a compiler's own built-ins need math = native", "__builtin_*"},
    {"it would make the result depend on the day", "__DATE__ __TIME__ __TIMESTAMP__"},
    {"complex numbers are not part of OpenCL C", "_Complex _Imaginary"},
};

} // namespace

std::string_view refusal(std::string_view name) {
    for (const RefusedPart& part : refused_parts) {
        for (std::string_view rest = part.names; !rest.empty();) {
            const std::string_view word = rest.substr(0, rest.find(' '));
            if (word.ends_with('*') ? name.starts_with(word.substr(0, word.size() - 1)) : name == word)
                return part.reason;
            rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        }
    }
    return {};
}

} // namespace lazycl::clc
