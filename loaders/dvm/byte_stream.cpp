#include "loaders/dvm/byte_stream.h"

#include <algorithm>

namespace wideshot::dvm {

std::string_view ByteStream::peek(std::size_t count)
{
    if (m_rest.bytes.size() >= count)
        return m_rest.bytes;
    std::string joined(m_rest.bytes);
    while (joined.size() < count) {
        if (m_rest.zeros > 0) {
            const std::size_t zeros = std::min<std::uint64_t>(m_rest.zeros, pieceSize);
            joined.append(zeros, '\0');
            m_rest.zeros -= zeros;
            continue;
        }
        m_rest = nextPiece();
        if (m_rest.bytes.empty() || (joined.empty() && m_rest.bytes.size() >= count))
            break;
        joined += m_rest.bytes;
    }
    if (!joined.empty()) {
        m_joined = std::move(joined);
        m_rest.bytes = m_joined;
    }
    return m_rest.bytes;
}

bool ByteStream::skip(std::uint64_t count)
{
    for (;;) {
        const std::size_t bytes = std::min<std::uint64_t>(count, m_rest.bytes.size());
        const std::uint64_t zeros = std::min(count - bytes, m_rest.zeros);
        m_rest.bytes.remove_prefix(bytes);
        m_rest.zeros -= zeros;
        m_position += bytes + zeros;
        count -= bytes + zeros;
        if (count == 0)
            return true;
        m_rest = nextPiece();
        if (m_rest.bytes.empty())
            return false;
    }
}

FileBytes::FileBytes(const InputFile &file, Progress &progress, const std::stop_token &stop)
    : m_input(file, Access::Consume, stop), m_progress(progress), m_stop(stop),
      m_piece(std::make_unique_for_overwrite<char[]>(pieceSize))
{
}

ByteStream::Piece FileBytes::nextPiece()
{
    throwIfStopped(m_stop);
    const std::uint64_t before = m_input.positionOnDisk();
    const std::size_t size = m_input.read({m_piece.get(), pieceSize});
    m_progress.advance(m_input.positionOnDisk() - before);
    return {{m_piece.get(), size}};
}

} // namespace wideshot::dvm
