#include "loaders/chrome_json/faults.h"

namespace wideshot::chrome {
namespace {

constexpr std::array<ProblemKind, faultCount> kinds{{
    {"unescaped_quote", "A string has quotes that are not escaped. They were kept as part of it."},
    {"invalid_escape", "A string has an escape that JSON does not know. All its backslashes were kept as written."},
    {"bad_bytes", "A string has control bytes, which were kept, or invalid UTF-8, which was replaced."},
    {"bare_word", "A value such as nan or N/A has no quotes. It was read as a string."},
    {"malformed_json", "Some text is not JSON, or is an event of over 64 MiB. It was skipped up to the next event."},
    {"cut_json", "The file ends before its JSON does. The whole events were kept."},
    {"text_after_end", "Text follows the end of the trace. Any events in it were read as part of the same trace."},
    {"missing_phase", "An event has no \"ph\". It was skipped."},
    {"missing_time", "An event has no usable time. It was skipped."},
    {"missing_id", "An async or flow event has no \"id\". It was skipped."},
    {"counter_not_number", "A counter's value is not a finite number. That sample was skipped."},
}};

} // namespace

void Faults::merge(const Faults &other)
{
    for (std::size_t i = 0; i < faultCount; ++i)
        m_tallies[i].merge(other.m_tallies[i]);
}

void Faults::report(TraceBuilder &builder, const SourceWriter &source) const
{
    for (std::size_t i = 0; i < faultCount; ++i) {
        if (m_tallies[i].count != 0)
            builder.report(kinds[i], {.source = &source, .byte = m_tallies[i].firstByte}, m_tallies[i].count);
    }
}

} // namespace wideshot::chrome
