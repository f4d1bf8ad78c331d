#pragma once

#include "collectors/collect/recording_folder.h"

namespace wideshot::collect {

// This collector's part of the limit on a whole recording. Each of a launch's collectors starts with an equal share,
// and one that runs low takes more from the rest. A writer cannot wait for that, so small limits are shared out whole.
class SizeLimit
{
public:
    // Without `bytes`, it is nine tenths of the free space.
    SizeLimit(std::optional<std::int64_t> bytes, const RecordingFolder &folder, wsrec::Allowance &allowance);

    void topUp();
    // What was reached, and the remedy.
    [[nodiscard]] std::string explanation() const;

private:
    const RecordingFolder &m_folder;
    wsrec::Allowance &m_allowance;
    bool m_isGiven = false;
    std::int64_t m_bytes = 0;
    std::int64_t m_share = 0;
    std::int64_t m_portion = 0; // of the rest, which has one for each collector
    std::uint32_t m_nextPortion = 0;
};

} // namespace wideshot::collect
