#include "generator.hpp"

#include "element_chains.hpp"
#include "group.hpp"
#include "images.hpp"
#include "loop_nests.hpp"
#include "overruns.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace random_kernels {
namespace {

using Kind = Program::Kind;

/// A bound on the size of the program's struct.
constexpr std::size_t record_bytes = 256;

unsigned product(const std::vector<std::size_t>& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies{});
}

/// An index over all dimensions, from patterns in which `#` is the dimension.
std::string flat(std::size_t dimensions, const std::string& index, const std::string& size) {
    std::string text;
    for (std::size_t d = dimensions; d-- > 0;) {
        text = text.empty() ? index : fill("$ + $ * ($)", {index, size, text});
        std::replace(text.begin(), text.end(), '#', static_cast<char>('0' + d));
    }
    return text;
}

class ProgramWriter : GroupStatements {
public:
    ProgramWriter(std::uint64_t seed, const Abilities& abilities)
        : GroupStatements(seed, abilities), family_(family_of(seed)) {
        program_.seed = seed;
        if (is_later) program_.options = one_of({"-cl-std=CL2.0", "-cl-std=CL3.0"});
    }

    void plant_overruns() {
        const bool alone = one_in(2);
        program_.overruns = alone ? Program::Planted::one : Program::Planted::loads;
        program_.bounds = alone ? one_of({"fault", "fault", "zero", ""}) : one_of({"zero", ""});
        overruns_.emplace(static_cast<Statements&>(*this), alone);
        before_statement = [this] { overruns_->perhaps_plant(); };
    }

    Program write(unsigned kernels) && {
        define_commons();
        if (family_ == Family::groups || family_ == Family::lone_items)
            write_packed(kernels);
        else
            write_chain(family_ == Family::wide_chain && one_in(5) ? 1 : kernels);
        program_.source = std::move(source);
        return std::move(program_);
    }

private:
    /// Sizes in 1 to 3 dimensions, with a product up to `most`.
    std::vector<std::size_t> any_sizes(unsigned most) {
        std::vector<std::size_t> sizes(one_in(2) ? 1 : 2 + below(2));
        for (std::size_t d = sizes.size(); d-- > 0;) {
            sizes[d] = 1 + below(d == 0 ? most : std::min(most, 4U));
            if (one_in(3)) sizes[d] = std::bit_floor(sizes[d]);
            most /= sizes[d];
        }
        return sizes;
    }

    /// Also sets `items` and `ids`.
    Program::Call any_launch() {
        Program::Call call;
        if (family_ == Family::groups) {
            // A GPU runs 32 or 64 items in step, which would hide a missing barrier.
            call.local = any_sizes(std::min(abilities.group_items, one_in(8) ? 256U : one_in(2) ? 96U : 16U));
            group_items = product(call.local);
            for (const std::size_t size : call.local)
                call.global.push_back(size * (1 + below(call.global.empty() && group_items <= 96 ? 4 : 2)));
        } else {
            call.global = any_sizes(one_in(4) ? 256 : 70);
        }
        const std::size_t dimensions = call.global.size();
        if (one_in(3))
            while (call.offset.size() < dimensions) call.offset.push_back(below(40));
        items = product(call.global);
        ids = fill("const int id = $;\n",
                   {flat(dimensions,
                         call.offset.empty() ? "get_global_id(#)" : "get_global_id(#) - get_global_offset(#)",
                         "get_global_size(#)")});
        if (family_ != Family::groups) return call;
        is_uneven = is_later && one_in(3);
        for (std::size_t d = 0; is_uneven && d < dimensions; ++d) call.global[d] -= below(call.local[d]);
        const std::string query = is_uneven ? "get_enqueued_local_size" : "get_local_size";
        std::string size = query + "(0)";
        for (std::size_t d = 1; d < dimensions; ++d) size += fill(" * $($)", {query, std::to_string(d)});
        ids += fill("const int me = $, size = $;\nconst int group = $;\n",
                    {flat(dimensions, "get_local_id(#)", query + "(#)"), size,
                     flat(dimensions, "get_group_id(#)", "get_num_groups(#)")});
        return call;
    }

    std::size_t new_input(unsigned scalar, std::size_t count) {
        program_.inputs.push_back({scalar, count});
        return program_.inputs.size() - 1;
    }

