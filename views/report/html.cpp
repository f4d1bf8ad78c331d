#include "views/report/html.h"

#include "views/common/qt_text.h"
#include "views/summary/summary_sheet.h"

#include <QColor>
#include <QStringList>

namespace wideshot {

Html::Html(std::string_view text) : m_markup(plainText(text).toHtmlEscaped().toStdString()) {}

Html::Html(const QString &text) : Html(text.toStdString()) {}

Html Html::addressOfPng(const QByteArray &png)
{
    Html address;
    address.m_markup = "data:image/png;base64," + png.toBase64().toStdString();
    return address;
}

Html &Html::operator+=(const Html &more)
{
    m_markup += more.m_markup;
    return *this;
}

Html htmlSentence(std::string_view text)
{
    return withFirmSpaces(plainText(text));
}

Html htmlLines(const QString &text)
{
    Html lines;
    for (QString line : text.trimmed().split(u'\n'))
        lines += Html::of("{}\n", line.remove(u'\r').replace(u'\t', QStringLiteral("    ")));
    return Html::of("<div class=\"lines\">{}</div>\n", lines);
}

Html htmlNote(const Html &note)
{
    return note.isEmpty() ? note : Html::of("<p class=\"note\">{}</p>\n", note);
}

Html htmlNotes(std::span<const std::string> notes)
{
    Html all;
    for (const std::string &note : notes)
        all += htmlNote(note);
    return all;
}

Html htmlBar(std::span<const BarSegment> segments, double whole, double start)
{
    const auto percent = [whole](double amount) {
        return fmt::format("{:.2f}%", whole > 0 ? 100 * std::clamp(amount / whole, 0.0, 1.0) : 0);
    };
    Html parts = start > 0 ? Html::of(R"(<i style="width:{}"></i>)", percent(start)) : Html();
    for (const auto &[amount, colour] : segments) {
        if (amount > 0)
            parts += Html::of(R"(<i style="width:{};background:{}"></i>)", percent(amount), QColor(colour).name());
    }
    return Html::of(R"(<span class="bar">{}</span>)", parts);
}

Html htmlBar(const PartTimes &times, double whole, const Theme &theme)
{
    std::array<BarSegment, timePartCount> segments;
    for (std::size_t part = 0; part < timePartCount; ++part)
        segments[part] = {static_cast<double>(times[part]), timePartColour(timeParts[part], theme)};
    return htmlBar(segments, whole);
}

Html htmlSwatch(QRgb colour)
{
    return Html::of(R"(<i class="swatch" style="background:{}"></i>)", QColor(colour).name());
}

Html htmlKey(std::span<const std::pair<QRgb, QString>> entries)
{
    Html line;
    for (const auto &[colour, meaning] : entries)
        line += Html::of("<span>{}{}</span> ", htmlSwatch(colour), meaning);
    return line.isEmpty() ? line : Html::of("<p class=\"key\">{}</p>\n", line);
}

} // namespace wideshot
