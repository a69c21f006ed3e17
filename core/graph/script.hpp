// The calls that a recorded function made, with holes for what differs from one frame to the next.
#pragma once

#include <lazycl/varying.hpp>

#include <functional>

namespace lazycl::graph {

/// The blob in an argument, however it is wrapped, or null.
Blob* blob_within(Argument::Value& value);

struct Script {
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    enum class From : std::uint8_t { argument, constant, step };
    /// A blob. Those that the steps make are counted through all steps.
    struct Source {
        From from = From::argument;
        std::uint32_t index = 0;
        /// What `as` gave it.
        std::optional<Type> type{};
    };
    /// One of the function's numbers, or else `fixed`.
    struct Lane {
        std::uint32_t variable = none;
        Number fixed = 0;
    };
    /// An argument of a step: numbers if it has lanes, or else a blob.
    struct Hole {
        std::size_t argument = 0;
        Source blob{};
        std::vector<Lane> lanes{};
        bool is_list = false;
    };
    using Make = std::function<Outputs(Arguments)>;
    struct Step {
        Make make;
        std::vector<Argument> arguments;
        std::vector<Hole> holes;
        /// For each entry of the Outputs, its number among the steps' blobs, or `none` if it isn't new.
        std::vector<std::uint32_t> outputs;
        bool is_kernel = false;
    };

    std::size_t blob_count = 0;
    std::size_t number_count = 0;
    /// Only those that the results need.
    std::vector<Step> steps;
    std::size_t made_count = 0;
    /// What the function took from its surroundings.
    std::vector<Blob> constants;
    /// The steps' blobs that are among the results, once each.
    std::vector<std::uint32_t> outputs;
    /// One that is from a step has its index in `outputs`.
    std::vector<Source> results;

    /// Makes the calls, and gives the `outputs`. `consumed` is by blob.
    [[nodiscard]] std::vector<Blob> play(std::span<const Blob> blobs, const std::vector<bool>& consumed,
                                         std::span<const VaryingNumber> numbers) const;
    /// The results, for these arguments and these `outputs`.
    [[nodiscard]] std::vector<Blob> results_for(std::span<const Blob> blobs,
                                                std::span<const Blob> made) const;

private:
    [[nodiscard]] Blob blob_for(Source source, std::span<const Blob> blobs, std::span<const Blob> made) const;
};

} // namespace lazycl::graph
