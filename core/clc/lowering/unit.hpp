// One lowered program in the making: the user's functions, and all that they need.
#pragma once

#include "clc/lowering/helpers.hpp"
#include "clc/lowering/lowering.hpp"
#include "clc/lowering/nans.hpp"

namespace lazycl::clc {

/// How a kernel's function is fitted into the entry that calls it.
struct Variant {
    /// If not empty, the address space of each pointer parameter.
    std::vector<AddressSpace> spaces;
    /// Each pointer parameter points at the one element that the work-item touches.
    bool one_element = false;
    /// The count by which innermost loops are unrolled where the user gave none; 0 leaves it to the driver.
    unsigned unroll = 0;
    auto operator<=>(const Variant&) const = default;
};

/// What a function does, itself or through its callees.
struct Conduct {
    /// It takes `const lz_item* item` first.
    bool asks_for_item = false;
    /// The variables that the entry declares for it: see `Unit::in_entry`. They follow the item as
    /// parameters.
    std::vector<const Variable*> borrowed;
    /// It has a barrier.
    bool waits = false;
    /// It changes nothing but its own variables.
    bool pure = true;
};

/// The parts of an `lz_item`, which describes one of the user's work-items.
struct Item {
    std::array<std::string, 3> id{"0", "0", "0"};
    std::array<std::string, 3> size{"1", "1", "1"};
    std::array<std::string, 3> offset{"0", "0", "0"};
    std::string dimensions = "1";
};

constexpr std::string_view full_barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";

class Unit {
public:
    /// `punning`: the entry will itself view memory as several types.
    Unit(std::vector<const Kernel*> kernels, const DeviceInfo& device, bool punning = false);

    /// Defines it if need be, and returns its name.
    const std::string& function(const Function& function, const Variant& variant = {});
    [[nodiscard]] const Conduct& conduct(const Function& function) const { return conduct_.at(&function); }
    /// Only an entry can declare a `local` variable. It also declares the private memory of a called function
    /// that has a barrier: when such memory goes out of scope in one work-item, PoCL 5 reuses that of all.
    [[nodiscard]] bool in_entry(const Variable& variable) const { return in_entry_.contains(&variable); }
    const std::string& entry_name(const Variable& variable);
    /// Whether there is a barrier in it, or in a function that it calls.
    [[nodiscard]] bool waits(const Stmt& stmt) const;
    /// A call of the function, with what its conduct calls for put before `arguments`.
    Code call(const Function& function, const Variant& variant, const Code& item,
              std::vector<Code> arguments);

    [[nodiscard]] bool on_cpu() const { return device.kind == DeviceInfo::Kind::cpu; }
    /// Opens a loop of `id` over this work-item's share of `size` ids in one dimension. On a CPU each
    /// work-item takes such a run: the driver vectorises it without masks, and never compiles for a second
    /// local size.
    void open_run(Lines& lines, const std::string& id, const std::string& size, unsigned dimension);
    /// The statement that defines `item`.
    std::string define_item(const Item& item);
    /// Declares an entry's parameter for one that a kernel takes by value, and gives the argument for it.
    Code pass_value(const Variable& parameter, const std::string& name, std::vector<std::string>& parameters);
    /// Adds a function of the entry's own.
    void add(const Lines& lines) { definitions_ += "\n" + lines.text(); }
    /// The whole program, whose last function is the entry.
    Lowered finish(Form form, std::string entry);

    const DeviceInfo& device;
    const std::vector<const Function*> functions;
    const NanPlan nans;
    Declarations declarations;
    Helpers helpers{declarations, on_cpu()};
    Needs needs;

private:
    Conduct find_conduct(const Function& function);

    std::vector<const Kernel*> kernels_;
    std::map<const Function*, Conduct> conduct_;
    std::map<std::pair<const Function*, Variant>, std::string> names_;
    std::set<const Variable*> in_entry_;
    std::map<const Variable*, std::string> entry_names_;
    std::string definitions_;
    bool has_item_ = false;
};

/// Whether a pointer parameter may be declared `restrict`.
bool may_restrict(const Kernel& kernel, std::size_t parameter, const DeviceInfo& device);
std::vector<const Kernel*> kernels_of(const Fusion& fusion);
/// The elements that each work-item takes when these element-wise kernels run as one.
unsigned wide_width(const std::vector<const Kernel*>& kernels, const DeviceInfo& device);
Lowered lower_wide(const Kernel& kernel, const DeviceInfo& device);
Lowered fuse_wide(const Fusion& fusion, const DeviceInfo& device);
Lowered fuse_group(const Fusion& fusion, const DeviceInfo& device);

} // namespace lazycl::clc
