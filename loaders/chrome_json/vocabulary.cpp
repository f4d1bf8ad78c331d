#include "loaders/chrome_json/vocabulary.h"

#include "model/source_position.h"

#include <absl/strings/match.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

namespace wideshot::chrome {
namespace {

// A region of the host, drawn again on a stream. The host's event says what its name is.
constexpr std::string_view copiedRegion = "gpu_user_annotation";

std::optional<Category> categoryOf(std::string_view cat)
{
    static constexpr auto categories = std::to_array<std::pair<const char *, Category>>({
        {"kernel", Category::Gpu},
        {"gpu_memcpy", Category::Gpu},
        {"gpu_memset", Category::Gpu},
        {"memcpy", Category::Gpu},
        {"memset", Category::Gpu},
        {"cuda_runtime", Category::Runtime},
        {"cuda_driver", Category::Runtime},
        {"runtime", Category::Runtime},
        {"overhead", Category::Runtime},
        {"trace", Category::Runtime},
        {"cuda_sync", Category::Synchronization},
        {"sync", Category::Synchronization},
        {"synchronization", Category::Synchronization},
        {"mpi", Category::Communication},
        {"comm", Category::Communication},
        {"communication", Category::Communication},
        {"io", Category::Io},
        {"i/o", Category::Io},
        {"idle", Category::Idle},
    });
    for (const auto &[text, category] : categories) {
        if (absl::EqualsIgnoreCase({cat.data(), cat.size()}, text))
            return category;
    }
    return std::nullopt;
}

// PyTorch writes "file(line): function", and VizTracer "function (file:line)".
void addLocation(NameHint &hint, std::string_view name, std::string_view cat)
{
    static const RE2 viztracer(R"(.*? \((.+):(\d+)\))");
    re2::StringPiece file;
    if (const auto frame = cat == "python_function" ? pythonPositionIn(name) : std::nullopt) {
        hint.file = frame->file;
        hint.line = frame->line;
    } else if ((cat == "FEE" || cat == "fee") && RE2::FullMatch(name, viztracer, &file, &hint.line)) {
        hint.file = {file.data(), file.size()};
    }
}

} // namespace

NameHint hintFor(std::string_view name, std::string_view cat)
{
    NameHint hint{.category = categoryOf(cat), .group = cat};
    addLocation(hint, name, cat);
    return hint;
}

std::optional<std::int64_t> rankIn(const std::string &text)
{
    static const RE2 pattern(R"((?i)(?:^|[^a-z])rank[ _:=#-]*(\d{1,9})(?:$|\D))");
    std::int64_t rank = 0;
    return RE2::PartialMatch(text, pattern, &rank) ? std::optional(rank) : std::nullopt;
}

bool isOfStream(std::string_view cat)
{
    static constexpr auto cats = std::to_array<std::string_view>(
        {"kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset", "cuda_sync", copiedRegion});
    return std::ranges::find(cats, cat) != cats.end();
}

} // namespace wideshot::chrome
