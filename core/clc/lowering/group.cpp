// Small calls as one kernel that a single work-group runs, step after step with barriers between.
#include "clc/analysis/analysis.hpp"
#include "clc/lowering/unit.hpp"

#include <algorithm>
#include <utility>

namespace lazycl::clc {
namespace {

using FusedBuffer = Fusion::Buffer;

/// Buffers start at multiples of this, as they would by themselves.
constexpr std::size_t buffer_alignment = 128;
/// What is left to the driver of the device's local memory.
constexpr std::size_t local_reserve = 256;
/// NVIDIA runs a group of this size however many registers the kernel needs.
constexpr std::size_t most_group_items = 256;

std::size_t aligned_size(std::size_t bytes) {
    return (std::max<std::size_t>(bytes, 1) + buffer_alignment - 1) / buffer_alignment * buffer_alignment;
}

/// Where a buffer's bytes are while the steps run.
struct Home {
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
    GroupLayout(const Fusion& fusion, const DeviceInfo& device)
        : homes(fusion.buffers.size()), fusion_(fusion) {
        for (std::size_t step = 0; step < fusion.steps.size(); ++step) note_uses(step);
        // A CPU's caches serve all memory alike.
        const bool has_local = device.kind != DeviceInfo::Kind::cpu && device.local_bytes > local_reserve;
        const std::size_t room = has_local ? device.local_bytes - local_reserve : 0;
        for (std::size_t i = 0; i < homes.size(); ++i) {
            const FusedBuffer::Role role = fusion.buffers[i].role;
            if (role == FusedBuffer::Role::immediate) homes[i].first = 0;
            if (role != FusedBuffer::Role::temporary && role != FusedBuffer::Role::immediate) continue;
            if (!homes[i].movable || !settle(i, Home::Kind::local, room, local_bytes))
                settle(i, Home::Kind::scratch, SIZE_MAX, scratch_bytes);
        }
        // Neighbouring work-items that each walk their own row get little from a GPU's cache lines.
        for (std::size_t i = 0; i < homes.size(); ++i) {
            if (fusion.buffers[i].role != FusedBuffer::Role::input || homes[i].readers < 2) continue;
            homes[i].first = 0;
            if (homes[i].movable) settle(i, Home::Kind::local, room, local_bytes);
        }
    }

    std::vector<Home> homes;
    std::size_t local_bytes = 0;
    std::size_t scratch_bytes = 0;

private:
    void note_uses(std::size_t step) {
        const Kernel& kernel = *fusion_.steps[step].kernel;
        const auto use = [&](std::size_t buffer) {
            homes[buffer].first = std::min(homes[buffer].first, step);
            homes[buffer].last = step;
        };
        for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
            if (kernel.parameters[i].kind == Parameter::Kind::value) continue;
            const std::size_t buffer = fusion_.steps[step].buffers[i];
            if (homes[buffer].first == SIZE_MAX && fusion_.buffers[buffer].start == FusedBuffer::Start::copy)
                use(fusion_.buffers[buffer].source);
            use(buffer);
            homes[buffer].readers += kernel.analysis->parameters[i].loaded ? 1 : 0;
            homes[buffer].movable &= kernel.analysis->parameters[i].direct;
        }
    }

    /// Puts the buffer at the lowest place that nothing else needs at the same time, if that is within
    /// `room`.
    bool settle(std::size_t index, Home::Kind kind, std::size_t room, std::size_t& used) {
        Home& home = homes[index];
        std::vector<std::pair<std::size_t, std::size_t>> taken;
        for (std::size_t i = 0; i < homes.size(); ++i)
            if (homes[i].kind == kind && homes[i].first <= home.last && home.first <= homes[i].last)
                taken.emplace_back(homes[i].offset, homes[i].offset + aligned_size(fusion_.buffers[i].bytes));
        std::sort(taken.begin(), taken.end());
        const std::size_t size = aligned_size(fusion_.buffers[index].bytes);
        std::size_t offset = 0;
        for (const auto& [start, end] : taken)
            if (offset + size > start) offset = std::max(offset, end);
        if (offset + size > room) return false;
        home.kind = kind;
        home.offset = offset;
        used = std::max(used, offset + size);
        return true;
    }

