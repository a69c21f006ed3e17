// Layers of neural nets, on `f32` or `f64` arrays. docs/arrays.md has their formulas, which fix their bits.
#pragma once

#include <lazycl/array.hpp>

namespace lazycl::array::nn {

LAZYCL_API Array softmax(const Array& x, int axis = -1);
LAZYCL_API Array log_softmax(const Array& x, int axis = -1);

/// These two work along the last axis.
LAZYCL_API Array layer_norm(const Array& x, const std::optional<Array>& weight = {},
                            const std::optional<Array>& bias = {}, double eps = 1e-5);
LAZYCL_API Array rms_norm(const Array& x, const std::optional<Array>& weight = {}, double eps = 1e-5);

LAZYCL_API Array gelu(const Array& x);
/// The approximation that GPT-2 uses.
LAZYCL_API Array gelu_tanh(const Array& x);
LAZYCL_API Array silu(const Array& x);

struct AttentionOptions {
    /// The queries are those of the last keys, and each sees the keys up to its own.
    bool causal = false;
    /// By default, 1 / sqrt(d).
    std::optional<double> scale{};
};

/// `q` is (..., queries, d), `k` is (..., keys, d) and `v` is (..., keys, e). The leading axes broadcast.
LAZYCL_API Array attention(const Array& q, const Array& k, const Array& v,
                           const AttentionOptions& options = {});

/// The keys and values that one layer has seen. A copy goes its own way.
class LAZYCL_API AttentionCache {
public:
    /// Appends `k` and `v`, and gives causal attention over all so far. The bits are the same however the
    /// sequence is cut into calls.
    Array attend(const Array& q, const Array& k, const Array& v, std::optional<double> scale = {});
    [[nodiscard]] std::int64_t length() const { return length_; }

private:
    // They have room to spare, so that most steps have the shapes of the step before.
    std::optional<Array> keys_, values_;
    std::int64_t length_ = 0;
};

} // namespace lazycl::array::nn
