#include "instructions.hpp"

#include "lanes.hpp"
#include "math/library.hpp"
#include "memory.hpp"

#include <algorithm>

namespace lazycl::reference::ins {
namespace {

/// The handler that does `F{}(instruction, frame)` and goes on to the next instruction.
template <class F>
constexpr Handler straight(F /*effect*/) {
    return [](const Instruction* self, Slot* frame, Memory& memory, unsigned fuel) {
        if constexpr (std::is_invocable_v<F, const Instruction&, Slot*>)
            F{}(*self, frame);
        else
            F{}(*self, frame, memory);
        return go_on(self + 1, frame, memory, fuel);
    };
}

using I = const Instruction&;

Slot call_math(I i, const Slot* r, Slot* stored) {
    const Slot arguments[] = {r[i.a], r[i.b], r[i.c]};
    return std::bit_cast<lazycl::math::HostFunction>(i.immediate)(arguments, stored);
}

template <class T>
T updated(clc::Builtin builtin, T old, T b, T c) {
    using enum clc::Builtin;
    switch (builtin) {
    case atomic_add: return T(to_slot(old) + to_slot(b));
    case atomic_sub: return T(to_slot(old) - to_slot(b));
    case atomic_inc: return T(to_slot(old) + 1);
    case atomic_dec: return T(to_slot(old) - 1);
    case atomic_min: return std::min(old, b);
    case atomic_max: return std::max(old, b);
    case atomic_and: return old & b;
    case atomic_or: return old | b;
    case atomic_xor: return old ^ b;
    case atomic_load: return old;
    case atomic_store:
    case atomic_xchg: return b;
    default: return old == b ? c : old;
    }
}

template <class T>
[[gnu::noinline]] const Instruction* load_checked(const Instruction* i, Slot* r, Memory& memory,
                                                  unsigned fuel) {
    T value;
    memory.read(*i, r, r[i->a], &value, sizeof value);
    r[i->out] = to_slot(value);
    return go_on(i + 1, r, memory, fuel);
}

/// It makes no call that returns, and so saves no registers.
template <class T>
const Instruction* load_one(const Instruction* i, Slot* r, Memory& memory, unsigned fuel) {
    const std::byte* bytes = memory.plain_bytes(*i, r, r[i->a], sizeof(T));
    if (bytes == nullptr) return load_checked<T>(i, r, memory, fuel);
    T value;
    std::memcpy(&value, bytes, sizeof value);
    r[i->out] = to_slot(value);
    return go_on(i + 1, r, memory, fuel);
}

} // namespace

const Handler move = straight([](I i, Slot* r) { r[i.out] = r[i.a]; });
const Handler move_many =
    straight([](I i, Slot* r) { std::memmove(r + i.out, r + i.a, i.size * sizeof(Slot)); });
const Handler clear = straight([](I i, Slot* r) { std::fill_n(r + i.out, i.size, 0); });
const Handler choose = straight([](I i, Slot* r) { r[i.out] = r[i.a] != 0 ? r[i.b] : r[i.c]; });
const Handler pick = straight([](I i, Slot* r) { r[i.out] = (r + i.a)[r[i.b]]; });
const Handler put = straight([](I i, Slot* r) { (r + i.a)[r[i.b]] = r[i.c]; });
const Handler extract = straight([](I i, Slot* r) { r[i.out] = r[i.a] >> i.size & i.immediate; });
const Handler insert = straight([](I i, Slot* r) { r[i.out] = r[i.a] | r[i.b] << i.size; });
const Handler mask = straight([](I i, Slot* r) { r[i.out] = r[i.a] != 0 ? i.immediate : 0; });
const Handler math = straight([](I i, Slot* r) {
    Slot unused = 0;
    r[i.out] = call_math(i, r, &unused);
});
const Handler math_pair = straight([](I i, Slot* r) { r[i.out] = call_math(i, r, r + i.out + 1); });

const Handler jump = [](const Instruction* i, Slot* r, Memory& memory, unsigned fuel) {
    return go_on(i + i->out, r, memory, fuel);
};
const Handler jump_if = [](const Instruction* i, Slot* r, Memory& memory, unsigned fuel) {
    if ((r[i->a] != 0) != (i->immediate != 0)) return go_on(i + 1, r, memory, fuel);
    return go_on(i + i->out, r, memory, fuel);
};
const Handler call = [](const Instruction* i, Slot* r, Memory& memory, unsigned fuel) {
    r[i->a] = std::bit_cast<Slot>(i + 1);
    return go_on(i + i->out, r, memory, fuel);
};
const Handler return_ = [](const Instruction* i, Slot* r, Memory& memory, unsigned fuel) {
    return go_on(std::bit_cast<const Instruction*>(r[i->a]), r, memory, fuel);
};
const Handler trail =
    straight([](I i, Slot* r) { r[i.out] = (std::rotl(r[i.a], 23) + i.immediate) * 0x9e3779b97f4a7c15; });
const Handler stop = [](const Instruction*, Slot*, Memory& memory, unsigned /*fuel*/) -> const Instruction* {
    memory.waiting_at = nullptr;
    return nullptr;
};
const Handler meet = [](const Instruction* i, Slot*, Memory& memory,
                        unsigned /*fuel*/) -> const Instruction* {
    memory.waiting_at = i;
    return nullptr;
};

const Handler birth = straight(
    [](I i, Slot* r) { r[i.out] = ++r[fixed::births] << pointers::birth_shift | pointers::to(i.immediate); });

Handler pointer_add(clc::Scalar index) {
    return for_integer(index, []<class T>(T) {
        return straight([](I i, Slot* r) { r[i.out] = moved(r[i.a], from_slot<T>(r[i.b]), i.immediate); });
    });
}

const Handler pointer_difference = straight([](I i, Slot* r, Memory& memory) {
    memory.require_related(i, r[i.a], r[i.b]);
    r[i.out] = static_cast<std::int64_t>(r[i.a] - r[i.b]) / static_cast<std::int64_t>(i.immediate);
});

Handler load(unsigned lane_bytes, unsigned lanes) {
    return for_integer(clc::integer_scalar(lane_bytes, false), [lanes]<class T>(T) {
        const Handler several = straight([](I i, Slot* r, Memory& memory) {
            T values[16];
            memory.read(i, r, r[i.a], values, i.size);
            std::transform(values, values + i.size / sizeof(T), r + i.out, to_slot<T>);
        });
        return lanes == 1 ? load_one<T> : several;
    });
}

Handler store(unsigned lane_bytes, unsigned lanes) {
    return for_integer(clc::integer_scalar(lane_bytes, false), [lanes]<class T>(T) {
        const Handler one = straight([](I i, Slot* r, Memory& memory) {
            const T value = from_slot<T>(r[i.b]);
            memory.write(i, r, r[i.a], &value, sizeof value);
        });
        const Handler several = straight([](I i, Slot* r, Memory& memory) {
            T values[16];
            std::transform(r + i.b, r + i.b + i.size / sizeof(T), values, from_slot<T>);
            memory.write(i, r, r[i.a], values, i.size);
        });
        return lanes == 1 ? one : several;
    });
}

const Handler load_bytes =
    straight([](I i, Slot* r, Memory& memory) { memory.read(i, r, r[i.a], r + i.out, i.size); });
const Handler store_bytes =
    straight([](I i, Slot* r, Memory& memory) { memory.write(i, r, r[i.a], r + i.b, i.size); });

const Handler add_exactly =
    straight([](I i, Slot* r, Memory& memory) { memory.add_exactly(i, r, r[i.a], r[i.b]); });

const Handler in_space = straight([](I i, Slot* r, Memory& memory) {
    r[i.out] = memory.points_into(r[i.a], static_cast<clc::AddressSpace>(i.immediate)) ? r[i.a] : 0;
});
const Handler require_space = straight([](I i, Slot* r, Memory& memory) {
    memory.require_space(i, r[i.a], static_cast<clc::AddressSpace>(i.immediate));
});

Handler float_atomic(unsigned bytes) {
    return for_integer(clc::integer_scalar(bytes, false), []<class T>(T) {
        return straight([](I i, Slot* r, Memory& memory) {
            const std::atomic_ref word(*reinterpret_cast<T*>(memory.atomic(i, r, r[i.a], sizeof(T))));
            const auto lane = std::bit_cast<Handler>(r[i.c]);
            T old = word.load();
            while (!word.compare_exchange_weak(old,
                                               from_slot<T>(run_lane(lane, to_slot(old), r[i.b], memory)))) {
            }
            r[i.out] = to_slot(old);
        });
    });
}

Handler atomic(clc::Scalar scalar) {
    return for_integer(scalar, []<class T>(T) {
        return straight([](I i, Slot* r, Memory& memory) {
            const std::atomic_ref word(*reinterpret_cast<T*>(memory.atomic(i, r, r[i.a], sizeof(T))));
            const auto builtin = static_cast<clc::Builtin>(i.size);
            T old = word.load();
            while (!word.compare_exchange_weak(
                old, updated(builtin, old, from_slot<T>(r[i.b]), from_slot<T>(r[i.c])))) {
            }
            r[i.out] = to_slot(old);
        });
    });
}

} // namespace lazycl::reference::ins
