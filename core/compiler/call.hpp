#pragma once

#include <lazycl/fork_size.hpp>

#include <cstdint>
#include <vector>

namespace lazycl::compiler {

/// One call, as far as the choice of its code and its launch may depend on it. Its arguments are numbered as
/// the kernel's parameters are, or a chain's.
class Call {
public:
    struct Argument {
        /// The size of a buffer, a `local` argument or a value.
        std::size_t bytes = 0;
        /// Of a value of up to 8 bytes, extended with zeros.
        std::uint64_t bits = 0;
        bool operator==(const Argument&) const = default;
    };

    Call(const ForkSize& fork, std::vector<Argument> arguments)
        : fork(fork), arguments_(std::move(arguments)), consulted_(arguments_.size()) {}

    [[nodiscard]] std::size_t size() const { return arguments_.size(); }
    [[nodiscard]] std::size_t bytes(std::size_t parameter) const { return arguments_[parameter].bytes; }
    /// Ask only for what is needed: a cached plan is linked again whenever a value changes that was asked
    /// for.
    [[nodiscard]] std::uint64_t bits(std::size_t parameter) const {
        consulted_[parameter] = true;
        return arguments_[parameter].bits;
    }
    /// For another call to have. If that consults it, so must this one.
    [[nodiscard]] const Argument& handed_on(std::size_t parameter) const { return arguments_[parameter]; }
    [[nodiscard]] bool was_consulted(std::size_t parameter) const { return consulted_[parameter]; }
    /// It consults neither.
    [[nodiscard]] bool equals(const Call& other) const {
        return fork == other.fork && arguments_ == other.arguments_;
    }

    /// `local` is set if the kernel observes its group, and all zero if not.
    ForkSize fork;

private:
    std::vector<Argument> arguments_;
    mutable std::vector<bool> consulted_;
};

} // namespace lazycl::compiler
