// The baseline for opening DVM statistics: inflates all of a gz+ or gzip file with zlib, on one thread, and prints
// how many bytes that gave.

#include <zlib.h>

#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace {

// Into a window that stays in the cache, which is zlib's best case. 0 if the stream is damaged.
std::uint64_t inflatedSize(std::string &packed)
{
    constexpr int zlibOrGzip = MAX_WBITS + 32;
    static std::vector<Bytef> window(std::size_t{256} * 1024);
    z_stream stream{.next_in = reinterpret_cast<Bytef *>(packed.data()), .avail_in = static_cast<uInt>(packed.size())};
    int status = inflateInit2(&stream, zlibOrGzip);
    while (status == Z_OK) {
        stream.next_out = window.data();
        stream.avail_out = static_cast<uInt>(window.size());
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END ? stream.total_out : 0;
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::cerr << "usage: bench_dvm_inflate FILE\n";
        return 2;
    }
    std::ifstream file(argv[1], std::ios::binary);
    std::uint64_t total = 0;
    if (file.peek() == 0x1f) {
        std::string packed(std::istreambuf_iterator<char>(file), {});
        total = inflatedSize(packed);
    } else {
        std::string number;
        std::getline(std::getline(file, number, '\0'), number, '\0');
        while (std::getline(file, number, '\0')) {
            std::string packed(std::stoul(number), '\0');
            file.read(packed.data(), static_cast<std::streamsize>(packed.size()));
            total += inflatedSize(packed);
        }
    }
    std::cout << total << '\n';
    return total > 0 ? 0 : 1;
}
