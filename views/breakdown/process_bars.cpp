#include "views/breakdown/process_bars.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/breakdown/terms.h"
#include "views/common/qt_text.h"

#include <numeric>

namespace wideshot {

ProcessBars::ProcessBars(const Breakdown &breakdown, IntervalId interval, ProcessChoice choice,
                         const std::stop_token &stop)
    : m_choice(choice), m_keyPart(timePartCount - 1)
{
    for (const Member &member : breakdown.members(interval, stop)) {
        m_bars.push_back({breakdown.processors()[member.processor], member.figures});
        const PartTimes parts = partsOf(member.figures);
        const auto lowest = std::ranges::find_if(parts, [](Time time) { return time > 0; });
        m_keyPart = std::min(m_keyPart, static_cast<std::size_t>(lowest - parts.begin()));
    }
    if (choice.isSorted)
        std::ranges::stable_sort(m_bars, std::greater(), [this](const ProcessBar &bar) { return keyOf(bar.figures); });

    std::vector<Time> keys;
    for (const ProcessBar &bar : m_bars) {
        if (const std::optional<Time> key = keyOf(bar.figures))
            keys.push_back(*key);
    }
    m_unknownCount = m_bars.size() - keys.size();
    m_median = medianOf(std::move(keys));
}

PartTimes ProcessBars::partsOf(const Figures &figures) const
{
    return m_choice.characteristic ? PartTimes{figures[*m_choice.characteristic].value_or(0)} : partTimesOf(figures);
}

std::optional<Time> ProcessBars::keyOf(const Figures &figures) const
{
    if (m_choice.characteristic)
        return figures[*m_choice.characteristic];
    const bool isKnown = figures[Characteristic::Productive] || figures[Characteristic::Communication];
    return isKnown ? std::optional(partTimesOf(figures).at(m_keyPart)) : std::nullopt;
}

QString ProcessBars::keyName() const
{
    return m_choice.characteristic ? plainText(termOf(*m_choice.characteristic).title)
                                   : timePartName(timeParts.at(m_keyPart));
}

Time ProcessBars::heightOf(std::size_t bar) const
{
    const PartTimes parts = partsOf(m_bars[bar].figures);
    return std::accumulate(parts.begin(), parts.end(), Time{0}, saturatingAdd);
}

ProcessBin ProcessBars::binOf(BarSpan span) const
{
    ProcessBin bin{.span = span, .outlier = span.first};
    double known = 0;
    Time least = 0;
    Time greatest = 0;
    for (std::size_t bar = span.first; bar < span.end(); ++bar) {
        const std::optional<Time> key = keyOf(bar);
        if (!key)
            continue;
        if (known == 0 || *key < least)
            std::tie(bin.lowest, least) = std::pair(bar, *key);
        if (known == 0 || *key > greatest)
            std::tie(bin.highest, greatest) = std::pair(bar, *key);
        ++known;
        const PartTimes parts = partsOf(m_bars[bar].figures);
        for (std::size_t part = 0; part < timePartCount; ++part)
            bin.means.at(part) += static_cast<double>(parts.at(part));
    }
    for (double &mean : bin.means)
        mean /= std::max(known, 1.0);
    bin.outlier = (greatest - m_median >= m_median - least ? bin.highest : bin.lowest).value_or(span.first);
    return bin;
}

std::vector<ProcessBin> ProcessBars::binsOf(BarSpan span, std::size_t most) const
{
    // A power of two, so that bins fall in with the sockets and hosts of most machines.
    const std::size_t size = std::bit_ceil((span.count + most - 1) / most);
    std::vector<ProcessBin> bins;
    for (std::size_t first = span.first; first < span.end(); first += bins.back().span.count)
        bins.push_back(binOf({first, std::min(size - first % size, span.end() - first)}));
    return bins;
}

} // namespace wideshot
