#include "generator.hpp"

#include <utility>

namespace random_kernels {
namespace {

class ProgramWriter : Expressions {
public:
    explicit ProgramWriter(std::uint64_t seed)
        : Expressions(seed), punning_(one_in(2)), uses_group_(one_in(3)),
          jumps_back_(!uses_group_ || seed % 4 == 0) {}

    Program write(unsigned kernels) {
        define_record();
        for (int i = 0; i < 3; ++i) define_function();
        std::string parameters;
        std::string arguments;
        for (const std::string_view role : {"out", "in"}) {
            for (unsigned scalar = 0; scalar <= record; ++scalar) {
                const std::string type(scalar == record ? "record" : scalar_names[scalar]);
                const std::string name = fill("$_$", {std::string(role), type});
                parameters += fill(", global $$* $", {role == "in" ? "const " : "", type, name});
                arguments += ", " + name;
            }
        }
        line(fill("#define PARAMETERS $", {parameters.substr(2)}));
        std::string every = "kernel void every(PARAMETERS) {\n";
        for (unsigned i = 0; i < kernels; ++i)
            every += fill("$($);\n", {define_kernel(), arguments.substr(2)});
        line(every + "}");
        return std::move(program_);
    }

private:
    void line(const std::string& text) { program_.source += text + "\n"; }
    std::string fresh(std::string_view stem) { return std::string(stem) + std::to_string(++names_); }

    Shape small_shape() { return {below(10), one_in(2) ? 1 : 2 + below(3)}; }

    void define_record() {
        line(one_in(4) ? "typedef struct __attribute__((packed)) {" : "typedef struct {");
        for (int i = 0; i < 4; ++i) {
            const bool is_array = i == 2;
            members_.push_back({fresh("m"), is_array ? Shape{below(10)} : small_shape()});
            line(fill("$ $$;", {members_.back().shape.name(), members_.back().text, is_array ? "[2]" : ""}));
            if (is_array) members_.back().text += "[1]";
        }
        line("bool flag; } record;");
        line("record through(record r, int keep) { if (keep) return r; }");
        table_ = small_shape();
        line(fill("constant $ table[4] = {$, $, $};", {table_.name(), number(), number(), number()}));
    }

    std::string number() { return fill("($)($)", {table_.name(), std::to_string(below(100))}); }

    void define_function() {
        Function function{fresh("f"), small_shape(), {}};
        std::string head = fill("$ $(int* count", {function.result.name(), function.name});
        lvalues = {{"(*count)", {i32}}};
        for (unsigned i = 1 + below(2); i > 0; --i) {
            lvalues.push_back({fresh("v"), i == 1 ? function.result : small_shape()});
            function.parameters.push_back(lvalues.back().shape);
            head += fill(", $ $", {lvalues.back().shape.name(), lvalues.back().text});
        }
        if (one_in(2)) lvalues.erase(lvalues.begin());
        line(head + ") { int counter = 0;");
        if (one_in(2)) statement(1);
        line(fill("if ($) return $;", {one_in(4) ? condition(0) : "1", value(function.result, 2)}));
        line("}");
        functions.push_back(function);
    }

    std::string define_kernel() {
        kernel_ = fresh("k");
        in_kernel = true;
        lvalues = {{"counter", {i32}}, {"table[#]", table_, false}};
        line(fill("kernel void $(PARAMETERS) {", {kernel_}));
        line("const int id = get_global_id(0); int counter = id;");
        for (int i = 0; i < 3; ++i) declare_plain();
        if (one_in(2)) declare_other();
        const bool exchanges = uses_group_ && one_in(2);
        may_return_ = !uses_group_;
        for (int i = 0; i < 4; ++i) {
            statement(2);
            if (exchanges && i == 1) exchange();
        }
        // The last few are as good as any.
        for (std::size_t i = lvalues.size(), left = 5; i-- > 0 && left-- > 0;) {
            std::string text = lvalues[i].text;
            if (const auto at = text.find('#'); at != std::string::npos) text.replace(at, 1, "id & 3");
            output(lvalues[i].shape, text);
        }
        line("}");
        return kernel_;
    }

