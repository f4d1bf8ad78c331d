#pragma once

#include "loaders/input/input_file.h"
#include "loaders/open_run.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>

namespace wideshot {

inline std::string readFile(const std::filesystem::path &path)
{
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

inline void writeFile(const std::filesystem::path &path, std::string_view bytes)
{
    std::ofstream(path, std::ios::binary) << bytes;
}

// One to four of them, often to a value with a meaning of its own.
inline std::string withChangedBytes(std::string bytes, std::mt19937 &random)
{
    using namespace std::string_view_literals;
    constexpr std::string_view telling = "\0\1\2\4\5\6\10\n-9\xff"sv;
    for (unsigned changes = 1 + random() % 4; changes > 0; --changes) {
        const char byte = random() % 2 == 0 ? telling[random() % telling.size()] : static_cast<char>(random());
        bytes[random() % bytes.size()] = byte;
    }
    return bytes;
}

// Empty if the path opens.
inline std::string refusalOf(const std::filesystem::path &path)
{
    try {
        static_cast<void>(openRun(path));
        return {};
    } catch (const LoadError &error) {
        return error.what();
    }
}

// Also on a machine with fewer cores.
inline std::shared_ptr<const Trace> openWithThreads(const std::filesystem::path &path, int threads)
{
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute([&] { return openRun(path); });
}

// Whether the format itself heeds a stop, before it has read any events.
inline bool stopsWhenAsked(const Format &format, const std::filesystem::path &path)
{
    const InputFile file(path);
    TraceBuilder builder;
    Progress progress;
    const std::stop_source stop;
    stop.request_stop();
    LoadContext context{builder, progress, stop.get_token()};
    try {
        format.load({&file, 1}, context);
        return false;
    } catch (const Cancelled &) {
        return progress.done() == 0;
    }
}

} // namespace wideshot
