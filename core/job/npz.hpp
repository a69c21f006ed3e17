// NumPy's .npz format: a zip archive of .npy files, each named for its key.
#pragma once

#include "job/data_file.hpp"

namespace lazycl::job {

/// The .npy file in the archive that `key` names, or else its only one.
std::unique_ptr<DataReader> open_npz_array(const std::filesystem::path& path,
                                           std::optional<std::string_view> key);

} // namespace lazycl::job
