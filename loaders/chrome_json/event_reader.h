#pragma once

#include "loaders/chrome_json/event_decoder.h"
#include "loaders/chrome_json/event_parser.h"
#include "loaders/input/chunks.h"

#include <string>
#include <vector>

namespace wideshot::chrome {

enum class Start : std::uint8_t {
    Hopeful,   // simdjson scans all the text at once, so this is for one reading of a chunk
    Careful,   // event by event
    Recovering // in the middle of damage
};

struct EventsEnd
{
    enum class Cause : std::uint8_t {
        TextEnded, // what is left is the beginning of an event
        Recovering,
        ListClosed,
        SectionFound // after damage
    };
    Cause cause = Cause::TextEnded;
    std::size_t position = 0; // of the first byte that was not read
};

// Reads a list of events into a batch: strictly as far as that goes, and the rest through repairs.
class EventReader
{
public:
    EventReader(TraceBuilder &builder, const std::vector<bool> &areConverted) : m_decoder(builder, areConverted) {}

    [[nodiscard]] EventsEnd read(const Chunk &chunk, std::size_t position, Start start);
    [[nodiscard]] EventBatch &batch() { return m_decoder.batch(); }

private:
    [[nodiscard]] EventsEnd collectRepaired(const Chunk &chunk, std::size_t position, bool isRecovering);
    void decodeRepaired();

    EventParser m_parser;
    EventDecoder m_decoder;
    std::string m_repaired;
    std::vector<std::uint64_t> m_repairedBytes; // where each of its events is in the file
};

// A guess at where the text's last event begins, for ChunkRules::lastCut.
[[nodiscard]] std::size_t lastEventStart(std::string_view text);

} // namespace wideshot::chrome