    const Fusion& fusion_;
};

class GroupWriter {
public:
    GroupWriter(const Fusion& fusion, const DeviceInfo& device)
        : fusion_(fusion), layout_(fusion, device), unit_(kernels_of(fusion), device, true),
          types_(unit_.declarations), alone_(device.kind == DeviceInfo::Kind::cpu) {}

    Lowered write() {
        if (layout_.local_bytes != 0)
            body_.add(fmt::format("local uchar shared[{}] __attribute__((aligned({})));", layout_.local_bytes,
                                  buffer_alignment));
        if (alone_) body_.add("if (run == 0) return;");
        for (std::size_t i = 0; i < fusion_.buffers.size(); ++i) take_buffer(i);
        for (std::size_t step = 0; step < fusion_.steps.size(); ++step) run_step(step);
        if (layout_.scratch_bytes != 0) parameters_.emplace_back("global uchar* scratch");
        parameters_.emplace_back("ulong run");

        Lines lines;
        lines.open_function("kernel void strict_group", parameters_);
        lines.append(body_);
        lines.close();
        unit_.add(lines);
        Lowered lowered = unit_.finish(Form::group, "strict_group");
        lowered.scratch_bytes = layout_.scratch_bytes;
        // On a CPU one core runs the group anyway, and one work-item needs no barriers.
        lowered.width = alone_ ? 1 : std::min<std::size_t>((most_items_ + 31) / 32 * 32, most_group_items);
        return lowered;
    }

private:
    struct Location {
        AddressSpace space;
        Code bytes;
    };

    [[nodiscard]] Location location(std::size_t buffer) const {
        const Home& home = layout_.homes[buffer];
        if (home.kind == Home::Kind::parameter)
            return {AddressSpace::global, {fmt::format("buffer{}", buffer)}};
        const bool is_local = home.kind == Home::Kind::local;
        return {is_local ? AddressSpace::local : AddressSpace::global,
                {fmt::format("{} + {}", is_local ? "shared" : "scratch", home.offset), Binding::sum}};
    }

    Code view(const Location& where, const CType& type) {
        return cast(types_.pointer_to(type, {where.space}), where.bytes);
    }

    /// The head of a loop in which the group shares out `count` turns, of which each work-item has had
    /// `taken`.
    [[nodiscard]] std::string shared_loop(std::size_t count, std::size_t taken = 0) const {
        if (alone_) return fmt::format("for (uint n = 0; n < {}; ++n)", count);
        const std::string skipped = taken == 0 ? "" : fmt::format(" + {} * get_local_size(0)", taken);
        return fmt::format("for (uint n = get_local_id(0){}; n < {}; n += get_local_size(0))", skipped,
                           count);
    }

    /// The widest unsigned type that `bytes` is a whole number of.
    static const CType& word_for(std::size_t bytes) {
        if (bytes % 16 == 0) return *numeric_type(Scalar::u32, 4);
        return *numeric_type(bytes % 4 == 0 ? Scalar::u32 : Scalar::u8);
    }

    /// Zeroes the buffer if there is no `source`.
    void fill(std::size_t buffer, const std::optional<Location>& source) {
        const std::size_t bytes = fusion_.buffers[buffer].bytes;
        const CType& word = word_for(bytes);
        const Code value = source ? suffix(view(*source, word), "[n]") : types_.zero(word);
        const std::size_t count = bytes / word.size;
        const std::string store =
            fmt::format("{} = {};", suffix(view(location(buffer), word), "[n]").text, value.text);
        // Unrolled, a work-item's loads are all in flight at once.
        const std::size_t turns = alone_ ? 0 : std::min<std::size_t>(count / most_group_items, 16);
        if (turns != 0) {
            body_.add("#pragma unroll");
            body_.add(fmt::format(
                "for (uint turn = 0, n = get_local_id(0); turn < {}; ++turn, n += get_local_size(0)) {}",
                turns, store));
        }
        body_.add(fmt::format("{} {}", shared_loop(count, turns), store));
        most_items_ = std::max(most_items_, count / 4);
        unfenced_ = true;
    }

