#pragma once

#include "loaders/tau/decoded_run.h"

#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace wideshot::tau {

// The first two lines of a text profile.
struct TextHeader
{
    std::uint64_t rowCount = 0;
    std::string_view kind;     // "templated_functions_MULTI_TIME"
    std::string_view metadata; // may be empty
    bool hasSquares = false;   // each row has a further number after its inclusive time
    std::string_view rows;     // the rest of the file

    [[nodiscard]] std::string metricName() const;
};

// Passes over a banner.
[[nodiscard]] std::optional<TextHeader> textHeaderOf(std::string_view text);

// Reads the rows of text profiles, one file after another. For one thread.
class TextReader
{
public:
    TextReader(DecodedRun &run, TraceBuilder &builder) : m_run(run), m_builder(builder), m_collector(run) {}

    // `text` is the whole file, which the header is part of.
    void read(const InputFile &file, std::string_view text, const TextHeader &header, MetricId metric, Faults &faults);
    // Takes all that was read since the lane before.
    void finish(SettledLane &lane) { m_collector.finish(lane); }

private:
    // Lanes repeat each other's rows, mostly in the same order, so each row remembers the one that followed it.
    struct KnownRow
    {
        std::string text; // what stands before the numbers, and then what stands after them
        std::size_t numbersAt = 0;
        KnownRow *next = nullptr;
        Timer timer;
    };

    void readTimers();
    [[nodiscard]] bool readAs(const KnownRow &row);
    [[nodiscard]] KnownRow *identify(std::string_view line);
    void readEvents();
    [[nodiscard]] bool readEvent(std::string_view line, bool isWanted);
    [[nodiscard]] std::string_view peekLine();
    void report(const ProblemKind &kind, std::string_view note);

    DecodedRun &m_run;
    TraceBuilder &m_builder;
    LaneCollector m_collector;
    std::deque<KnownRow> m_rows{1}; // the first stands before a file's first row
    absl::flat_hash_map<std::string_view, KnownRow *> m_rowsByText;
    absl::flat_hash_map<std::string, std::optional<std::uint32_t>> m_events;
    std::string m_key;

    // Of the file being read.
    const InputFile *m_file = nullptr;
    const TextHeader *m_header = nullptr;
    Faults *m_faults = nullptr;
    std::string_view m_text;
    std::string_view m_rest;
    MetricId m_metric = 0;
    int m_scale = 0;
};

} // namespace wideshot::tau