    /// Reserves `count` elements for each work-item, and returns where they start.
    std::string reserve(unsigned scalar, unsigned count, const std::string& what) {
        std::vector<std::string>& stores = program_.stores[scalar];
        std::string start = std::to_string(stores.size() * items);
        stores.insert(stores.end(), count, fill("$: $", {kernel_, what}));
        return start;
    }

    void output(Shape shape, const std::string& text) {
        const std::string buffer(scalar_names[shape.scalar]);
        const std::string start = reserve(shape.scalar, shape.lanes, text);
        line(shape.lanes == 1 ? fill("out_$[$ + id] = $;", {buffer, start, text})
                              : fill("vstore$($, id, out_$ + $);", {shape.width(), text, buffer, start}));
    }

    void declare_plain() {
        const Shape shape = any_shape();
        const std::string name = fresh("v");
        line(one_in(6) ? fill("$ $;", {shape.name(), name})
                       : fill("$ $ = $;", {shape.name(), name, value(shape, below(2))}));
        lvalues.push_back({name, shape});
    }

    void declare_other() {
        const std::string name = fresh("a");
        const Shape shape = small_shape();
        switch (below(punning_ ? 6 : 4)) {
        case 0:
            line(fill("$ $[4] = {$, $};", {shape.name(), name, value(shape, 1), value(shape, 0)}));
            return lvalues.push_back({name + "[#]", shape});
        case 1:
            line(fill("$ $[4], $_1 = $, *$_p = $ ? &$_1 : $ + 2;",
                      {shape.name(), name, name, value(shape, 0), name, condition(0), name, name}));
            lvalues.push_back({name + "[#]", shape});
            lvalues.push_back({fill("($_1)", {name}), shape});
            return lvalues.push_back({fill("(*$_p)", {name}), shape});
        case 2:
        case 3: return in_kernel ? declare_record(name) : declare_plain();
        case 4: {
            const Shape other = small_shape();
            line(fill("union { $ a; $ b; } $ = {$};", {shape.name(), other.name(), name, value(shape, 1)}));
            lvalues.push_back({name + ".a", shape});
            return lvalues.push_back({name + ".b", other});
        }
        default: {
            Shape other = small_shape();
            if (other.bytes() > shape.bytes()) other = shape.integer(false);
            line(fill("$ $[4] = {$};", {shape.name(), name, value(shape, 0)}));
            lvalues.push_back({name + "[#]", shape});
            return lvalues.push_back({fill("(($*)$)[#]", {other.name(), name}), other});
        }
        }
    }

    /// Either a private struct, which is stored whole after some changes, or one in the output itself.
    void declare_record(const std::string& name) {
        const std::string stored = fill("out_record[$ + id]", {reserve(record, 1, name)});
        const bool is_private = one_in(2);
        const std::string start = fill(one_in(2) ? "in_record[id + $]" : "through(in_record[id], id & $)",
                                       {std::to_string(1 + below(7))});
        line(is_private ? fill("record $ = $;", {name, start}) : fill("$ = $;", {stored, start}));
        const std::string object = is_private ? name : stored;
        for (const Lvalue& member : members_)
            lvalues.push_back({fill("$.$", {object, member.text}), member.shape});
        line(fill("$.flag ^= $;", {object, condition(0)}));
        line(change(lvalues[lvalues.size() - 1 - below(members_.size())], 1) + ";");
        if (is_private) line(fill("$ = $;", {stored, name}));
    }

    /// Each work-item takes a value from its neighbour, through local memory that not all have written.
    void exchange() {
        const Shape shape = small_shape();
        const std::string name = fresh("shared");
        const std::string size = std::to_string(group_items);
        line(fill("local $ $[$]; $ $_got;", {shape.name(), name, size, shape.name(), name}));
        lvalues.push_back({fill("($_got)", {name}), shape});
        line(one_of({"{", "for (int n = 0; n < 2; ++n) {", "if (get_group_id(0) != 1) {"}));
        line(fill("if ($) $[get_local_id(0)] = $;", {condition(0), name, value(shape, 2)}));
        line(fill("barrier(0); $_got = $[(get_local_id(0) + 1) % $]; barrier(0); }", {name, name, size}));
    }

