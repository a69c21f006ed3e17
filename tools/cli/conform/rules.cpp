// Runs the rule files of testdata/rules. prelude.cl there says how they are written.
#include "trial.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lazycl::cli {
namespace {

struct RuleFile {
    std::string_view name;
    std::string_view text;
};

// clang-format off
constexpr RuleFile prelude{"prelude.cl",
#include "prelude.cl.inc"
}, atomics64_rules{"atomics64.cl",
#include "atomics64.cl.inc"
}, barrier_rules{"barriers.cl",
#include "barriers.cl.inc"
}, collective_rules{"collectives.cl",
#include "collectives.cl.inc"
}, double_rules{"double.cl",
#include "double.cl.inc"
}, float_rules{"float.cl",
#include "float.cl.inc"
}, generic_rules{"generic.cl",
#include "generic.cl.inc"
}, group_rules{"groups.cl",
#include "groups.cl.inc"
}, half_rules{"half.cl",
#include "half.cl.inc"
}, integer_rules{"integers.cl",
#include "integers.cl.inc"
}, memory_rules{"memory.cl",
#include "memory.cl.inc"
}, order_rules{"order.cl",
#include "order.cl.inc"
}, real_rules{"real.cl",
#include "real.cl.inc"
}, sub_group_rules{"sub_groups.cl",
#include "sub_groups.cl.inc"
}, uneven_rules{"uneven.cl",
#include "uneven.cl.inc"
};
// clang-format on

/// What a check leaves behind.
struct Outcome {
    std::uint64_t reached = 0;
    std::uint64_t expected = 0;
    std::uint64_t actual = 0;
};

/// Rule files as one kernel, since compiling is most of the cost. Each line of each pass has a slot.
class RuleProgram {
public:
    /// In a kernel of several items the files go through once, at its outermost level, where `local`
    /// variables must be.
    RuleProgram(const std::vector<RuleFile>& files, std::size_t items) : items_(items) {
        source_ = "opencl1.2:#define DECLARATIONS\n";
        append(prelude);
        for (const RuleFile& file : files) append(file);
        source_ +=
            "#undef DECLARATIONS\n"
            "kernel void rules(global ulong* results, global uint* all_scratch, uint zero, uint slots) {\n"
            "results += 3 * slots * get_global_id(0);\n";
        if (items == 1) pass(files, true);
        pass(files, false);
        source_ += "}\n";
    }

    void run(Trial& trial, const std::string& options, std::size_t group_items) const {
        const Launch launch{.global = items_, .local = std::min(items_, group_items), .options = options};
        const Blob results = trial.lz.call(
            source_, launch, {out(3 * slots_.size() * items_), out(2 * scratch_words), 0, slots_.size()});
        const auto outcomes = results.to_vector<Outcome>();
        for (std::size_t i = 0; i < outcomes.size(); ++i)
            assess(trial, slots_[i % slots_.size()], i / slots_.size(), outcomes[i]);
    }

private:
    static constexpr std::size_t scratch_words = 256;

    struct Slot {
        std::string_view file;
        std::size_t line = 0;
        std::string_view text;
        bool folded = false;
    };

    void append(const RuleFile& file) { source_ += fmt::format("#line 1 \"{}\"\n{}", file.name, file.text); }

    void pass(const std::vector<RuleFile>& files, bool folded) {
        source_ += fmt::format("#define OPERAND {}\n#define scratch (all_scratch + {})\n{}\n",
                               folded ? "FOLDED" : "HIDDEN", folded ? scratch_words : 0, folded ? "{" : "");
        for (const RuleFile& file : files) {
            source_ += fmt::format("#define FIRST_SLOT ({} - 1)\n", slots_.size());
            append(file);
            source_ += "#undef FIRST_SLOT\n";
            std::string_view rest = file.text;
            for (std::size_t line = 1; !rest.empty(); ++line) {
                const std::size_t start = rest.find_first_not_of(' ');
                const std::size_t end = rest.find('\n');
                slots_.push_back({file.name, line, rest.substr(start, end - start), folded});
                rest.remove_prefix(end + 1);
            }
        }
        source_ += fmt::format("#undef OPERAND\n#undef scratch\n{}\n", folded ? "}" : "");
    }

    void assess(Trial& trial, const Slot& slot, std::size_t item, const Outcome& outcome) const {
        const auto complaint = [&](const std::string& how) {
            const std::string who = items_ > 1    ? fmt::format("work-item {}", item)
                                    : slot.folded ? "constants"
                                                  : "variables";
            return fmt::format("{}:{} ({}): {} {}", slot.file, slot.line, who, slot.text, how);
        };
        if (!slot.text.starts_with("CHECK")) {
            if ((outcome.reached | outcome.expected | outcome.actual) != 0)
                trial.wrong.push_back(complaint("has a stray result"));
            return;
        }
        trial.expect(outcome.reached == 1 && outcome.expected == outcome.actual, [&] {
            if (outcome.reached != 1) return complaint("was not reached");
            return complaint(fmt::format("gave {:#x}, expected {:#x}", outcome.actual, outcome.expected));
        });
    }

    std::size_t items_;
    std::string source_;
    std::vector<Slot> slots_;
};

Group rules(const std::string& name, const std::vector<RuleFile>& files, std::size_t items,
            const std::string& options = "", std::size_t group_items = 8) {
    return {"rules: " + name,
            [=](Trial& trial) { RuleProgram(files, items).run(trial, options, group_items); }};
}

} // namespace

std::vector<Group> rule_groups() {
    const std::string lax = "-cl-mad-enable -cl-denorms-are-zero -cl-no-signed-zeros";
    return {
        rules("integers", {integer_rules}, 1),
        rules("order and memory", {order_rules, memory_rules}, 1),
        rules("float", {real_rules, float_rules}, 1, lax),
        rules("double", {real_rules, double_rules}, 1, lax + " -DWIDE"),
        rules("half", {half_rules}, 1, lax),
        rules("work-groups", {group_rules}, 24),
        rules("barriers", {barrier_rules}, 24),
        rules("uneven control flow", {uneven_rules}, 24),
        rules("generic space, atomics", {generic_rules}, 24, "-cl-std=CL2.0"),
        rules("group functions", {collective_rules}, 160, "-cl-std=CL3.0 -DITEMS=160", 80),
        rules("sub-groups, uneven", {collective_rules, sub_group_rules}, 201, "-cl-std=CL2.0 -DITEMS=201",
              80),
        rules("64-bit atomics", {atomics64_rules}, 24),
    };
}

} // namespace lazycl::cli
