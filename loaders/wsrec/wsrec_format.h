#pragma once

#include "loaders/loader.h"

namespace wideshot {

extern const Format wsrecFormat;

// The recording that a file is a part of.
[[nodiscard]] std::filesystem::path folderOfRecordFile(const std::filesystem::path &file);

} // namespace wideshot
