#pragma once

#include <lazycl/devices.hpp>
#include <lazycl/error.hpp>
#include <lazycl/interrupt.hpp>
#include <lazycl/job.hpp>
#include <lazycl/language.hpp>
#include <lazycl/ops.hpp>
#include <lazycl/recipe.hpp>
#include <lazycl/record.hpp>
#include <lazycl/runtime.hpp>
#include <lazycl/store.hpp>
#include <lazycl/strict.hpp>
#include <lazycl/verify.hpp>
#include <lazycl/version.hpp>
