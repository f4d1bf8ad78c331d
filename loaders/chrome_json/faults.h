#pragma once

#include "model/build/trace_builder.h"

#include <array>
#include <cstddef>
#include <cstdint>

namespace wideshot::chrome {

enum class Fault : std::uint8_t {
    UnescapedQuote,
    InvalidEscape,
    BadBytes,
    BareWord,
    Malformed,
    Cut,
    TextAfterEnd,
    NoPhase,
    NoTime,
    NoId,
    CounterNotNumber
};
constexpr std::size_t faultCount = static_cast<std::size_t>(Fault::CounterNotNumber) + 1;

// Counts faults by kind, and keeps the first byte of each.
class Faults
{
public:
    void add(Fault fault, std::uint64_t byte) { m_tallies[static_cast<std::size_t>(fault)].merge({1, byte}); }
    void merge(const Faults &other);
    [[nodiscard]] bool has(Fault fault) const { return m_tallies[static_cast<std::size_t>(fault)].count != 0; }
    void report(TraceBuilder &builder, const SourceWriter &source) const;

private:
    struct Tally
    {
        std::uint64_t count = 0;
        std::uint64_t firstByte = UINT64_MAX;

        void merge(const Tally &other)
        {
            count += other.count;
            firstByte = std::min(firstByte, other.firstByte);
        }
    };
    std::array<Tally, faultCount> m_tallies;
};

} // namespace wideshot::chrome
