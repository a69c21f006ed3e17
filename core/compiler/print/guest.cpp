// A guest is printed as the function `lz_guest`, and macros by which the kernel that follows it takes and
// hands on its parameters. ops/kernels/real.cl says how they are used.
#include "compiler/print/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace lazycl::compiler {

void Printer::guest_head(const Routine& routine, std::vector<std::string> parameters) {
    const auto is_handed = [](const Parameter& each) { return each.object && each.object->is_shared; };
    // `first`, `count` and the arrays come from the caller's own code.
    const std::span all =
        std::span(parameters)
            .first(parameters.size() - 2 - std::ranges::count_if(routine.parameters, is_handed));
    const std::span own = all.first(views_.own_parameters);
    const std::span shifts = all.subspan(own.size(), views_.positions.size());
    std::vector<std::string> names;
    for (const std::string& declaration : all)
        names.push_back(declaration.substr(declaration.rfind(' ') + 1));

    line(fmt::format("#define GUEST_PARAMETERS {}", fmt::join(all, ", ")));
    line(fmt::format("#define GUEST_NAMES {}", fmt::join(names, ", ")));
    line(fmt::format("#define GUEST_OWN {}{}", fmt::join(own, ", "), own.empty() ? "" : ","));
    line(fmt::format("#define GUEST_SHIFTS {}{}", shifts.empty() ? "" : ", ", fmt::join(shifts, ", ")));
    line(fmt::format("#define GUEST_HIDDEN , {}", fmt::join(all.subspan(own.size() + shifts.size()), ", ")));
    if (routine.keeps_items_scalar)
        line("#ifdef cl_intel_vec_len_hint\n#define GUEST_ATTRIBUTES __attribute__((intel_vec_len_hint(1)))\n"
             "#endif");
    // A driver would compile vector code once for each copy that it makes of the kernel.
    line(fmt::format("{} void lz_guest({}) {{",
                     routine.lanes > 1 ? "__attribute__((noinline))"
                                       : "static inline __attribute__((always_inline))",
                     fmt::join(parameters, ", ")));
}

} // namespace lazycl::compiler
