#pragma once

#include "tests/relay.hpp"

/// The suite's device under another kind, so that the code that is written for GPUs runs on every driver.
struct PosingPort : lazycl::test::Relay {
    explicit PosingPort(std::shared_ptr<lazycl::OpenCL> port = lazycl::open_backend(""))
        : Relay(std::move(port)) {
        claimed.kind = lazycl::DeviceInfo::Kind::gpu;
    }
};
