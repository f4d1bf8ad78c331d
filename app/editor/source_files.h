#pragma once

#include <filesystem>
#include <optional>
#include <vector>

// From a path that a run recorded, perhaps on another machine, to the file on this one.
namespace wideshot {

struct Trace;

// What lay below one folder lies below another.
struct FolderMove
{
    std::filesystem::path from;
    std::filesystem::path to;

    bool operator==(const FolderMove &) const = default;
};

// The latest first.
[[nodiscard]] std::vector<FolderMove> rememberedMoves();
void rememberMove(const FolderMove &move);
void forgetMoves();

// The next two look at the disk, so they are for a worker.

// The folder that holds the run's files.
[[nodiscard]] std::filesystem::path folderOfRun(const Trace &trace);
// A regular file, by its canonical path: the recorded one, or where a move puts it, or one beside the run.
[[nodiscard]] std::optional<std::filesystem::path> findSourceFile(const std::filesystem::path &recorded,
                                                                  const std::filesystem::path &runFolder,
                                                                  const std::vector<FolderMove> &moves);
// The widest move that puts the one file at the other. A relative path counts from the run's folder, so that the
// train.py of one project does not stand in for that of another.
[[nodiscard]] FolderMove moveBetween(const std::filesystem::path &recorded, const std::filesystem::path &runFolder,
                                     const std::filesystem::path &found);

} // namespace wideshot
