#pragma once

#include "loaders/cache/run_cache.h"

namespace wideshot {

struct Request;

// Wideshot's own, in the base folder of an XDG variable. Empty for a user without a home.
[[nodiscard]] std::filesystem::path userFolder(const char *variable, const char *belowHome);

// As the environment and --no-cache have it. Throws UsageError.
[[nodiscard]] RunCache userCache(const Request &request);

// Hands the writing to a process of a low priority, for which neither this one nor a pipeline waits.
void writeInBackground(CacheWriter &writer);

// "Removed 3 runs, 1.20 GiB, from the cache". Throws std::system_error.
[[nodiscard]] std::string clearCache(const RunCache &cache);

} // namespace wideshot
