#pragma once

#include "loaders/chrome_json/event_reader.h"
#include "loaders/chrome_json/trace_file.h"
#include "loaders/input/chunks.h"

#include <optional>
#include <string>

namespace wideshot::chrome {

// Passes over a JSON value of any size that arrives in pieces.
class ValueSkipper
{
public:
    // The position after the value, or nothing if it goes on beyond the text.
    [[nodiscard]] std::optional<std::size_t> skip(std::string_view text, std::size_t position);

private:
    std::uint64_t m_depth = 0;
    bool m_isInString = false;
    bool m_isEscaped = false;
};

// Follows one file's structure from chunk to chunk, wherever they were cut.
class DocumentReader
{
public:
    explicit DocumentReader(TraceFile &file) : m_file(file) {}

    // If the chunk was read ahead as a list of events, `guess` is how that ended and `events` has its batch.
    // That is used if the chunk does begin between two events.
    void take(const Chunk &chunk, const std::optional<EventsEnd> &guess, EventReader &events);

private:
    enum class Stage : std::uint8_t { Start, Sections, Skipping, Events, Recovering, Ended };

    void takeAfterRest(const Chunk &chunk, EventReader &events);
    // Gives the position of what must wait for more text.
    [[nodiscard]] std::size_t read(const Chunk &chunk, std::size_t position, EventReader &events);
    // These advance the position, and return false if they need more text.
    bool readStart(const Chunk &chunk, std::size_t &position);
    bool readSection(const Chunk &chunk, std::size_t &position);
    bool readSectionValue(const Chunk &chunk, std::size_t &position, std::size_t valueAt, Section section);
    bool skipValue(const Chunk &chunk, std::size_t &position);
    bool readAfterEnd(const Chunk &chunk, std::size_t &position);
    bool acceptEvents(const EventsEnd &end, EventReader &events, std::size_t &position);
    bool recover(const Chunk &chunk, std::size_t &position);
    void finish(std::uint64_t byte);

    TraceFile &m_file;
    Stage m_stage = Stage::Start;
    bool m_isObject = false;
    ValueSkipper m_skipper;
    std::string m_rest; // text that waits for more, after a margin
    std::uint64_t m_restOffset = 0;
    std::size_t m_retrySize = 0;
};

} // namespace wideshot::chrome
