#pragma once

#include "loaders/loader.h"

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

// What the names of TAU's files and folders say.
namespace wideshot::tau {

struct LaneKey
{
    std::int64_t node = 0;
    std::int64_t context = 0;
    std::int64_t thread = 0;

    auto operator<=>(const LaneKey &) const = default;
};

// Of a path that ends in ".N.C.T", and perhaps in ".gz", ".zst" or ".txt".
[[nodiscard]] std::optional<LaneKey> laneOfFile(std::string_view path);
// The lane during whose life KTAU wrote a folder of per-process kernel profiles.
[[nodiscard]] std::optional<LaneKey> observerOfFolder(std::string_view path);

// Format::choose: one form of the run that a folder holds.
[[nodiscard]] std::vector<std::string> chooseProfiles(FolderEntries &entries, FolderLister list);

} // namespace wideshot::tau