    void take_buffer(std::size_t index) {
        const FusedBuffer& buffer = fusion_.buffers[index];
        const std::string name = fmt::format("buffer{}", index);
        if (buffer.role == FusedBuffer::Role::result) parameters_.push_back("global uchar* " + name);
        if (buffer.role == FusedBuffer::Role::input) {
            parameters_.push_back("global const uchar* " + name);
            if (layout_.homes[index].kind == Home::Kind::local)
                fill(index, Location{AddressSpace::global, {name}});
        }
        if (buffer.role != FusedBuffer::Role::immediate) return;
        const CType& word = *numeric_type(buffer.bytes % 4 == 0 ? Scalar::u32 : Scalar::u8);
        const std::size_t count = buffer.bytes / word.size;
        Lines type;
        type.add(fmt::format("typedef struct {{ {} words[{}]; }} lz_{};", types_.type(word), count, name));
        unit_.add(type);
        parameters_.push_back(fmt::format("lz_{0} {0}", name));
        // With an index that isn't constant, a GPU's compiler would give each work-item its own copy.
        body_.open("if (get_local_id(0) == 0)");
        if (!alone_) body_.add("#pragma unroll");
        body_.add(fmt::format("for (uint n = 0; n < {}; ++n) {} = {}.words[n];", count,
                              suffix(view(location(index), word), "[n]").text, name));
        body_.close();
        unfenced_ = true;
    }

    void fence() {
        if (std::exchange(unfenced_, false) && !alone_) body_.add(std::string(full_barrier) + ";");
    }

    void run_step(std::size_t index) {
        const Fusion::Step& step = fusion_.steps[index];
        const Function& function = *step.kernel->function;
        fence();
        Variant variant{std::vector(function.parameters.size(), AddressSpace::private_), false,
                        alone_ ? 0U : 10U};
        std::vector<Code> arguments;
        for (const Variable* parameter : function.parameters) {
            if (!parameter->type->is_pointer()) {
                const std::string name = fmt::format("value{}", parameters_.size());
                arguments.push_back(unit_.pass_value(*parameter, name, parameters_));
                continue;
            }
            const std::size_t buffer = step.buffers[parameter->index];
            if (layout_.homes[buffer].first == index) start(buffer);
            variant.spaces[parameter->index] = location(buffer).space;
            arguments.push_back(view(location(buffer), *parameter->type->element));
        }
        fence();
        body_.add(invoke(launcher(step, variant), arguments).text + ";");
        most_items_ = std::max(most_items_, step.fork.items());
        unfenced_ = true;
    }

    void start(std::size_t index) {
        const FusedBuffer& buffer = fusion_.buffers[index];
        if (buffer.start == FusedBuffer::Start::zeros) fill(index, {});
        if (buffer.start == FusedBuffer::Start::copy) fill(index, location(buffer.source));
    }

