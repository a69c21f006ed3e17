// The code of docs/guide.md and docs/frames.md, with checks of what the pages say.
#include <lazycl/lazycl.hpp>

#include <iostream>

namespace {

void expect(bool holds, const char* claim) {
    if (!holds) throw std::logic_error{claim};
}

constexpr std::string_view kernels = R"(opencl1.2:
kernel void scale(global float* out, global const float* x, float k) {
    out[get_global_id(0)] = x[get_global_id(0)] * k;
}
kernel void step(global float* position, global float* speed, float dt) {
    size_t i = get_global_id(0);
    speed[i] -= position[i] * dt;
    position[i] += speed[i] * dt;
})";

void blobs_and_calls(const lazycl::Runtime& lz) {
    auto x = lz.wrap(std::vector{1.f, 2.f, 3.f, 4.f});
    auto ramp = lz.generate<float>(4, [](std::size_t i) { return 0.5f * i; });

    auto y = lz.call(kernels, {.global = 4, .kernel = "scale"}, {{"x", x}, {"k", 10}});
    auto z = lz.call(kernels, {.global = 4, .kernel = "scale"}, {lazycl::out(4), ramp, 2});
    expect(!y.evaluated(), "a call runs nothing");

    lz.eval({y, z}); // one batch for both
    std::vector<float> values = lazycl::concat({y.slice(2, 2), z}).to_vector<float>();
    expect(values == std::vector{30.f, 40.f, 0.f, 1.f, 2.f, 3.f}, "slices and concat");
}

void frames(const lazycl::Runtime& lz) {
    auto position = lz.wrap(std::vector{1.f, 2.f});
    auto speed = lz.wrap(std::vector{0.f, 0.f});
    for (int frame = 0; frame < 2; ++frame) {
        auto next = lz.call_all(kernels, {.global = 2, .kernel = "step"},
                                {consume(std::move(position)), consume(std::move(speed)), 0.5});
        position = next["position"];
        speed = next["speed"];
        lz.eval({position, speed});
    }
    expect(position.at<float>(0) == 0.3125f, "two steps of the oscillator");
}

void recorded_frames(const lazycl::Runtime& lz) {
    using State = std::pair<lazycl::Blob, lazycl::Blob>;
    const auto advance = lz.record([&](State state, lazycl::Varying<float> dt) {
        for (int i = 0; i < 100; ++i) {
            auto next = lz.call_all(kernels, {.global = 2, .kernel = "step"},
                                    {consume(std::move(state.first)), consume(std::move(state.second)), dt});
            state = {next["position"], next["speed"]};
        }
        return state;
    });
    State state{lz.wrap(std::vector{1.f, 2.f}), lz.wrap(std::vector{0.f, 0.f})};
    for (const float dt : {0.016f, 0.017f}) state = advance(std::move(state), dt);
    expect(lz.stats().pending_nodes == 2, "a frame is one node");
    expect(state.first.at<float>(0) < -0.9f, "half a period of the oscillator");
}

void backends_and_errors() {
    lazycl::Runtime lz{{.memory_limit = 1 << 30}};
    auto total = lz.call("op:sum", {{"x", lz.wrap(std::vector{1.f, 2.f, 4.f})}});
    auto evaluation = lz.start({total}); // returns at once
    lz.use("reference");                 // every blob stays valid
    evaluation.wait();
    expect(total.at<float>(0) == 7, "the sum");

    try {
        total =
            lz.call(kernels, {.global = 1, .kernel = "scale"}, {{"x", lz.wrap(std::vector{1.0})}, {"k", 2}});
    } catch (const lazycl::ArgumentError& error) {
        std::cout << error.what() << '\n';
    }
    expect(total.evaluated(), "doubles are refused for a float pointer");
}

} // namespace

int main() {
    const lazycl::Runtime lz;
    blobs_and_calls(lz);
    frames(lz);
    recorded_frames(lz);
    backends_and_errors();
}
