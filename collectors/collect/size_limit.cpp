#include "collectors/collect/size_limit.h"

#include "collectors/collect/wording.h"

#include <fmt/core.h>

#include <algorithm>

namespace wideshot::collect {

namespace {

// Half of it lasts a fast writer from one top-up to the next.
constexpr std::int64_t comfortableShare = std::int64_t{64} << 20;

} // namespace

SizeLimit::SizeLimit(std::optional<std::int64_t> bytes, const RecordingFolder &folder, wsrec::Allowance &allowance)
    : m_folder(folder), m_allowance(allowance), m_isGiven(bytes.has_value()),
      m_bytes(bytes ? *bytes : static_cast<std::int64_t>(folder.freeBytes() / 10 * 9))
{
    const std::int64_t equalShare = m_bytes / folder.collectorCount();
    m_share = folder.collectorCount() == 1 ? m_bytes : std::min(equalShare, std::max(equalShare / 2, comfortableShare));
    m_portion = equalShare - m_share;
    allowance.bytesLeft = m_share;
}

void SizeLimit::topUp()
{
    while (m_portion > 0 && m_allowance.bytesLeft < m_share / 2 && m_nextPortion < m_folder.collectorCount()) {
        if (m_folder.claim(fmt::format("portion-{}", m_nextPortion++)))
            m_allowance.bytesLeft += m_portion;
    }
}

std::string SizeLimit::explanation() const
{
    const std::string_view whose = m_folder.collectorCount() > 1 ? "a rank's share of " : "";
    if (m_isGiven)
        return fmt::format("{}--max-size {} was reached. Raise it, or record less.", whose, sizeText(m_bytes));
    return fmt::format("the disk is nearly full: {}{}, nine tenths of its free space, was reached. Make room, or "
                       "choose another place with -o.",
                       whose, sizeText(m_bytes));
}

} // namespace wideshot::collect
