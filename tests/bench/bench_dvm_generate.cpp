// Writes DVM statistics with buffers of the default 128 MiB: gz+, or gzip if the name ends in .gz.

#include "tests/loaders/dvm_file.h"

#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <random>

namespace {

using namespace wideshot;

constexpr std::size_t defaultBufferSize = std::size_t{128} * 1024 * 1024;

// Each iteration starts and awaits a shadow exchange and a reduction, which makes six stamps.
dvm_file::Processor simulatedProcessor(std::size_t rank, std::size_t count, std::size_t intervals, std::size_t stamps)
{
    std::mt19937 random(rank);
    std::uniform_real_distribution<double> seconds(0, 1);
    const double share = 1 / static_cast<double>(count);
    dvm_file::Processor processor;
    for (std::size_t index = 0; index < intervals; ++index) {
        dvm_file::Record record{index / 4, index == 0 ? 21 : 22, static_cast<std::int64_t>(10 * index)};
        record.team = static_cast<std::int64_t>(count);
        record.entries = share;
        for (const std::size_t group : {0, 2, 3, 4, 5, 6, 7, 10, 11, 16, 27}) {
            record.cells[{0, group}] = {share, seconds(random), seconds(random) / 10};
            record.cells[{group, group}] = {0, seconds(random), seconds(random) / 10};
        }
        record.cells[{2, 1}] = record.cells[{6, 1}] = {1, 0, seconds(random)};
        processor.records.push_back(record);
    }
    for (std::size_t index = 0; index < stamps; ++index) {
        constexpr std::array codes{30, 11, 31, 26, 7, 27};
        const double microseconds = std::floor(100 * (static_cast<double>(index) + seconds(random)));
        processor.stamps.push_back(
            {codes[index % codes.size()], index / codes.size() % intervals, 1.7e9 + (microseconds / 1e6)});
    }
    return processor;
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 5) {
        std::cerr << "usage: bench_dvm_generate PROCESSORS INTERVALS STAMPS-OF-EACH FILE\n";
        return 2;
    }
    const std::size_t count = std::stoul(argv[1]);
    const auto bufferOf = [&](std::size_t rank) {
        return dvm_file::Writer({.bufferSize = defaultBufferSize})
            .buffer(simulatedProcessor(rank, count, std::stoul(argv[2]), std::stoul(argv[3])), count);
    };
    if (std::string_view(argv[4]).ends_with(".gz")) {
        gzFile file = gzopen(argv[4], "wb");
        for (std::size_t rank = 0; rank < count; ++rank)
            gzwrite(file, bufferOf(rank).data(), defaultBufferSize);
        return gzclose(file) == Z_OK ? 0 : 1;
    }
    std::vector<std::string> frames(count);
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t rank) { frames[rank] = dvm_file::frame(bufferOf(rank)); });
    std::ofstream file(argv[4], std::ios::binary);
    file << dvm_file::heading(defaultBufferSize, count);
    for (const std::string &frame : frames)
        file << frame;
    return file.flush() ? 0 : 1;
}