    void halves() {
        const Shape shape{f32 + below(2), one_in(2) ? 1 : 2 + below(3)};
        const std::string stored = value(shape, 1);
        const std::string at = fill("(global half*)out_ushort + $", {reserve(u16, shape.lanes, stored)});
        line(fill("vstore_half$$($, id, $);",
                  {shape.width(), one_of({"", "_rtz", "_rtp", "_rtn"}), stored, at}));
        output({f32, shape.lanes}, fill("vload_half$(id, (global const half*)in_ushort)", {shape.width()}));
    }

    void block(int depth) {
        const std::size_t scope = lvalues.size();
        for (unsigned i = 1 + below(2); i > 0; --i) statement(depth);
        lvalues.resize(scope);
    }

    void braced(const std::string& head, int depth, const std::string& tail = "") {
        line(head + " {");
        block(depth);
        line("}" + tail);
    }

    void loop(int depth) {
        const std::string n = fresh("n");
        const std::string turns = one_in(2) ? std::to_string(below(4)) : fill("($ & 3)", {value({i32}, 0)});
        const bool was_in_loop = std::exchange(in_loop_, true);
        line(fill("int $ = 0;", {n}));
        lvalues.push_back({n, {i32}, false});
        switch (below(3)) {
        case 0: braced("do", depth, fill(" while (++$ < $);", {n, turns})); break;
        case 1: braced(fill("while ($++ < $)", {n, turns}), depth); break;
        default: braced(fill("for (; $ < $; ++$, $)", {n, turns, n, change(any_lvalue(true), 0)}), depth);
        }
        lvalues.pop_back();
        in_loop_ = was_in_loop;
    }

    /// Later cases see a variable whose declaration they jump past.
    void switch_statement(int depth) {
        const std::size_t scope = lvalues.size();
        line(fill("switch ($ & 3) { case 0:;", {value({below(8)}, 1)}));
        declare_plain();
        for (const char* mark : {"case 1:", "default:"}) braced(mark, depth, one_in(2) ? " break;" : "");
        line("}");
        lvalues.resize(scope);
    }

    /// Into a block, past a declaration; and perhaps back to there from after the block.
    void jump(int depth) {
        const std::size_t scope = lvalues.size();
        const std::string label = fresh("label");
        line(fill("int $_turns = 0; if ($) goto $; {", {label, condition(1), label}));
        declare_plain();
        const Lvalue passed = lvalues.back();
        line(fill("$: $;", {label, change(passed, 0)}));
        block(depth);
        if (in_kernel) output(passed.shape, passed.text);
        line("}");
        lvalues.resize(scope);
        if (one_in(2) && jumps_back_)
            line(fill("if ($_turns++ < 2 && $) goto $;", {label, condition(0), label}));
    }

    void statement(int depth) {
        switch (below(depth-- > 0 ? 16 : 10)) {
        case 0: return declare_plain();
        case 1: return declare_other();
        case 2:
            if (in_loop_) return line(fill("if ($) $;", {condition(0), one_of({"break", "continue"})}));
            if (may_return_ && one_in(4))
                return line(fill("if ($ && $) return;", {condition(0), condition(0)}));
            if (in_kernel && punning_) return halves();
            [[fallthrough]];
        case 3:
        case 4:
        case 5:
            if (const Shape shape = any_shape(); in_kernel) return output(shape, value(shape, 1 + below(3)));
            [[fallthrough]];
        default: return line(change(any_lvalue(true), 1 + below(2)) + ";");
        case 10:
        case 11:
            braced(fill("if ($)", {condition(1)}), depth);
            return one_in(2) ? braced("else", depth) : void();
        case 12:
        case 13: return loop(depth);
        case 14: return switch_statement(depth);
        case 15: return jump(depth);
        }
    }

    /// Without casts and unions, the driver may tell objects apart by their types.
    const bool punning_;
    const bool uses_group_;
    /// With barriers too, that turns off the optimiser on a CPU, so few programs have both.
    const bool jumps_back_;
    Program program_;
    std::vector<Lvalue> members_;
    Shape table_;
    std::string kernel_;
    unsigned names_ = 0;
    bool in_loop_ = false;
    bool may_return_ = false;
};

} // namespace

Program generate(std::uint64_t seed, unsigned kernels) { return ProgramWriter(seed).write(kernels); }

} // namespace random_kernels
