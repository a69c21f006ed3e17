// From typed trees to plain OpenCL C 1.2 in which nothing is left to the vendor.
// Everything here is a pure function, thread-safe, and safe on a small stack.
#pragma once

#include "clc/kernel.hpp"
#include "compiler/call.hpp"
#include "compiler/checks.hpp"
#include "compiler/schedule.hpp"

#include <lazycl/device_info.hpp>

namespace lazycl::compiler {

/// How a kernel's work-items are laid on the device's.
enum class Form : std::uint8_t {
    /// The kernel observes its group, and has exactly the groups that the user asked for.
    exact,
    /// Padded and guarded.
    padded,
    /// Element-wise in one dimension: several elements to a work-item, with wide loads and stores.
    wide,
    /// Several small calls in one work-group.
    group,
    /// For sizes that `padded` can't take: one dimension of 64-bit ids, taken apart by division.
    flat,
    /// A group runs a tile of work-items, and loads for them all.
    tiled,
    /// A chain that is no kernel, but a function for an op's kernel to call. See print/guest.cpp.
    guest,
};

/// What is done to one work-item's work, before the items are laid on the device's.
struct Shape {
    /// No buffer has 1 GiB or more, so an offset follows from its low 32 bits.
    bool has_small_buffers = false;
    Checks checks{};
    std::optional<Reordering> order{};
    auto operator<=>(const Shape&) const = default;
};

/// A kernel compiles once for each variant that it is run in, so calls of all sizes should share a few.
struct Variant {
    Form form = Form::padded;
    /// Only where we loop over a group's work-items ourselves: its size, and room for each `local` argument.
    std::array<std::size_t, 3> local{};
    std::vector<std::size_t> local_bytes{};
    Shape shape{};
    /// The `local` size doesn't divide the launch.
    bool uneven = false;
    /// Whether the rows of the launch are long enough to fill the lanes of a vector.
    bool fills_lanes = true;
    /// The kernel divides its id by so little that the quotient mostly changes within a vector.
    bool divides_finely = false;
    /// Of a chain: the checks of each step, or empty if none has any.
    std::vector<Checks> steps{};
    Tile tile{};
    /// The launch has too few work-items to hide the latency of memory.
    bool is_sparse = false;
    auto operator<=>(const Variant&) const = default;
};

/// How one call is run.
struct Fit {
    Variant variant;
    /// The work-items that the shaped kernel runs over.
    ForkSize fork;
    /// For the parameters that `Routine::add_word` gave the kernel, in order.
    std::vector<std::uint64_t> words{};
    /// The size of each `local` argument.
    std::vector<std::size_t> local_bytes{};
    bool operator==(const Fit&) const = default;
};

/// Parameters that the entry moves on by so many bytes before it reads them. It takes a ulong for each, after
/// the kernel's or the chain's own parameters.
struct Views {
    std::vector<std::size_t> positions;
    std::size_t own_parameters = 0;
    /// One of them may be aligned only for its elements.
    bool loose = false;
};

/// Ends `Lowered::options` if `has_alarm`.
constexpr std::string_view alarm_option = " -DLZ_ALARM";

/// The entry takes the kernel's own parameters (a chain's: see chain.hpp), then `Dispatch::hidden`, each a
/// ulong. No buffer that it writes is passed for a second parameter.
struct Lowered {
    std::string source;
    std::string options;
    std::string entry;
    Form form = Form::exact;
    /// If not 0, the entry takes one more global buffer after the hidden words: so many bytes of zeros.
    std::size_t lock_bytes = 0;
    /// Last of all it takes a buffer of four zeros, and changes them if the driver cut a loop short.
    bool has_alarm = false;
    /// Of all the entry's parameters together, with 8 for a pointer.
    std::size_t parameter_bytes = 0;
    /// Of a chain: if not 0, it takes a global buffer of this size, with any contents, before the hidden
    /// words.
    std::size_t scratch_bytes = 0;

    /// For `dispatch`: the elements to a work-item (wide) or the work-items wanted (group), the private
    /// memory of one of the device's work-items, and whether a kernel has a loop.
    std::size_t width = 1;
    std::size_t private_bytes = 0;
    bool loops = false;
    /// So many of the user's work-items may run as one vector.
    std::size_t lanes = 1;
    /// See `find_shared_columns`.
    bool shares_columns = false;
    /// See `Unit::notes`.
    std::vector<std::string> notes;
};

/// Whether the launch's second and third dimensions can be padded to few enough groups for the device.
bool has_room_for_groups(const ForkSize& fork, const DeviceInfo& device);
/// `fork.local` is set if the kernel observes its group, and all zero if not.
Form form_for(const clc::Kernel& kernel, const ForkSize& fork, const DeviceInfo& device);

class Study;
/// It does no work until it is consulted. The kernel and the device must be alive whenever it is.
std::shared_ptr<const Study> study(const clc::Kernel& kernel, const DeviceInfo& device,
                                   Bounds bounds = Bounds::off);
Fit fit(const Study& study, const Call& call);

/// Other ways to run a call than its plain fit.
struct Schedules {
    /// The most promising first.
    std::vector<Fit> fits;
    /// The first is all but certain to beat the plain fit.
    bool is_sure = false;
    /// The kernel may be run on zeros, and takes as long on them as on any data.
    bool may_be_timed = false;
    /// The rounds of the counted loops, over all work-items.
    std::uint64_t work = 0;
    /// Why a pass was left out, in the form of `Unit::notes`.
    std::vector<std::string> notes;
};
Schedules schedules(const Study& study, const Call& call, const Fit& plain);
/// Its schedule in a few words, which tell it from the call's others.
std::string describe(const Variant& variant);
/// Where `wide` gains nothing for a kernel by itself, the result is `padded`.
Lowered lower(const Study& study, const Variant& variant, const Views& views = {});

/// The most work-items of one of the device's groups whose private memory it has room for. Throws Unsupported
/// if that is too few for the user's `fork`.
std::size_t private_room(const Lowered& lowered, const ForkSize& fork, const DeviceInfo& device);

struct Dispatch {
    ForkSize fork;
    std::vector<std::uint64_t> hidden;
};

/// The launch that runs a call, which has at least one work-item.
/// `max_group_items` is the compiled kernel's limit. Throws as `private_room` does.
Dispatch dispatch(const Lowered& lowered, const Fit& fit, const DeviceInfo& device,
                  std::size_t max_group_items);

/// For people: one program with an entry for each kernel or, if `after` names a pass, the IR that the last
/// run of that pass left. Throws ArgumentError if it never ran.
std::string show(std::span<const clc::Kernel* const> kernels, const DeviceInfo& device,
                 std::string_view after);

} // namespace lazycl::compiler
