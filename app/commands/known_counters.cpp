#include "app/commands/known_counters.h"

#include <absl/strings/str_split.h>

namespace wideshot {

std::vector<KnownCounter> parseKnownCounters(std::string_view listing)
{
    std::vector<KnownCounter> counters;
    for (const absl::string_view line : absl::StrSplit(absl::string_view(listing.data(), listing.size()), '\n')) {
        if (const std::vector<std::string> fields = absl::StrSplit(line, '\t'); fields.size() == 5)
            counters.push_back({fields[0], fields[1], fields[2], fields[3], fields[4]});
    }
    return counters;
}

} // namespace wideshot
