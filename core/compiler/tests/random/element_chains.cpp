#include "element_chains.hpp"

#include "expressions.hpp"

#include <fmt/core.h>

namespace random_kernels {
namespace {

/// Each buffer of a chain has the elements [plane][r][c], of `planes_` x `h_` x `w_`.
class ElementChainWriter : private Expressions {
public:
    ElementChainWriter(std::uint64_t seed, const Abilities& abilities, bool overruns)
        : Expressions(seed, abilities) {
        program_.seed = seed;
        if (!overruns) return;
        const bool alone = one_in(2);
        program_.overruns = alone ? Program::Planted::one : Program::Planted::loads;
        program_.bounds = alone ? one_of({"fault", "fault", "zero", ""}) : one_of({"zero", ""});
    }

    Program write(unsigned kernels) && {
        while (program_.kernels < kernels) write_chain(std::min(1 + below(4), kernels - program_.kernels));
        return std::move(program_);
    }

private:
    using Kind = Program::Kind;
    using Argument = std::pair<Kind, std::size_t>;

    [[nodiscard]] std::size_t elements() const { return planes_ * h_ * w_; }
    std::string index_type() { return one_of({"int", "int", "uint", "size_t", "long"}); }

    Argument new_input(Shape shape, std::size_t count) {
        program_.inputs.push_back({shape.scalar, count * shape.bytes() / shape.lane_bytes(), true});
        return {Kind::input, program_.inputs.size() - 1};
    }

    /// An op's result comes after its arguments, and a kernel's is its first.
    void add_call(Program::Call call, bool is_op) {
        made_.emplace_back(Kind::result, arguments_ + (is_op ? call.arguments.size() : 0));
        arguments_ += call.arguments.size() + (is_op ? 1 : 0);
        call.in_doubles = is_op && element_.scalar == f64;
        program_.calls.push_back(std::move(call));
    }

