// Groups of cases with known answers, and how one is run on a device.
#pragma once

#include <lazycl/error.hpp>
#include <lazycl/runtime.hpp>

#include <cstring>
#include <functional>

namespace lazycl::cli {

/// One group's run on one device.
class Trial {
public:
    explicit Trial(std::shared_ptr<OpenCL> device)
        : port(std::move(device)), lz(port, {.fusion = Fusion::never}) {}

    /// Counts a case. `describe` is called only for a wrong one.
    void expect(bool right, const std::function<std::string()>& describe);
    void expect(bool right, const std::string& claim);

    /// Compares bits.
    template <class T>
    void expect_equal(const std::string& what, const std::vector<T>& expected, const std::vector<T>& actual) {
        compare(what, std::as_bytes(std::span{expected}), std::as_bytes(std::span{actual}), sizeof(T));
    }
    template <class T>
    void expect_equal(const std::string& what, const std::vector<T>& expected, const Blob& actual) {
        expect_equal(what, expected, actual.to_vector<T>());
    }

    /// The message must hold `words`.
    template <class Refusal>
    void expect_refusal(const std::string& what, std::string_view words,
                        const std::function<void()>& attempt) {
        try {
            attempt();
            expect(false, what + " is refused");
        } catch (const Refusal& error) {
            expect(std::string_view(error.what()).find(words) != std::string_view::npos,
                   "the refusal of " + what + " names its cause: " + error.what());
        }
    }

    const std::shared_ptr<OpenCL> port;
    /// It doesn't fuse, so that what runs doesn't depend on timing.
    const Runtime lz;
    std::size_t cases = 0;
    std::vector<std::string> wrong;

private:
    void compare(const std::string& what, std::span<const std::byte> expected,
                 std::span<const std::byte> actual, std::size_t size);
};

struct Group {
    std::string name;
    std::function<void(Trial&)> run;
};

std::vector<Group> port_groups();
std::vector<Group> rule_groups();
std::vector<Group> call_groups();
std::vector<Group> image_groups();
std::vector<Group> bounds_groups();
std::vector<Group> driver_groups();
std::vector<Group> math_groups();
std::vector<Group> op_groups();
std::vector<Group> exact_groups();
/// All of those, simplest first.
std::vector<Group> all_groups();

struct Verdict {
    enum class Kind : std::uint8_t { passed, refused, failed };
    Kind kind = Kind::passed;
    /// The number of cases, the cause of a refusal, or the first wrong cases, one a line.
    std::string detail;
};

Verdict judge(const Group& group, const std::shared_ptr<OpenCL>& port);

/// Seeded words that are the same with every C++ library (SplitMix64).
class Noise {
public:
    std::uint64_t word();
    /// In (-1, 1), with magnitudes over several binades, so that the order of a sum shows.
    template <class T>
    std::vector<T> reals(std::size_t count) {
        std::vector<T> values(count);
        for (T& value : values) {
            const std::uint64_t bits = word();
            value = static_cast<T>(static_cast<std::int64_t>(bits)) * T(0x1p-63) / T(1 << bits % 8);
        }
        return values;
    }

private:
    std::uint64_t state_ = 0;
};

} // namespace lazycl::cli
