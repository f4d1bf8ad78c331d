#include "views/common/qt_text.h"

#include "model/text.h"
#include "views/common/plain_lines.h"

#include <QColor>

namespace wideshot {

namespace {

QString shortened(const QString &text, std::size_t limit)
{
    const std::u32string points = text.toStdU32String(); // so that no surrogate pair is cut
    if (points.size() <= limit)
        return text;
    return QString::fromStdU32String(points.substr(0, limit * 2 / 3) + U'…' + points.substr(points.size() - limit / 3));
}

} // namespace

QString plainText(std::string_view text)
{
    return QString::fromStdString(printable(text));
}

QString htmlText(const QString &plain)
{
    return shortened(plainLines(plain), 300).toHtmlEscaped();
}

QString htmlText(std::string_view text)
{
    return htmlText(plainText(text));
}

QString swatchRow(QRgb colour, const QString &name, const QString &figure)
{
    return QStringLiteral(
               "<tr style='white-space:pre'><td style='color:%1'>■ </td><td>%2</td><td align=right>  %3</td></tr>")
        .arg(QColor(colour).name(), htmlText(shortened(name, 60)), htmlText(figure));
}

QString plainToolTip(const QString &plain)
{
    return QStringLiteral("<span style='white-space:pre-wrap'>%1</span>").arg(htmlText(plain));
}

QString menuText(const QString &plain)
{
    return shortened(plainText(plain.toStdString()), 60).replace(u'&', QStringLiteral("&&"));
}

} // namespace wideshot
