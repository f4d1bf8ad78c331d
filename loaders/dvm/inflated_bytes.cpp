#include "loaders/dvm/inflated_bytes.h"

#include <isa-l/igzip_lib.h>
#include <isa-l/mem_routines.h>

#include <algorithm>

namespace wideshot::dvm {
namespace {

constexpr std::size_t zlibHeaderSize = 2;

// The most that one byte of deflate can stand for: four longest matches, of two bits each.
constexpr std::size_t mostPerPackedByte = std::size_t{4} * 258;
// Enough of them to fill the window that later matches may refer to.
constexpr std::size_t probeSize = (ISAL_DEF_HIST_SIZE / mostPerPackedByte) + 1;
// More than the inflater reads ahead, so that the bits it holds are of the run too.
constexpr std::size_t leadSize = 16;
// How much input is searched for runs at a time.
constexpr std::size_t searchSize = 4096;

// Where the first run of at least `size` equal bytes begins, or else the end.
std::size_t findPackedRun(std::string_view bytes, std::size_t size)
{
    return static_cast<std::size_t>(
        std::ranges::adjacent_find(bytes,
                                   [&](const char &first, char next) {
                                       const std::string_view run =
                                           bytes.substr(static_cast<std::size_t>(&first - bytes.data()), size);
                                       return first == next && run.size() == size && run.back() == first &&
                                              run.find_first_not_of(first) == std::string_view::npos;
                                   }) -
        bytes.begin());
}

// Zeros leave Adler-32's lower sum as it is, and each adds it to the upper one.
std::uint32_t adlerAfterZeros(std::uint32_t adler, std::uint64_t count)
{
    constexpr std::uint64_t modulus = 65'521;
    const std::uint64_t lower = adler & 0xFFFF;
    return static_cast<std::uint32_t>((((adler >> 16) + (count % modulus * lower)) % modulus) << 16 | lower);
}

} // namespace

InflatedBytes::InflatedBytes(std::string_view packed, std::stop_token stop)
    : m_packed(packed), m_input(packed.substr(std::min(zlibHeaderSize, packed.size()))), m_stop(std::move(stop)),
      m_state(std::make_unique_for_overwrite<inflate_state>()),
      m_piece(std::make_unique_for_overwrite<char[]>(pieceSize))
{
    isal_inflate_init(m_state.get());
}

InflatedBytes::~InflatedBytes() = default;

void InflatedBytes::checkEnd()
{
    if (!peek(1).empty())
        throw ReadFault("it is longer than its header says");
    // The inflater may have read the checksum ahead.
    const std::size_t end = m_packed.size() - m_input.size() - static_cast<std::size_t>(m_state->read_in_length / 8);
    std::uint32_t expected = 0;
    for (const char byte : m_packed.substr(end, sizeof expected))
        expected = expected << 8 | static_cast<std::uint8_t>(byte);
    if (expected != m_checksum)
        throw ReadFault("its checksum is wrong");
}

ByteStream::Piece InflatedBytes::nextPiece()
{
    constexpr std::size_t shortestRun = leadSize + (2 * probeSize);
    throwIfStopped(m_stop);
    Piece piece;
    while (piece.bytes.empty() && m_state->block_state != ISAL_BLOCK_FINISH) {
        if (m_input.empty() && m_isDrained)
            throw ReadFault("it is cut short");
        const std::string_view ahead = m_input.substr(0, searchSize);
        const bool isStored = m_state->block_state == ISAL_BLOCK_TYPE0;
        const std::size_t before = isStored ? ahead.size() : findPackedRun(ahead, shortestRun);
        const bool isInRun = before == 0 && !ahead.empty() && m_isDrained &&
                             m_packed.substr(0, m_packed.size() - m_input.size()).ends_with(ahead.substr(0, leadSize));
        if (isInRun)
            piece = inflateRun();
        else
            piece = {inflate(std::min(before + leadSize, ahead.size()))};
    }
    return piece;
}

std::string_view InflatedBytes::inflate(std::size_t inputSize)
{
    m_state->next_in = reinterpret_cast<std::uint8_t *>(const_cast<char *>(m_input.data()));
    m_state->avail_in = static_cast<std::uint32_t>(inputSize);
    m_state->next_out = reinterpret_cast<std::uint8_t *>(m_piece.get());
    m_state->avail_out = pieceSize;
    if (isal_inflate(m_state.get()) != ISAL_DECOMP_OK)
        throw ReadFault("its compressed data is corrupt");
    m_input.remove_prefix(inputSize - m_state->avail_in);
    m_isDrained = m_state->avail_out > 0;
    const std::string_view bytes(m_piece.get(), pieceSize - m_state->avail_out);
    m_checksum = isal_adler32(m_checksum, reinterpret_cast<const std::uint8_t *>(bytes.data()), bytes.size());
    return bytes;
}

// The input is a run of equal bytes. If its first few give the most zeros that they can, and leave the inflater as it
// was, then so would each of the others.
ByteStream::Piece InflatedBytes::inflateRun()
{
    const auto innerState = [&] { return std::pair(m_state->block_state, m_state->read_in_length); };
    const auto before = innerState();
    Piece piece{inflate(probeSize)};
    if (innerState() == before && piece.bytes.size() == probeSize * mostPerPackedByte &&
        isal_zero_detect(m_piece.get(), piece.bytes.size()) == 0) {
        const std::size_t rest = std::min(m_input.find_first_not_of(m_input.front()), m_input.size());
        m_input.remove_prefix(rest);
        piece.zeros = rest * mostPerPackedByte;
        m_checksum = adlerAfterZeros(m_checksum, piece.zeros);
    }
    return piece;
}

} // namespace wideshot::dvm