    void define_parameters(const std::vector<unsigned>& types) {
        std::string parameters;
        std::string arguments;
        for (const std::string role : {"out", "in"}) {
            for (const unsigned scalar : types) {
                const std::string type(scalar == record ? "record" : scalar_names[scalar]);
                parameters += fill("global $$* $_$, ", {role == "in" ? "const " : "", type, role, type});
                arguments += fill("$_$, ", {role, type});
            }
        }
        for (const unsigned scalar : types) {
            if (scalar != f32 && scalar != f64) continue;
            parameters += fill("global $* exact_$, ", {Shape{scalar}.name(), Shape{scalar}.name()});
            arguments += fill("exact_$, ", {Shape{scalar}.name()});
        }
        if (family_ == Family::groups) {
            given = {any_scalar(), one_in(4) ? 2U : 1U};
            parameters += fill("local $* given, ", {given.name()});
            arguments += "given, ";
        }
        source +=
            fill("#define PARAMETERS $int n0, int n1\n#define ARGUMENTS $n0, n1\n", {parameters, arguments});
    }

    void lone_kernel() {
        early_return = fill("{ out_uint[$ + id] = sum; return; }", {reserve(u32, 1)});
        for (int i = 0; i < 3; ++i) declare_plain();
        if (one_in(2)) declare_other();
        for (int i = 0; i < 4; ++i) statement(2);
        output_latest(4);
        line(early_return);
    }

    void offer_parameters() {
        auto& buffers = overruns_->buffers;
        for (const unsigned scalar : {u8, i16, i32, u64})
            buffers.push_back({"global",
                               fill("in_$", {Shape{scalar}.name()}),
                               {scalar},
                               std::to_string(16 * items + input_slack)});
        for (const unsigned scalar : {i8, u32, i32})
            buffers.push_back({"global",
                               fill("out_$", {Shape{scalar}.name()}),
                               {scalar},
                               fill("COUNT_$", {Shape{scalar}.name()}),
                               false,
                               true});
        if (family_ == Family::groups)
            buffers.insert(buffers.end(), 3,
                           {"local", "given", given, std::to_string(group_items), false, true});
    }

    void write_packed(unsigned kernels) {
        Program::Call call = any_launch();
        std::vector<unsigned> types(scalars);
        std::iota(types.begin(), types.end(), 0);
        types.push_back(record);
        define_parameters(types);
        has_buffers = true;
        if (overruns_) offer_parameters();
        std::string earlier;
        for (unsigned i = 1; i <= kernels; ++i) {
            call.kernel = fresh("k");
            line(fill("kernel void $(PARAMETERS) {", {call.kernel}));
            if (i == kernels) body += earlier;
            earlier += call.kernel + "(ARGUMENTS);\n";
            line(ids + "int counter = id; uint sum = id;");
            begin_scope();
            if (abilities.floats && one_in(4)) exact_add();
            family_ == Family::groups ? group_kernel() : lone_kernel();
            line("}");
            finish_function();
        }
        for (const unsigned scalar : types) {
            const std::size_t bytes = scalar == record ? record_bytes : Shape{scalar}.lane_bytes();
            call.arguments.emplace_back(Kind::output,
                                        std::max<std::size_t>(reserved[scalar] * items, 1) * bytes);
            if (overruns_ && scalar != record)
                source.insert(
                    0, fill("#define COUNT_$ $\n",
                            {Shape{scalar}.name(), std::to_string(call.arguments.back().second / bytes)}));
        }
        for (const unsigned scalar : types)
            call.arguments.emplace_back(Kind::input, scalar == record
                                                         ? new_input(f32, (items + 8) * record_bytes / 4)
                                                         : new_input(scalar, 16 * items + input_slack));
        for (const unsigned scalar : types)
            if (scalar == f32 || scalar == f64)
                call.arguments.emplace_back(Kind::input, new_input(scalar, exact_bins));
        if (family_ == Family::groups) call.arguments.emplace_back(Kind::local, given.bytes() * group_items);
        for (int i = 0; i < 2; ++i) call.arguments.emplace_back(Kind::number, below(4));
        program_.calls.push_back(call);
        program_.kernels = kernels;
        program_.with_barriers = family_ == Family::groups ? kernels : 0;
    }

    /// A buffer that a step of a chain can take.
    struct Link {
        std::pair<Kind, std::size_t> argument;
        Shape shape;
        unsigned count = 0;
    };

    Link new_link(Shape shape) {
        return {
            {Kind::input, new_input(shape.scalar, items * shape.bytes() / shape.lane_bytes())}, shape, items};
    }

    std::string element_of(const std::string& name, const Link& link) {
        if (family_ == Family::wide_chain) return name + "[id]";
        return fill("$[(id $) % $]",
                    {name, one_of({"+ 0", "+ 1", "* 3", "/ 2"}), std::to_string(link.count)});
    }

