#pragma once

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <memory>
#include <string>

namespace wideshot {

inline std::string gzipped(std::string text)
{
    std::string packed((2 * text.size()) + 1024, '\0');
    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_stateless_init(stream.get());
    stream->gzip_flag = IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = reinterpret_cast<std::uint8_t *>(text.data());
    stream->avail_in = static_cast<std::uint32_t>(text.size());
    stream->next_out = reinterpret_cast<std::uint8_t *>(packed.data());
    stream->avail_out = static_cast<std::uint32_t>(packed.size());
    packed.resize(isal_deflate_stateless(stream.get()) == COMP_OK ? stream->total_out : 0);
    return packed;
}

inline std::string zstdPacked(const std::string &text)
{
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return packed;
}

} // namespace wideshot
