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
    {"depth, multisampled and mipmapped images are not supported",
     "image2d_depth_t image2d_array_depth_t image2d_msaa_* image2d_array_msaa_* get_image_num_*"},
    {"pipes are not supported", "pipe reserve_id_t read_pipe write_pipe reserve_* commit_* get_pipe_* "
                                "is_valid_reserve_id work_group_reserve_* "
                                "work_group_commit_* sub_group_reserve_* sub_group_commit_*"},
    {"enqueueing from a device is not supported",
     "queue_t clk_event_t ndrange_* enqueue_* get_default_queue get_kernel_* create_user_event"},
    {"only sub-group functions that all of a sub-group calls are supported",
     "sub_group_ballot* sub_group_inverse_ballot sub_group_non_uniform_* sub_group_clustered_* "
     "sub_group_elect "
     "sub_group_broadcast_first intel_sub_group_*"},
    {"use atomic_int and its like", "_Atomic"},
    {"inline assembly needs math = native", "asm __asm __asm__"},
    {"a compiler's own built-ins need math = native", "__builtin_*"},
    {"it would make the result depend on the day", "__DATE__ __TIME__ __TIMESTAMP__"},
    {"complex numbers are not part of OpenCL C", "_Complex _Imaginary"},
};

constexpr std::string_view later_names =
    "generic __generic atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double "
    "atomic_size_t "
    "atomic_intptr_t atomic_uintptr_t atomic_ptrdiff_t atomic_flag* atomic_init atomic_load* atomic_store* "
    "atomic_fetch_* atomic_exchange* atomic_compare_* atomic_work_item_fence memory_order* memory_scope* "
    "work_group_* sub_group_* get_sub_group_* get_num_sub_groups get_max_sub_group_size get_global_linear_id "
    "get_local_linear_id get_enqueued_* to_global to_local to_private get_fence ctz ATOMIC_VAR_INIT "
    "ATOMIC_FLAG_INIT";

bool is_among(std::string_view name, std::string_view names) {
    while (!names.empty()) {
        const std::string_view word = names.substr(0, names.find(' '));
        if (word.ends_with('*') ? name.starts_with(word.substr(0, word.size() - 1)) : name == word)
            return true;
        names.remove_prefix(std::min(word.size() + 1, names.size()));
    }
    return false;
}

} // namespace

bool is_later_name(std::string_view name) { return is_among(name, later_names); }

std::string_view refusal(std::string_view name, unsigned version) {
    for (const RefusedPart& part : refused_parts)
        if (is_among(name, part.names)) return part.reason;
    return version < 200 && is_later_name(name) ? "it is OpenCL C 2.0, and needs the option -cl-std=CL2.0"
                                                : "";
}

} // namespace lazycl::clc
