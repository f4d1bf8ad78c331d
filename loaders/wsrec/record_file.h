#pragma once

#include "collectors/recording/layout.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wideshot::wsrec {

// Whether a writer would call its file so.
[[nodiscard]] bool isNameOfRecordFile(std::string_view name);
[[nodiscard]] bool startsWithMagic(std::string_view head);

// One file of a recording, as it was at the last look. It is open only while it is read.
struct RecordFile
{
    std::string path;
    FileHeader header;
    std::uint64_t limit = 0; // up to where it holds records
    bool isLive = false;     // its writer may go on
    bool isCut = false;      // it is shorter than its header says
    std::string fault;       // why it cannot be used, as a clause

    void look();
    // Gives how many bytes there were. Throws ReadFault.
    [[nodiscard]] std::size_t read(std::uint64_t position, std::span<std::uint8_t> bytes) const;

    [[nodiscard]] std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
    [[nodiscard]] bool isNewer() const { return header.magic == magic && header.version > version; }
    // It ends before the work that it is about, against the user's wish.
    [[nodiscard]] bool endsEarly() const
    {
        return isCut || (header.halt != Halt::None && header.halt != Halt::Stopped);
    }
};

} // namespace wideshot::wsrec
