// `conform` itself: it must see a wrong device, and tell a right refusal from a wrong one.
#include "../trial.hpp"
#include "tests/relay.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>

namespace {

using namespace lazycl;
using cli::Verdict;

/// The reference backend, with a change to its claims or its results.
class Impostor : public test::Relay {
public:
    Impostor() : Relay(open_backend("reference")) {}

    DependResult call_dependnet(std::span<const DependIn> ins, std::span<const DependOp> ops,
                                std::span<const DependParam> outs) override {
        if (refuses) throw Unsupported("not today");
        DependResult result = Relay::call_dependnet(ins, ops, outs);
        result.completion->wait();
        for (MemPtr& out : result.outs) {
            const HostBuffer copy = host_buffer(out->size());
            out->read(0, copy.bytes);
            copy.bytes[copy.bytes.size() / 2] ^= flip;
            out = copy.mem;
        }
        return result;
    }

    std::byte flip{};
    bool refuses = false;
};

Verdict verdict_on(const std::string& name, const std::shared_ptr<OpenCL>& port) {
    const auto groups = cli::all_groups();
    return judge(
        *std::find_if(groups.begin(), groups.end(), [&](const auto& group) { return group.name == name; }),
        port);
}

} // namespace

BOOST_AUTO_TEST_CASE(one_flipped_bit_fails_every_group_that_runs_anything) {
    const auto port = std::make_shared<Impostor>();
    BOOST_TEST((verdict_on("ops: random", port).kind == Verdict::Kind::passed));
    port->flip = std::byte{1};
    for (const cli::Group& group : cli::all_groups()) {
        if (group.name == "calls: refusals and marks") continue;
        BOOST_TEST((judge(group, port).kind == Verdict::Kind::failed), group.name);
    }
    const std::string detail = verdict_on("ops: random", port).detail;
    BOOST_TEST(detail.find("random: element 501 is") != std::string::npos, detail);
}

BOOST_AUTO_TEST_CASE(a_refusal_is_right_only_for_what_cannot_be_emulated) {
    const auto port = std::make_shared<Impostor>();
    port->refuses = true;
    port->claimed.doubles = false;
    BOOST_TEST((verdict_on("rules: double", port).kind == Verdict::Kind::failed));
    port->claimed.little_endian = false;
    BOOST_TEST((verdict_on("rules: double", port).kind == Verdict::Kind::refused));
}
