#include "views/chart/chart_text.h"

#include "model/analysis/charts/bins.h"
#include "model/text.h"
#include "model/trace.h"
#include "views/common/qt_text.h"

#include <QRegularExpression>

#include <bit>
#include <cmath>

namespace wideshot {

QString amountText(std::optional<std::int64_t> amount, ChartUnit unit)
{
    if (!amount)
        return QObject::tr("unknown");
    if (unit == ChartUnit::Count)
        return plainText(formatCount(*amount));
    return plainText(unit == ChartUnit::Bytes ? formatBytes(*amount) : formatDuration(*amount));
}

QString durationText(std::optional<std::int64_t> time)
{
    return amountText(time, ChartUnit::Time);
}

QString shareText(std::optional<double> share)
{
    return share ? plainText(formatShare(*share)) : QObject::tr("unknown");
}

QString tickText(std::int64_t amount, ChartUnit unit)
{
    static const QRegularExpression trailingZeros(QStringLiteral(R"(\.0+(?= )|(\.\d*[1-9])0+(?= ))"));
    constexpr std::int64_t large = 100'000;
    constexpr std::int64_t second = 1'000'000'000;
    QString text = amountText(amount, unit);
    if (unit == ChartUnit::Count && amount >= large)
        text = plainText(formatQuantity(static_cast<double>(amount), {}));
    else if (unit == ChartUnit::Time && amount >= large * second)
        text = plainText(formatQuantity(static_cast<double>(amount) / second, "s"));
    return text.replace(trailingZeros, QStringLiteral(R"(\1)"));
}

std::int64_t roundAmount(double least, ChartUnit unit)
{
    if (unit != ChartUnit::Bytes)
        return roundCount(least);
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::ceil(std::min(least, 4e18)))));
}

QString scopeWords(const Trace &trace, const Scope &scope)
{
    const std::string lanes =
        scope.lanes.size() == 1 ? trace.lanes[scope.lanes.front()].label : formatCountOf(scope.lanes.size(), "lane");
    return QObject::tr("on %1").arg(plainText(trace.hasTimeAxis() ? lanes + ", " + formatRange(scope.range) : lanes));
}

QString explanation(const QString &title, const QString &help)
{
    return QStringLiteral("<b>%1</b><br>%2").arg(htmlText(title), help.toHtmlEscaped());
}

QString tipTitle(const QString &title)
{
    constexpr qsizetype longestLine = 80;
    return QStringLiteral("<div style='white-space:%1'><b>%2</b></div>")
        .arg(title.size() > longestLine ? u"pre-wrap" : u"pre", htmlText(title));
}

QString figureRow(const QString &name, const QString &figure, std::optional<double> share)
{
    return QStringLiteral(
               "<tr style='white-space:pre'><td>%1</td><td align=right>   %2</td><td align=right>%3</td></tr>")
        .arg(htmlText(name), htmlText(figure), share ? htmlText("   " + formatShare(*share)) : QString());
}

QString figureTable(const QString &rows)
{
    return QStringLiteral("<table>%1</table>").arg(rows);
}

QString tipHint(const QString &hint)
{
    return QStringLiteral("<div style='white-space:pre'><i>%1</i></div>").arg(htmlText(hint));
}

} // namespace wideshot
