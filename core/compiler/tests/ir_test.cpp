#include "compiler/analysis/affine.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/range.hpp"

#include <boost/test/unit_test.hpp>

#include <random>

namespace {

using namespace lazycl::compiler;

struct OneRoutine {
    Unit unit;
    Routine& routine = unit.routines.emplace_back();
    Builder b{routine};
    Value x = routine.add_parameter(i32);
    Value y = routine.add_parameter(i64);

    /// With no identity applied.
    std::uint64_t evaluate(Value value, const std::array<std::uint64_t, 2>& arguments) {
        if (value->is(Opcode::constant)) return value->bits;
        if (value->is(Opcode::parameter)) return arguments.at(value->bits) & all_ones(bits_of(value->type));
        if (value->is(Opcode::select))
            return evaluate(value->operands[evaluate(value->operands[0], arguments) != 0 ? 1 : 2], arguments);
        Instruction it = *value;
        for (Value& operand : it.operands) operand = b.constant(operand->type, evaluate(operand, arguments));
        return fold(it).value() & all_ones(bits_of(it.type));
    }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(identities_ranges_and_affine_forms_agree_with_arithmetic, OneRoutine) {
    constexpr std::uint64_t edges[] = {0,   1,      2,         7,        31,         32,
                                       255, 0xffff, INT32_MAX, 1U << 31, UINT32_MAX, UINT64_MAX};
    std::mt19937_64 random(1);
    const auto edge = [&] { return edges[random() % std::size(edges)]; };
    for (int round = 0; round < 1500; ++round) {
        std::vector<Value> values{x, y};
        const auto any = [&](ValueType type) {
            for (int tries = 0; tries < 4; ++tries)
                if (const Value value = values[random() % values.size()]; value->type == type) return value;
            return b.constant(type, edge());
        };
        while (values.size() < 12) {
            const auto opcode = static_cast<Opcode>(random() % static_cast<unsigned>(Opcode::from_signed));
            const std::string_view signature = info(opcode).signature;
            if (signature.size() < 3 || signature.find('F') != std::string_view::npos) continue;
            const bool logical = signature[2] == 'L' || signature.back() == 'T';
            const ValueType chosen = std::array{i32, i64, boolean}[random() % (logical ? 3 : 2)];
            const auto type = [&](char letter) {
                return letter == 'b' ? boolean : letter == 'i' ? i32 : letter == 'l' ? i64 : chosen;
            };
            Instruction plain{.opcode = opcode, .type = type(signature[0])};
            if (opcode == Opcode::sign_extend_low) plain.bits = 8 << random() % 2;
            for (const char letter : signature.substr(2)) plain.operands.push_back(any(type(letter)));
            const Value simple = values.emplace_back(b.emit(plain));

            const std::array arguments{random() % 2 == 0 ? edge() : random(), edge()};
            const std::uint64_t expected = evaluate(&plain, arguments);
            const Affine form = affine(simple);
            std::uint64_t sum = form.constant;
            for (const auto& [term, factor] : form.terms) sum += factor * evaluate(term, arguments);
            if (evaluate(simple, arguments) != expected || upper_bound(simple) < expected ||
                (sum & all_ones(bits_of(simple->type))) != expected)
                BOOST_FAIL(info(opcode).name << " in round " << round);
        }
    }
    BOOST_CHECK_NO_THROW(verify(unit));
}

BOOST_FIXTURE_TEST_CASE(the_verifier_refuses_mixed_types, OneRoutine) {
    b.add(x, y);
    BOOST_CHECK_THROW(verify(unit), std::logic_error);
}

BOOST_FIXTURE_TEST_CASE(the_verifier_refuses_a_value_from_a_branch, OneRoutine) {
    Value inside = nullptr;
    b.if_(b.equals(x, 3), [&] { inside = b.add(x, x); });
    BOOST_CHECK_NO_THROW(verify(unit));
    b.multiply(inside, x);
    BOOST_CHECK_THROW(verify(unit), std::logic_error);
}

BOOST_FIXTURE_TEST_CASE(the_verifier_refuses_a_stray_break, OneRoutine) {
    b.act(Opcode::break_);
    BOOST_CHECK_THROW(verify(unit), std::logic_error);
}

BOOST_FIXTURE_TEST_CASE(the_dump_shows_each_instruction, OneRoutine) {
    Object* out = unit.new_object({.name = "out", .space = AddressSpace::global});
    b.if_(b.equals(x, 3), [&] { b.store(b.element(b.start_of(out), y, 4), x, 4); });
    BOOST_TEST(dump(unit) == "routine f1(v1 i32, v2 i64)\n"
                             "  v3 bool = equal v1 3\n"
                             "  if v3\n"
                             "    v4 i64 = multiply v2 4\n"
                             "    store m1_out[v4] v1 4 bytes\n");
}
