#include "plan/studies.hpp"

#include <fmt/format.h>

namespace lazycl::plan {
namespace {

/// Past this, a cache starts afresh.
constexpr std::size_t most_studies = 256;

} // namespace

std::vector<std::uint64_t> Fused::code_key() const {
    // No kernel has the id 0.
    std::vector<std::uint64_t> key{0, host ? host->id : 0, kernels.size()};
    for (const auto& kernel : kernels) key.push_back(kernel->id);
    const std::vector<std::uint64_t> rest = compiler::code_key(chain);
    key.insert(key.end(), rest.begin(), rest.end());
    return key;
}

Studies::Subject Studies::of(const graph::KernelSource& source) {
    const std::lock_guard lock{mutex_};
    if (kernels_.size() >= most_studies) kernels_.clear();
    StudyPtr& study = kernels_[source.id];
    if (!study) study = compiler::study(*source.kernel, device, source.bounds);
    return {study, source.id, {source.module, &source.module->identity}, source.kernel->name};
}

Studies::Subject Studies::of(const Fused& fused, const std::vector<compiler::Checks>& checks) {
    const std::lock_guard lock{mutex_};
    if (chains_.size() >= most_studies) chains_.clear();
    Subject& subject = chains_[{fused.code_key(), checks}];
    if (subject.study) return subject;
    std::string identity, name = fmt::to_string(fmt::join(compiler::code_key(fused.chain), " "));
    for (const auto& source : fused.kernels) {
        identity += source->module->identity;
        name += " " + source->kernel->name;
    }
    return subject = {compiler::study(compiler::checked(fused.chain, checks), device), next_chain_id_--,
                      std::make_shared<const std::string>(std::move(identity)), std::move(name)};
}

std::vector<Studies::StudyPtr> Studies::of_steps(const Fused& fused) {
    std::vector<StudyPtr> all;
    all.reserve(fused.kernels.size());
    for (const auto& source : fused.kernels) all.push_back(of(*source).study);
    return all;
}

} // namespace lazycl::plan