    /// The function that runs all work-items of a step. Equal steps share one, which the driver compiles
    /// once.
    const std::string& launcher(const Fusion::Step& step, const Variant& variant) {
        const Function& function = *step.kernel->function;
        const ForkSize& fork = step.fork;
        std::string& name = launchers_[{&function, variant, fork.dimensions, fork.global, fork.offset}];
        if (!name.empty()) return name;
        name = fmt::format("lz_step{}", launchers_.size());

        std::vector<std::string> parameters;
        std::vector<Code> arguments;
        for (const Variable* parameter : function.parameters) {
            const CType& type = *parameter->type;
            arguments.push_back({fmt::format("argument{}", parameter->index)});
            // NVIDIA reads through such a global pointer from a cache that misses earlier steps' stores.
            const bool alone = type.is_pointer() && !step.kernel->analysis->communicates &&
                               (alone_ || variant.spaces[parameter->index] == AddressSpace::local);
            const std::string argument = (alone ? "restrict " : "") + arguments.back().text;
            parameters.push_back(type.is_pointer() ? types_.object(*type.element, "* " + argument,
                                                                   {variant.spaces[parameter->index]})
                                                   : types_.value(type, argument));
        }
        Item item{.dimensions = std::to_string(fork.dimensions)};
        std::size_t stride = 1;
        for (unsigned d = 0; d < 3; stride *= fork.global[d++]) {
            item.size[d] = std::to_string(fork.global[d]);
            item.offset[d] = literal(Scalar::u64, fork.offset[d]).text;
            Code id{"n"};
            if (stride > 1) id = infix(id, Operator::divide, {std::to_string(stride)});
            if (stride * fork.global[d] < fork.items()) id = infix(id, Operator::remainder, {item.size[d]});
            if (fork.global[d] == 1) id = literal(Scalar::u32, 0);
            item.id[d] = (fork.offset[d] == 0 ? id : infix(id, Operator::add, {item.offset[d]})).text;
        }
        Lines lines;
        lines.open_function("__attribute__((noinline)) void " + name, parameters);
        call_kernel(lines, step, variant, item, arguments);
        lines.close();
        unit_.add(lines);
        return name;
    }

    /// The value that every step of this kernel is likely to have for a parameter.
    [[nodiscard]] std::optional<std::uint64_t> likely_value(const Fusion::Step& step,
                                                            std::size_t index) const {
        for (const Fusion::Step& other : fusion_.steps)
            if (other.kernel == step.kernel &&
                (other.likely.empty() || other.likely[index] != step.likely[index]))
                return std::nullopt;
        return step.likely[index];
    }

    /// One work-group hides no latency, so a loop whose bounds and strides are constants runs about twice as
    /// fast.
    void call_kernel(Lines& lines, const Fusion::Step& step, const Variant& variant, const Item& item,
                     const std::vector<Code>& arguments) {
        const Function& function = *step.kernel->function;
        std::vector<Code> constants = arguments;
        std::string guard;
        for (std::size_t i = 0; i < step.likely.size() && step.kernel->loops && !alone_; ++i) {
            const auto value = likely_value(step, i);
            if (!value) continue;
            constants[i] = literal(function.parameters[i]->type->scalar, *value);
            guard += (guard.empty() ? "" : " && ") + infix(arguments[i], Operator::equal, constants[i]).text;
        }
        const auto for_each_item = [&](const Variant& version, const std::vector<Code>& given) {
            if (!alone_) lines.add("#pragma unroll 1");
            lines.open(shared_loop(step.fork.items()));
            lines.add(unit_.define_item(item));
            lines.add(unit_.call(function, version, {"&item"}, given).text + ";");
            lines.close();
        };
        if (!guard.empty()) {
            Variant unhinted = variant;
            unhinted.unroll = 0;
            lines.open(fmt::format("if ({})", guard));
            for_each_item(unhinted, constants);
            lines.add("return;");
            lines.close();
        }
        for_each_item(variant, arguments);
    }

    using Sizes = std::array<std::size_t, 3>;

    const Fusion& fusion_;
    const GroupLayout layout_;
    Unit unit_;
    Declarations& types_;
    const bool alone_;
    std::vector<std::string> parameters_;
    Lines body_{1};
    std::map<std::tuple<const Function*, Variant, std::uint32_t, Sizes, Sizes>, std::string> launchers_;
    std::size_t most_items_ = 1;
    /// Something has been stored since the last barrier.
    bool unfenced_ = false;
};

} // namespace

bool joins_group(const Kernel& kernel) {
    if (!kernel.analysis || kernel.observes_group) return false;
    // Work-items that wait for each other would hang, since they may be run one after another.
    if (kernel.analysis->communicates && kernel.order_dependent) return false;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
        if (kernel.parameters[i].constant_space && !kernel.analysis->parameters[i].direct) return false;
    return true;
}

Lowered fuse_group(const Fusion& fusion, const DeviceInfo& device) {
    return GroupWriter(fusion, device).write();
}

} // namespace lazycl::clc
