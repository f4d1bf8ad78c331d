#pragma once

#include "loaders/dvm/byte_stream.h"

#include <memory>

struct inflate_state; // NOLINT(readability-identifier-naming): ISA-L's name

namespace wideshot::dvm {

// The content of a zlib stream. Where it is packed as tightly as zeros can be, it is counted instead of inflated.
// Reading throws ReadFault if the stream is corrupt, and Cancelled.
class InflatedBytes final : public ByteStream
{
public:
    InflatedBytes(std::string_view packed, std::stop_token stop);
    ~InflatedBytes() override;
    InflatedBytes(const InflatedBytes &) = delete;
    InflatedBytes &operator=(const InflatedBytes &) = delete;

    // Throws ReadFault unless the content ends here and has the checksum that follows it.
    void checkEnd();

private:
    Piece nextPiece() override;
    [[nodiscard]] std::string_view inflate(std::size_t inputSize);
    [[nodiscard]] Piece inflateRun();

    std::string_view m_packed;
    std::string_view m_input; // what is left of it
    std::stop_token m_stop;
    std::unique_ptr<inflate_state> m_state;
    std::unique_ptr<char[]> m_piece;
    std::uint32_t m_checksum = 1;
    bool m_isDrained = false; // all that the input so far stands for has come out
};

} // namespace wideshot::dvm
