// What the tests of the public API share.
#pragma once

#include "tests/relay.hpp"

#include <lazycl/error.hpp>
#include <lazycl/runtime.hpp>

#include <boost/test/unit_test.hpp>

#include <pthread.h>

#include <future>
#include <numeric>

namespace lazycl::test {

/// Checks that `action` throws `E`, with each of `parts` in the message.
template <class E, class Action>
void check_throws(Action action, std::initializer_list<std::string_view> parts = {}) {
    try {
        action();
        BOOST_ERROR("nothing was thrown; expected: " << (parts.size() != 0 ? *parts.begin() : "an error"));
    } catch (const E& error) {
        for (const auto part : parts)
            BOOST_CHECK_MESSAGE(std::string_view{error.what()}.find(part) != std::string_view::npos,
                                "no '" << part << "' in: " << error.what());
    }
}

template <class T>
void check_equal(const Blob& blob, const std::vector<T>& expected) {
    const auto got = blob.to_vector<T>();
    BOOST_CHECK_EQUAL_COLLECTIONS(got.begin(), got.end(), expected.begin(), expected.end());
}

/// Runs `work` on a thread with a small stack, and gives its result or throws its exception.
template <class Work>
auto on_small_stack(Work work, std::size_t bytes = std::size_t{256} << 10) {
    using Job = std::packaged_task<std::invoke_result_t<Work>()>;
    Job job{std::move(work)};
    const auto run = [](void* argument) -> void* {
        (*static_cast<Job*>(argument))();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_t thread{};
    const int status = pthread_create(&thread, &attributes, run, &job);
    pthread_attr_destroy(&attributes);
    BOOST_REQUIRE(status == 0);
    pthread_join(thread, nullptr);
    return job.get_future().get();
}

inline std::vector<int> counting(std::size_t count, int first = 0) {
    std::vector<int> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

inline Blob add(const Runtime& lz, const Blob& x, const Argument::Value& k) {
    return lz.call("opencl1.2:(global int* out, global const int* x, int k) {"
                   "    out[get_global_id(0)] = x[get_global_id(0)] + k; }",
                   {.global = x.size()}, {{"x", x}, {"k", k}});
}

} // namespace lazycl::test
