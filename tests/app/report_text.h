#pragma once

#include <QRegularExpression>
#include <QStringList>

namespace wideshot {

// The first group of each match.
inline QStringList capturesIn(const QString &html, const char *expression)
{
    QStringList captures;
    for (const QRegularExpressionMatch &match : QRegularExpression(expression).globalMatch(html))
        captures << match.captured(1);
    return captures;
}

// What a reader sees of a report, in one line.
inline QString reportText(QString html)
{
    html = html.mid(html.indexOf("<body>")).replace(QRegularExpression("<[^>]*>"), " ").simplified();
    return html.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&");
}

} // namespace wideshot
