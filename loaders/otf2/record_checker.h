#pragma once

#include "loaders/otf2/record_layout.h"

#include <absl/functional/function_ref.h>
#include <otf2/OTF2_ErrorCodes.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace wideshot::otf2 {

// Some records that are safe for libotf2 to read next.
struct RecordBatch
{
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
    bool hasAttributes = false;
};

// Why a file was not read to its end.
struct FileFault
{
    enum class Kind : std::uint8_t { Unreadable, Cut, Damaged };

    Kind kind = Kind::Unreadable;
    std::optional<std::uint64_t> byte; // the first that was not used
    std::string cause;                 // in a few words
    bool isAbsent = false;
};

// libotf2 trusts its files: it reads past its buffers on a wrong count, allocates whatever a count says, and replays
// old events for ever when a file is cut. So each record is checked before the library sees it, and the library is
// only ever asked for a number of records. For one thread at a time.
class RecordChecker
{
public:
    using ReadBatch = absl::FunctionRef<OTF2_ErrorCode(const RecordBatch &)>;

    // Calls `read` for each batch of sound records, in order, until the first fault. Throws Cancelled.
    [[nodiscard]] std::optional<FileFault> forEachBatch(const std::filesystem::path &path, FileKind kind,
                                                        std::uint64_t chunkSize, const std::stop_token &stop,
                                                        ReadBatch read);

private:
    std::vector<std::uint8_t> m_chunk;
};

} // namespace wideshot::otf2
