#pragma once

#include "loaders/input/input_file.h"
#include "loaders/loader.h"

#include <filesystem>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace wideshot {

struct FilesOfFormat
{
    const Format *format = nullptr;
    std::vector<InputFile> files; // in natural order of their paths
};

// A file or folder that should have held a part of the run.
struct Unusable
{
    std::string name;
    std::string cause; // a clause, such as "it is empty"
};

struct Detected
{
    std::vector<FilesOfFormat> usable; // at least one
    std::vector<Unusable> unusable;
};

// Finds the traces among files and folders, by their content. Throws LoadError and Cancelled.
[[nodiscard]] Detected detect(std::span<const std::filesystem::path> paths, const std::stop_token &stop);

} // namespace wideshot
