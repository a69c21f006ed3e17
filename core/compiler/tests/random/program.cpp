#include "program.hpp"

#include "tests/posing_port.hpp"

#include <lazycl/error.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstring>
#include <fstream>
#include <mutex>
#include <regex>
#include <sstream>

namespace random_kernels {

NLOHMANN_JSON_SERIALIZE_ENUM(Program::Kind, {{Program::Kind::input, "input"},
                                             {Program::Kind::output, "output"},
                                             {Program::Kind::local, "local"},
                                             {Program::Kind::number, "number"},
                                             {Program::Kind::null, "null"},
                                             {Program::Kind::image, "image"},
                                             {Program::Kind::result, "result"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Program::Input, scalar, count, is_tame)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Program::Call, kernel, global, local, offset, arguments, kept,
                                                in_doubles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Program, seed, as_gpu, options, kernels, with_barriers,
                                                overruns, bounds, inputs, calls)

namespace {

using Bytes = std::vector<std::byte>;

std::vector<Bytes> make_inputs(const Program& program) {
    std::mt19937_64 random(program.seed);
    std::vector<Bytes> inputs;
    for (const Program::Input& input : program.inputs) {
        const std::size_t step = Shape{input.scalar}.lane_bytes();
        Bytes& bytes = inputs.emplace_back(input.count * step);
        for (std::size_t at = 0; at < bytes.size(); at += step) {
            const std::uint64_t bits = (input.is_tame ? tame_value : special_value)(random, input.scalar);
            std::memcpy(&bytes[at], &bits, step);
        }
    }
    return inputs;
}

lazycl::Sizes sizes_of(const std::vector<std::size_t>& list) {
    lazycl::Sizes sizes;
    for (const std::size_t size : list) sizes.values.at(sizes.dimensions++) = size;
    return sizes;
}

lazycl::Image as_image(const lazycl::Argument::Value& pixels, std::size_t packed) {
    const lazycl::Sizes size{packed & 255, packed >> 8 & 255, packed >> 16 & 255};
    const auto format = std::bit_cast<lazycl::ImageFormat>(static_cast<std::uint32_t>(packed >> 32));
    const auto* blob = std::get_if<lazycl::Blob>(&pixels);
    return blob != nullptr ? image(*blob, size, format) : image(size, format);
}

struct Results {
    std::vector<lazycl::Blob> blobs;
    std::vector<std::string> names;
    unsigned fused = 0;
    /// The message for an access out of bounds, if one was planted.
    std::string fault;
    bool warned = false;
    std::map<std::string, unsigned> passes;
};

/// Returns what is kept, and holds nothing else.
Results make_calls(const lazycl::Runtime& lz, const Program& program, const std::vector<Bytes>& inputs,
                   lazycl::Bounds bounds) {
    Results results;
    std::vector<lazycl::Blob> earlier;
    for (const Program::Call& call : program.calls) {
        const std::size_t first = earlier.size();
        const bool is_op = call.kernel.starts_with("op:");
        const auto keep = [&](const lazycl::Blob& blob, std::string_view name) {
            if (!call.kept) return;
            results.blobs.push_back(blob);
            results.names.push_back(fmt::format("{}: {}", call.kernel, name));
        };
        std::vector<lazycl::Argument> arguments;
        for (const auto& [kind, number] : call.arguments) {
            lazycl::Blob blob;
            switch (kind) {
            case Program::Kind::input: blob = lz.wrap(lazycl::Type::bytes, inputs.at(number)); break;
            case Program::Kind::result: blob = earlier.at(number); break;
            case Program::Kind::number: arguments.emplace_back(number); break;
            case Program::Kind::null: arguments.emplace_back(nullptr); break;
            case Program::Kind::image:
                arguments.back().value = as_image(arguments.back().value, number);
                continue;
            default: arguments.emplace_back(lazycl::bytes(number));
            }
            const lazycl::Type real = call.in_doubles ? lazycl::Type::f64 : lazycl::Type::f32;
            if (blob) arguments.emplace_back(is_op ? blob.as(real) : blob);
            earlier.push_back(blob);
        }
        if (is_op) {
            keep(earlier.emplace_back(lz.call(call.kernel, {}, arguments).as(lazycl::Type::bytes)), "result");
            continue;
        }
        const lazycl::Launch launch{.global = sizes_of(call.global),
                                    .local = sizes_of(call.local),
                                    .offset = sizes_of(call.offset),
                                    .kernel = call.kernel,
                                    .options = program.options,
                                    .bounds = bounds};
        for (const auto& entry : lz.call_all("opencl1.2:" + program.source, launch, arguments).entries) {
            earlier[first + entry.position] = entry.blob.as(lazycl::Type::bytes);
            keep(entry.blob, entry.name);
        }
    }
    return results;
}

/// How a trace says that fused code failed to build, after which the calls run apart.
constexpr std::string_view not_fused = "not fused";

Results evaluate(const Port& port, const Program& program, const std::vector<Bytes>& inputs,
                 lazycl::Bounds bounds) {
    // The Runtime lives on in the results.
    const auto notes = std::make_shared<std::pair<std::mutex, std::map<std::string, unsigned>>>();
    const auto count = [notes](const lazycl::TraceEvent& event) {
        const std::lock_guard lock{notes->first};
        if (event.name.starts_with(not_fused)) notes->second[event.name] = 1;
        if (event.category == "plan" && event.track == "compiler")
            ++notes->second[event.name.substr(0, event.name.find(':'))];
    };
    const lazycl::Runtime lz{port, {.fusion = lazycl::Fusion::always, .trace = count}};
    Results results = make_calls(lz, program, inputs, bounds);
    for (const auto& group : lz.fused_groups(results.blobs))
        if (group.size() > 1 && !port->info().strict) results.fused += group.size();
    try {
        lz.eval(results.blobs);
    } catch (const lazycl::KernelFault& fault) {
        results.fault = fault.what();
        if (program.overruns == Program::Planted::none ||
            !std::regex_search(results.fault, std::regex("out-of-bounds|(null|invalid) pointer")))
            throw;
        results.blobs.clear();
    }
    results.passes = notes->second;
    results.warned = lz.stats().stray_loads != 0;
    return results;
}

Port posing_as_a_gpu(const Port& port) {
    const auto posing = std::make_shared<PosingPort>(port);
    // `reference` checks what we print for NVIDIA, for overruns and races too.
    if (std::exchange(posing->claimed.strict, false)) {
        posing->claimed.vendor = "NVIDIA";
        posing->claimed.driver = "580";
    }
    return posing;
}

/// What a driver must give. Where it reads zero and warns, `reference` does the one or throws.
Results expected_of(const Program& program, const std::vector<Bytes>& inputs, lazycl::Bounds bounds) {
    const Port reference = lazycl::open_backend("reference");
    Results results =
        evaluate(reference, program, inputs, bounds == lazycl::Bounds::zero ? lazycl::Bounds::fault : bounds);
    if (results.fault.empty() || bounds == lazycl::Bounds::fault) return results;
    results = evaluate(reference, program, inputs, lazycl::Bounds::zero);
    results.warned = results.fault.empty();
    return results;
}

/// Which work-item is named is up to the device, and the kind of access may follow from that.
std::string line_of(const std::string& fault) {
    std::smatch found;
    return std::regex_search(fault, found, std::regex(":\\d+, work-item")) ? found.str() : "";
}

Verdict compare(const Results& expected, const Results& actual, lazycl::Bounds bounds) {
    for (const auto& [note, count] : actual.passes)
        if (note.starts_with(not_fused)) return {Outcome::failed, note};
    if (line_of(expected.fault) != line_of(actual.fault))
        return {Outcome::differing,
                fmt::format("its fault is \"{}\", not \"{}\"", actual.fault, expected.fault)};
    if (expected.fault.empty() && actual.warned != (expected.warned && bounds == lazycl::Bounds::unset))
        return {Outcome::differing, actual.warned ? "it counts a stray load" : "it misses a stray load"};
    for (std::size_t i = 0; i < expected.blobs.size(); ++i) {
        const std::size_t step = size_of(expected.blobs[i].type());
        const auto right = expected.blobs[i].as(lazycl::Type::bytes).to_vector<std::byte>();
        const auto found = actual.blobs[i].as(lazycl::Type::bytes).to_vector<std::byte>();
        if (right == found) continue;
        const std::size_t index =
            (std::mismatch(right.begin(), right.end(), found.begin()).first - right.begin()) / step;
        std::uint64_t want = 0;
        std::uint64_t got = 0;
        std::memcpy(&want, &right[index * step], step);
        std::memcpy(&got, &found[index * step], step);
        return {Outcome::differing, fmt::format("{}, {} {}, is {:#x}, not {:#x}", expected.names[i],
                                                name_of(expected.blobs[i].type()), index, got, want)};
    }
    return {.fused = actual.fused,
            .overran = expected.warned || !expected.fault.empty(),
            .passes = actual.passes};
}

} // namespace

std::size_t pack(const lazycl::ImageLayout& layout) {
    return layout.size[0] | layout.size[1] << 8 | layout.size[2] << 16 |
           std::size_t{std::bit_cast<std::uint32_t>(layout.format)} << 32;
}

std::string to_text(const Program& program) {
    return fmt::format("// {}\n{}", nlohmann::json(program).dump(), program.source);
}

Program from_text(const std::string& text) try {
    const std::size_t end = text.find('\n');
    if (!text.starts_with("//") || end == std::string::npos)
        throw lazycl::FileError{"a saved program starts with a comment that holds its launches"};
    auto program = nlohmann::json::parse(text.substr(2, end - 2)).get<Program>();
    program.source = text.substr(end + 1);
    return program;
} catch (const nlohmann::json::exception& error) {
    throw lazycl::FileError{fmt::format("the first line of a saved program is broken: {}", error.what())};
}

void save(const Program& program, const std::filesystem::path& path) {
    if (!(std::ofstream(path) << to_text(program) << std::flush))
        throw lazycl::FileError{fmt::format("can't write '{}'", path.string())};
}

Program load(const std::filesystem::path& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return from_text(text.str());
}

Abilities abilities_of(const lazycl::DeviceInfo& device) {
    return {.group_items = static_cast<unsigned>(std::min<std::size_t>(device.max_group_items, 256))};
}

Verdict judge(const Program& program, const std::function<Port()>& device) {
    const std::vector<Bytes> inputs = make_inputs(program);
    lazycl::Bounds bounds = lazycl::bounds_named(program.bounds).value_or(lazycl::Bounds::unset);
    Results expected;
    try {
        expected = expected_of(program, inputs, bounds);
    } catch (const lazycl::Error& error) {
        return {Outcome::invalid, error.what()};
    }
    for (const lazycl::Blob& blob : expected.blobs)
        if (!blob.reproducible()) return {Outcome::invalid, "its result depends on the order of work-items"};
    try {
        Port port = device();
        if (program.as_gpu) port = posing_as_a_gpu(port);
        if (port->info().strict && program.overruns != Program::Planted::none &&
            bounds == lazycl::Bounds::unset)
            bounds = lazycl::Bounds::zero;
        return compare(expected, evaluate(port, program, inputs, bounds), bounds);
    } catch (const lazycl::Unsupported& error) {
        return {Outcome::refused, error.what()};
    } catch (const lazycl::Error& error) {
        return {Outcome::failed, error.what()};
    }
}

} // namespace random_kernels
