#pragma once

#include "model/analysis/breakdown/breakdown.h"
#include "views/breakdown/loss_colours.h"
#include "views/chart/bar_span.h"

// What the chart per process plots.
namespace wideshot {

struct ProcessChoice
{
    std::optional<Characteristic> characteristic; // else all the parts, stacked
    bool isSorted = false;                        // by the key, the largest first; else by rank
};

struct ProcessBar
{
    Processor processor;
    Figures figures;
};

// Places in ProcessBars::bars().
// Neighbours that share one bar of the chart: it shows their mean, and a whisker from the least key to the greatest.
struct ProcessBin
{
    BarSpan span;
    std::array<double, timePartCount> means{};  // of one characteristic, only the first
    std::optional<std::size_t> lowest, highest; // nothing if no key is known
    std::size_t outlier = 0;                    // that of the two which is further from the median of all
};

class ProcessBars
{
public:
    // For a worker; throws Cancelled.
    ProcessBars(const Breakdown &breakdown, IntervalId interval, ProcessChoice choice, const std::stop_token &stop);

    [[nodiscard]] const std::vector<ProcessBar> &bars() const { return m_bars; }
    [[nodiscard]] const ProcessChoice &choice() const { return m_choice; }
    // What bars are compared by: the chosen characteristic; if stacked, the lowest part that any bar has.
    [[nodiscard]] std::optional<Time> keyOf(std::size_t bar) const { return keyOf(m_bars[bar].figures); }
    [[nodiscard]] QString keyName() const;
    [[nodiscard]] std::size_t unknownCount() const { return m_unknownCount; }
    [[nodiscard]] Time heightOf(std::size_t bar) const;

    [[nodiscard]] ProcessBin binOf(BarSpan span) const;
    // About `most` at most, of equal size but for the first and the last.
    [[nodiscard]] std::vector<ProcessBin> binsOf(BarSpan span, std::size_t most) const;

private:
    [[nodiscard]] std::optional<Time> keyOf(const Figures &figures) const;
    [[nodiscard]] PartTimes partsOf(const Figures &figures) const;

    ProcessChoice m_choice;
    std::vector<ProcessBar> m_bars;
    std::size_t m_keyPart = 0;
    std::size_t m_unknownCount = 0;
    Time m_median = 0;
};

} // namespace wideshot
