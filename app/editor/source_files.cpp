#include "app/editor/source_files.h"

#include "app/window/settings.h"
#include "model/trace.h"

#include <linux/limits.h>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

constexpr auto movesSetting = "editor/folders";
constexpr std::size_t mostMoves = 100;

std::optional<fs::path> regularFileAt(const fs::path &path)
{
    std::error_code error;
    fs::path whole = fs::canonical(path, error);
    return !error && fs::is_regular_file(whole, error) ? std::optional(std::move(whole)) : std::nullopt;
}

std::optional<fs::path> movedFile(const fs::path &path, const FolderMove &move)
{
    const fs::path rest = path.lexically_relative(move.from);
    if (rest.empty() || *rest.begin() == "..")
        return std::nullopt;
    return regularFileAt(rest == "." ? move.to : move.to / rest);
}

// Those that may be its path within a project, the longest first.
std::vector<fs::path> endsOf(const fs::path &recorded)
{
    const fs::path normal = recorded.lexically_normal();
    std::vector<fs::path> ends;
    for (auto part = normal.end(); part != normal.begin() && *--part != ".." && !part->has_root_path();)
        ends.insert(ends.begin(), ends.empty() ? *part : *part / ends.front());
    // A relative path is that already: torch/utils.py is not the user's utils.py.
    if (recorded.is_relative() && !ends.empty())
        ends.resize(1);
    return ends;
}

} // namespace

std::vector<FolderMove> rememberedMoves()
{
    const QStringList ends = setting(movesSetting).toStringList();
    std::vector<FolderMove> moves;
    for (qsizetype index = 0; index + 1 < ends.size(); index += 2)
        moves.push_back({pathOf(ends[index]), pathOf(ends[index + 1])});
    return moves;
}

void rememberMove(const FolderMove &move)
{
    QStringList ends{pathText(move.from), pathText(move.to)};
    for (const FolderMove &earlier : rememberedMoves()) {
        if (earlier != move)
            ends << pathText(earlier.from) << pathText(earlier.to);
    }
    setSetting(movesSetting, QStringList(ends.mid(0, 2 * mostMoves)));
}

void forgetMoves()
{
    setSetting(movesSetting, QStringList());
}

fs::path folderOfRun(const Trace &trace)
{
    std::error_code error;
    const fs::path source = trace.sources.empty() ? "." : trace.sources.front().path;
    // A .wshot file may have come without its sources.
    const bool isAlone = !trace.wshotPath.empty() && !fs::exists(source, error);
    fs::path folder = fs::absolute(isAlone ? fs::path(trace.wshotPath) : source, error).lexically_normal();
    while (folder.has_relative_path() && (!folder.has_filename() || !fs::is_directory(folder, error)))
        folder = folder.parent_path();
    return folder;
}

std::optional<fs::path> findSourceFile(const fs::path &recorded, const fs::path &runFolder,
                                       const std::vector<FolderMove> &moves)
{
    if (recorded.native().size() >= PATH_MAX || recorded.native().find('\0') != std::string::npos)
        return std::nullopt;
    std::optional<fs::path> found = regularFileAt(runFolder / recorded);
    for (auto move = moves.begin(); !found && move != moves.end(); ++move)
        found = movedFile((runFolder / recorded).lexically_normal(), *move);
    // Runs tend to lie a folder or two inside their projects.
    const fs::path above = runFolder.parent_path();
    for (const fs::path &end : endsOf(recorded)) {
        for (const fs::path &folder : {runFolder, above, above.parent_path()}) {
            if (!found)
                found = regularFileAt(folder / end);
        }
    }
    return found;
}

FolderMove moveBetween(const fs::path &recorded, const fs::path &runFolder, const fs::path &found)
{
    FolderMove move{(runFolder / recorded).lexically_normal(), found};
    while (move.from.has_filename() && move.from.filename() == move.to.filename() && move.from != runFolder)
        move = {move.from.parent_path(), move.to.parent_path()};
    return move;
}

} // namespace wideshot
