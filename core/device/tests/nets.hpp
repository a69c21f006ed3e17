// Short ways to write dependnets over buffers of `uint`.
#pragma once

#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>

#include <cstring>
#include <numeric>

namespace lazycl::nets {

using Words = std::vector<std::uint32_t>;

inline Words counting(std::size_t count, std::uint32_t first = 0) {
    Words words(count);
    std::iota(words.begin(), words.end(), first);
    return words;
}

inline MemPtr filled(const HostBuffer& buffer, const Words& words) {
    if (!words.empty()) std::memcpy(buffer.bytes.data(), words.data(), buffer.bytes.size());
    return buffer.mem;
}

inline MemPtr mem_of(const Words& words) { return filled(host_buffer(4 * words.size()), words); }

inline Words words_of(const Mem& mem) {
    Words words(mem.size() / 4);
    mem.read(0, std::as_writable_bytes(std::span{words}));
    return words;
}

inline DependParam words_param(std::uint32_t id, std::size_t count) { return {id, 4 * count}; }
inline LockPar reads(DependParam param) { return {param, Lock::read, 0, param.bytes}; }
inline LockPar writes(DependParam param) { return {param, Lock::write, 0, param.bytes}; }
inline LockPar updates(DependParam param) { return {param, Lock::read_write, 0, param.bytes}; }

inline KernelCodePtr code_of(std::string source, std::string entry, std::string options = {}) {
    return std::make_shared<KernelCode>(
        KernelCode{std::move(source), std::move(options), std::move(entry), {}});
}

inline DependOp kernel_op(KernelCodePtr code, std::size_t items, std::vector<DependArg> args,
                          std::vector<std::uint32_t> after = {}, std::uint8_t queue = 0) {
    return {DependOp::Kind::kernel,    queue,           std::move(code),
            {.global = {items, 1, 1}}, std::move(args), std::move(after)};
}

inline DependOp zero_op(LockPar to, std::vector<std::uint32_t> after = {}) {
    return {.kind = DependOp::Kind::zero, .args = {to}, .after = std::move(after)};
}

inline DependOp copy_op(LockPar to, LockPar from, std::vector<std::uint32_t> after = {}) {
    return {.kind = DependOp::Kind::copy, .args = {to, from}, .after = std::move(after)};
}

struct Net {
    std::vector<DependIn> ins;
    std::vector<DependOp> ops;
    std::vector<DependParam> outs;

    DependResult start(OpenCL& port) const { return port.call_dependnet(ins, ops, outs); }
    std::vector<MemPtr> run(OpenCL& port) const {
        auto result = start(port);
        result.completion->wait();
        return std::move(result.outs);
    }
};

/// A finished out of `count` zeros.
inline MemPtr zeros_on(OpenCL& port, std::size_t count) {
    const auto param = words_param(0, count);
    return Net{{}, {zero_op(writes(param))}, {param}}.run(port).front();
}

/// For BOOST_CHECK_EXCEPTION.
inline auto says(std::string part) {
    return [part = std::move(part)](const std::exception& error) {
        return std::string_view{error.what()}.find(part) != std::string_view::npos;
    };
}

} // namespace lazycl::nets
