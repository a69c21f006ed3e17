// Chooses the variant of a kernel that runs one call.
#include "compiler/study.hpp"

#include <algorithm>
#include <bit>

namespace lazycl::compiler {

namespace {

void fit_lanes(const Study& study, const Call& call, Variant& variant) {
    const Tuning& tuning = study.target.tuning;
    const std::size_t row = call.fork.global[0];
    variant.fills_lanes = variant.form == Form::exact || study.fills_lanes(call.fork);
    variant.divides_finely = study.divides_finely(call);
    // Tests have no large buffers, so some of their calls get the code for those instead.
    bool& is_small = variant.shape.has_small_buffers = !tuning.forced || row % 3 != 0;
    for (std::size_t i = 0; i < call.size(); ++i) is_small &= call.bytes(i) < std::size_t{1} << 30;
}

/// Other forms have schedules for this, or are fused into a group.
bool is_sparse(const Study& study, const ForkSize& fork, Form form) {
    constexpr std::size_t items_to_a_unit = 128;
    const Tuning& tuning = study.target.tuning;
    // The loads take registers, of which a larger group may not have enough.
    if (tuning.words_ahead == 0 || !study.kernel.loops || fork.group_items() > tuning.fused_group_items)
        return false;
    return tuning.forced ||
           (form == Form::exact && fork.items() <= items_to_a_unit * study.device.compute_units);
}

void fit_checks(const Study& study, const Call& call, Fit& result) {
    if (study.bounds == Bounds::off) return;
    const Checks& checks = result.variant.shape.checks = study.prover().checks_for({&call, 1});
    // It would load whole elements that may not be there.
    if (!checks.sites.empty() && result.variant.form == Form::wide) result.variant.form = Form::padded;
    if (checks.records) result.words.push_back(0);
    for (const std::uint32_t parameter : checks.sized) result.words.push_back(call.bytes(parameter));
}

} // namespace

Fit fit(const Study& study, const Call& call) {
    Fit result{{form_for(study.kernel, call.fork, study.device)}, call.fork};
    fit_checks(study, call, result);
    Variant& variant = result.variant;
    for (std::size_t i = 0; i < study.kernel.parameters.size(); ++i)
        if (study.kernel.parameters[i].kind == clc::Parameter::Kind::local)
            result.local_bytes.push_back(call.bytes(i));
    for (unsigned d = 0; d < 3 && variant.form == Form::exact; ++d)
        variant.uneven |= call.fork.global[d] % call.fork.local[d] != 0;
    if (variant.form == Form::exact && study.target.tuning.loops_over_items) {
        variant.local = call.fork.local;
        for (const std::size_t bytes : result.local_bytes)
            variant.local_bytes.push_back(std::bit_ceil(std::max<std::size_t>(bytes, 256)));
    }
    variant.is_sparse = is_sparse(study, call.fork, variant.form);
    if (study.target.tuning.lanes != 0) fit_lanes(study, call, variant);
    return result;
}

} // namespace lazycl::compiler
