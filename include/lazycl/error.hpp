#pragma once

#include <lazycl/export.hpp>

#include <stdexcept>

namespace lazycl {

/// The base of everything the library throws.
class LAZYCL_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The request is wrong, so trying it again can't help.
class LAZYCL_API InputError : public Error {
public:
    using Error::Error;
};

/// Code was refused, by the front end or by a driver's compiler. The message holds the place or the log.
class LAZYCL_API CompileError : public InputError {
public:
    using InputError::InputError;
};

/// An argument, an index or a launch size doesn't fit.
class LAZYCL_API ArgumentError : public InputError {
public:
    using InputError::InputError;
};

/// A file can't be read or written, or its contents are broken.
class LAZYCL_API FileError : public InputError {
public:
    using InputError::InputError;
};

/// This device can't run the call exactly, or at this size. Another device may.
class LAZYCL_API Unsupported : public InputError {
public:
    using InputError::InputError;
};

/// The backend that was asked for doesn't exist or has no usable device.
class LAZYCL_API BackendUnavailable : public InputError {
public:
    using InputError::InputError;
};

/// An evaluation failed. Its finished stages stay finished, and the rest can be tried again.
class LAZYCL_API EvaluationError : public Error {
public:
    using Error::Error;
};

/// A kernel went out of bounds, or broke a rule that only `reference` checks (races, barriers).
class LAZYCL_API KernelFault : public EvaluationError {
public:
    using EvaluationError::EvaluationError;
};

/// The device's memory, or the limit set on it, is used up.
class LAZYCL_API OutOfMemory : public EvaluationError {
public:
    using EvaluationError::EvaluationError;
};

/// The device is gone, with every value that only it held.
class LAZYCL_API DeviceLost : public EvaluationError {
public:
    using EvaluationError::EvaluationError;
};

/// The evaluation was cancelled through its handle.
class LAZYCL_API Cancelled : public EvaluationError {
public:
    using EvaluationError::EvaluationError;
};

} // namespace lazycl