    void write_chain(unsigned kernels) {
        Program::Call launch;
        if (family_ == Family::wide_chain) {
            items = one_in(2) ? 1 + below(70) : (256U << below(3)) - 9 + below(40);
            launch.global = {items};
            ids = fill("const $ id = get_global_id(0);\n", {one_of({"int", "uint", "size_t"})});
        }
        for (unsigned i = 1; i <= kernels; ++i) {
            Program::Call call = family_ == Family::wide_chain ? launch : any_launch();
            call.kept = i == kernels || one_in(4);
            write_step(call);
            program_.calls.push_back(call);
        }
        program_.kernels = kernels;
    }

    /// It gives values, and a sum of all that it saw. It reads both of the step before, so a fault anywhere
    /// reaches the last.
    void write_step(Program::Call& call) {
        if (links_.empty()) links_ = {new_link(small_shape()), new_link({u32})};
        std::vector<Link> inputs{links_.end() - 2, links_.end()};
        if (!one_in(3)) inputs.push_back(one_in(2) ? new_link(small_shape()) : links_[below(links_.size())]);
        const Link start = links_[links_.size() - 2];
        const bool updates = start.count == items && one_in(4);
        const Shape shape = updates || one_in(2) ? start.shape : small_shape();

        call.kernel = fresh("k");
        call.arguments = {updates ? start.argument
                                  : std::pair{Kind::output, std::size_t{shape.bytes()} * items},
                          {Kind::output, 4 * items}};
        std::string head =
            fill("kernel void $(global $* out, global uint* sums", {call.kernel, shape.name()});
        begin_scope();
        // A step that indexed its buffers in other ways would not be fused into a wide pass.
        const bool offers = overruns_ && family_ == Family::small_chain;
        if (offers) overruns_->buffers = {{"global", "sums", {u32}, std::to_string(items), false, true}};
        for (const Link& input : inputs) {
            const std::string name = fresh("in");
            head += fill(", global const $* $", {input.shape.name(), name});
            call.arguments.push_back(input.argument);
            if (offers)
                overruns_->buffers.push_back({"global", name, input.shape, std::to_string(input.count)});
            lvalues.push_back({element_of(name, input), input.shape, false});
        }
        call.arguments.emplace_back(Kind::number, below(items + 1));
        lvalues.push_back({"n", {i32}, false});
        line(fill("$, int n) {\n$int counter = id; uint sum = 0;", {head, ids}));
        output_latest(inputs.size() + 1);
        write_step_body(shape, updates);
        line("}");
        finish_function();
        links_.push_back({{Kind::result, arguments_}, shape, items});
        links_.push_back({{Kind::result, arguments_ + 1}, {u32}, items});
        arguments_ += call.arguments.size();
    }

    void write_step_body(Shape shape, bool updates) {
        const bool scatters = family_ == Family::small_chain;
        const std::string store_sum =
            scatters && one_in(4) ? "atomic_add(&sums[id / 3], sum);" : "sums[id] = sum;";
        early_return = fill("{ $ return; }", {store_sum});
        if (one_in(6)) line("if (id >= n) " + early_return);
        for (int i = 0; i < 2; ++i) declare_plain();
        for (int i = 0; i < 2; ++i) statement(1 + below(2));
        output_latest(2);
        const std::string index = scatters && one_in(2) ? fill("$ - id", {std::to_string(items - 1)}) : "id";
        line(fill("$out[$] $= $;", {one_in(5) ? fill("if ($) ", {condition(0)}) : "", index,
                                    updates || one_in(8) ? "+" : "", value(shape, 2)}));
        line(store_sum);
    }

    const Family family_;
    Program program_;
    std::optional<Overruns> overruns_;
    std::vector<Link> links_;
    /// Of the chain's calls so far.
    std::size_t arguments_ = 0;
};

} // namespace

Family family_of(std::uint64_t seed) {
    using enum Family;
    constexpr std::array families{groups, groups,     lone_items, groups,     wide_chain,
                                  groups, lone_items, images,     wide_chain, small_chain};
    if (seed % 20 == 12) return loop_nests;
    if (seed % 20 == 18) return element_chains;
    return families[seed % families.size()];
}

Program generate(std::uint64_t seed, unsigned kernels, const Abilities& abilities, bool overruns) {
    // Without floats, the seed gives a small chain.
    if (family_of(seed) == Family::images && abilities.floats)
        return generate_with_images(seed, kernels, abilities);
    if (family_of(seed) == Family::loop_nests) return generate_loop_nests(seed, kernels, abilities, overruns);
    if (family_of(seed) == Family::element_chains)
        return generate_element_chains(seed, kernels, abilities, overruns);
    ProgramWriter writer(seed, abilities);
    if (overruns) writer.plant_overruns();
    return std::move(writer).write(kernels);
}

} // namespace random_kernels