    void write_chain(unsigned steps) {
        const bool has_product = abilities.floats && one_in(3), has_reduction = abilities.floats && one_in(3);
        element_ = has_product || has_reduction ? Shape{any_float()} : small_shape();
        // A smaller reduction isn't given to its tuned kernel.
        const std::size_t fewest = has_reduction ? 4097 : has_product || !one_in(4) ? 1025 : 1;
        const std::size_t wanted = fewest + below(has_reduction && one_in(6) ? 14'000 : 700);
        planes_ = one_in(4) ? 2 + below(2) : 1;
        const std::size_t side = one_in(3) ? 4U << below(5) : 1 + below(one_in(3) ? 9 : 90);
        w_ = h_ = (wanted - 1) / (side * planes_) + 1;
        (one_in(2) ? w_ : h_) = side;

        made_.clear();
        if (has_product)
            add_product();
        else if (one_in(4))
            write_step(true, false);
        else
            made_.push_back(new_input(element_, elements()));
        for (unsigned i = 1; i <= steps; ++i) write_step(false, i == steps && !has_reduction);
        if (has_reduction) add_reduction();
    }

    void add_product() {
        const std::size_t k = 32'768 / elements() + 1 + below(12);
        const Argument a = new_input(element_, (one_in(4) ? 1 : planes_) * h_ * k);
        const Argument b = new_input(element_, (one_in(2) ? 1 : planes_) * k * w_);
        Program::Call call{.kernel = "op:matmul", .arguments = {a, b}, .kept = one_in(5)};
        for (const std::size_t number : {h_, k, w_, std::size_t{below(2)}, std::size_t{below(2)}, planes_})
            call.arguments.emplace_back(Kind::number, number);
        add_call(std::move(call), true);
    }

    void add_reduction() {
        Program::Call call{.kernel = "op:" + one_of({"sum", "sum", "dot", "dot", "min", "max", "argmax"}),
                           .arguments = {made_.back()}};
        if (call.kernel == "op:dot")
            call.arguments.insert(call.arguments.begin() + below(2),
                                  one_in(2) ? new_input(element_, elements()) : made_[below(made_.size())]);
        call.arguments.emplace_back(Kind::number, std::array{std::size_t{1}, planes_ * h_, w_}[below(3)]);
        add_call(std::move(call), true);
    }

    /// Asks for one id, and sets the launch for `count` of them, or a few more.
    std::string id(std::size_t count, bool by_groups, bool is_guarded) {
        const std::size_t d = call_.global.size();
        const std::size_t local = d == 2 ? 1 : 1 + below(8);
        if (is_guarded) count += below(d == 0 ? 9 : 3);
        call_.global.push_back(by_groups ? (count + local - 1) / local * local : count);
        if (!by_groups) return fmt::format("get_global_id({})", d);
        call_.local.push_back(local);
        return fmt::format(fmt::runtime(one_of({"get_group_id({0}) * get_local_size({0}) + get_local_id({0})",
                                                "(int)get_local_id({0}) + {1} * (int)get_group_id({0})"})),
                           d, local);
    }

    /// Defines `plane`, `r`, `c` and `at`, and leaves the kernel if they are outside the box.
    std::string ids() {
        const bool by_groups = one_in(4), is_guarded = by_groups || one_in(2);
        const std::string type = index_type();
        if (one_in(3)) {
            const std::string at = id(elements(), by_groups, is_guarded);
            return fill("$ at = $;\n$$ c = at % w, r = at / w % h, plane = at / (w * h);\n",
                        {type, at, is_guarded ? "if (at >= planes * h * w) return;\n" : "", type});
        }
        std::string text;
        const bool rows_first = one_in(3);
        for (const bool is_row : {rows_first, !rows_first})
            text +=
                fill("$ $ = $;\n", {type, is_row ? "r" : "c", id(is_row ? h_ : w_, by_groups, is_guarded)});
        text += fill("$ plane = $;\n", {type, planes_ > 1 ? id(planes_, by_groups, is_guarded) : "0"});
        if (is_guarded) text += "if (c >= w || r >= h || plane >= planes) return;\n";
        const std::string width =
            !is_guarded && one_in(2) ? (rows_first ? "get_global_size(1)" : "get_global_size(0)") : "w";
        return text + fill("$ at = (plane * h + r) * $ + c;\n", {type, width});
    }

    /// Gives the kernel a parameter.
    std::string take(const Argument& argument, const std::string& type, bool may_be_constant = false) {
        std::string name = fmt::format("in{}", call_.arguments.size());
        parameters_ +=
            fill(", $ $* $", {may_be_constant && one_in(5) ? "constant" : "global const", type, name});
        call_.arguments.push_back(argument);
        return name;
    }
    std::string take_new(std::size_t count) {
        return take(new_input(element_, count), element_.name(), count * element_.bytes() <= 16'384);
    }

    bool plants() {
        if (program_.overruns == Program::Planted::one) return !std::exchange(has_planted_, true);
        return program_.overruns == Program::Planted::loads && one_in(2);
    }

    std::string gathered() {
        const std::size_t length = 1 + below(50);
        const std::string table = take_new(length), index = take(new_input({u32}, elements()), "uint");
        return fill("$[$[at] % $]", {table, index, std::to_string(length + (plants() ? 2 : 0))});
    }

    std::string operand() {
        switch (below(program_.overruns == Program::Planted::none ? 10 : 14)) {
        case 0:
        case 1: return take_new(w_) + "[c]";
        case 2: return take_new(planes_ * h_) + "[plane * h + r]";
        case 3: return take_new(1) + "[0]";
        case 4: return take(made_[below(made_.size())], element_.name()) + "[at]";
        case 5: return take_new(elements()) + one_of({"[(plane * w + c) * h + r]", "[c > 0 ? at - 1 : at]"});
        case 6:
            return fill("($)($ % 7)",
                        {element_.name(),
                         call_.local.empty() || one_in(2)
                             ? one_of({"(r + 3 * c + plane)", "(get_global_size(0) + get_work_dim())",
                                       "(get_global_size(1) * 3 + get_global_size(2))"})
                             : one_of({"(get_local_id(0) + get_num_groups(1))",
                                       "(get_group_id(1) + get_num_groups(0))"})});
        case 7:
            if (one_in(2))
                return take(made_.back(), element_.name()) +
                       one_of(
                           {"[(at + 1) % (planes * h * w)]", "[at - c]", "[(plane * w + c) * h + r]", "[0]"});
            [[fallthrough]];
        default: return gathered();
        }
    }

    std::string product() {
        const std::string k = std::to_string(1 + below(40));
        const std::string a = take_new(planes_ * h_ * 40), b = take_new(40 * w_);
        return fill(
            "$ v = 0;\nfor (int j = 0; j < $; j++) v += $[(plane * h + r) * 40 + j] * $[j * w + c];\n",
            {element_.name(), k, a, b});
    }

    std::string arithmetic() {
        const std::string type = element_.name();
        std::string text = fill("$ v = $[at];\n", {type, take(made_.back(), type)});
        for (unsigned count = 1 + below(2); count > 0; --count) {
            text += fill("{ $ x = $;\n", {type, operand()});
            if (element_.is_float() && one_in(4))
                text += one_of({"v = fmax(v, x); }\n", "v = fma(v, x, x); }\n", "v = tanh(v) + x; }\n"});
            else
                text += one_of({"v += x; }\n", "v = v * x - v; }\n", "if (c % 3 != 1) v -= x; }\n",
                                "v = v < x ? v : x; }\n", "for (int j = 0; j < 3; j++) v += x; }\n"});
        }
        return text;
    }

    void write_step(bool is_product, bool is_last) {
        const std::string type = element_.name();
        const bool updates = !is_product && one_in(5);
        call_ = {.kernel = fmt::format("step{}", program_.kernels++),
                 .arguments = {updates ? made_[below(made_.size())]
                                       : Argument{Kind::output, elements() * element_.bytes()},
                               {Kind::number, w_},
                               {Kind::number, h_},
                               {Kind::number, planes_}},
                 .kept = is_last || one_in(5)};
        parameters_.clear();
        std::string body = ids();
        body += is_product ? product() : arithmetic();
        body += one_in(6) ? "if (r % 4 != 2) " : "";
        if (updates)
            body += "out[at] += v;";
        else if (element_.lanes == 2 && one_in(2))
            body += "{ out[at].y = v.x; out[at].x = v.y; }";
        else
            body += one_of(
                {"out[at] = v;", "out[at] = v;", fill("{ global $* own = out + at; *own = v; }", {type})});
        program_.source += fill("kernel void $(global $* out, int w, int h, int planes$) {\n$\n}\n",
                                {call_.kernel, type, parameters_, body});
        add_call(std::move(call_), false);
    }

    Program program_;
    /// Of the calls so far.
    std::size_t arguments_ = 0;
    bool has_planted_ = false;

    Shape element_;
    std::size_t w_ = 0, h_ = 0, planes_ = 0;
    /// The buffers of the current chain, in order.
    std::vector<Argument> made_;

    Program::Call call_;
    std::string parameters_;
};

} // namespace

Program generate_element_chains(std::uint64_t seed, unsigned kernels, const Abilities& abilities,
                                bool overruns) {
    return ElementChainWriter(seed, abilities, overruns).write(kernels);
}

} // namespace random_kernels
