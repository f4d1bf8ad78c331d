#include "views/breakdown/breakdown_text.h"

#include "model/text.h"
#include "views/common/qt_text.h"

#include <QStringList>

#include <numeric>

namespace wideshot {
namespace {

bool isPartKnown(const Figures &figures, TimePart part)
{
    constexpr std::array<Characteristic, timePartCount> sources{
        Characteristic::Productive, Characteristic::Communication, Characteristic::RealSynchronization,
        Characteristic::InsufficientUser, Characteristic::Idle};
    return figures[sources.at(static_cast<std::size_t>(part))].has_value();
}

std::string sourceText(const Interval &interval)
{
    if (!interval.line)
        return interval.file;
    const bool hasEnd = interval.endLine && interval.endLine > interval.line;
    return (interval.file.empty() ? "line " : interval.file + ':') + std::to_string(*interval.line) +
           (hasEnd ? "–" + std::to_string(*interval.endLine) : "");
}

} // namespace

QString explanation(const Term &term)
{
    return explanation(plainText(term.title), plainText(term.help));
}

QString explanation(TimePart part)
{
    const auto helpOf = [](Characteristic which) { return plainText(termOf(which).help); };
    const std::array<QString, timePartCount> helps{
        helpOf(Characteristic::Productive),
        QStringLiteral("Time lost in calls that exchange data or synchronize. The waiting inside them has a colour of "
                       "its own, where it is known."),
        QStringLiteral("Real synchronization. ") + helpOf(Characteristic::RealSynchronization),
        helpOf(Characteristic::InsufficientUser), helpOf(Characteristic::Idle)};
    return explanation(timePartName(part), helps.at(static_cast<std::size_t>(part)));
}

QString explanationOfTerm(std::string_view text)
{
    std::vector<Term> terms;
    terms.reserve(characteristicCount);
    for (std::size_t which = 0; which < characteristicCount; ++which)
        terms.push_back(termOf(static_cast<Characteristic>(which)));
    for (int which = 0; which <= static_cast<int>(Measure::Transfer); ++which)
        terms.push_back(termOf(static_cast<Measure>(which)));
    const auto found =
        std::ranges::find_if(terms, [&](const Term &term) { return term.title == text || term.key == text; });
    return found == terms.end() ? QString() : explanation(*found);
}

QString partRows(const Figures &figures, const Theme &theme)
{
    const PartTimes times = partTimesOf(figures);
    const double whole = std::accumulate(times.begin(), times.end(), 0.0);
    const bool isWaitingApart = times.at(static_cast<std::size_t>(TimePart::Waiting)) > 0;
    QString rows;
    for (const TimePart part : timeParts) {
        const Time time = times.at(static_cast<std::size_t>(part));
        QString figure = durationText(time > 0 || isPartKnown(figures, part) ? std::optional(time) : std::nullopt);
        if (time > 0)
            figure += QStringLiteral(" (%1)").arg(shareText(static_cast<double>(time) / whole));
        const QString name = plainText(Division{.knowsWaiting = isWaitingApart}.titleOf(part));
        rows += swatchRow(timePartColour(part, theme), name, figure);
    }
    return rows;
}

QString intervalText(const Interval &interval)
{
    QStringList facts{
        plainText(interval.type + (interval.number ? ' ' + std::to_string(*interval.number) : "")).trimmed(),
        plainText(sourceText(interval))};
    if (interval.entries)
        facts << plainText(formatCountOf(static_cast<std::uint64_t>(*interval.entries), "entry", "entries"));
    facts << plainText(formatCountOf(interval.memberCount, "processor"));
    if (interval.threadCount > interval.memberCount)
        facts << plainText(formatCountOf(*interval.threadCount, "thread"));
    facts.removeAll(QString());
    if (interval.level == 0)
        facts.removeAll(QStringLiteral("program"));
    return plainText(interval.name) + QStringLiteral(": ") + facts.join(QStringLiteral(", "));
}

} // namespace wideshot
