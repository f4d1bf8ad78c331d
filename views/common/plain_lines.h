#pragma once

#include "views/common/qt_text.h"

#include <QStringList>

namespace wideshot {

// plainText() of each line: for a message that may quote a name or a path. Plain text stays as it is.
[[nodiscard]] inline QString plainLines(const QString &text)
{
    QStringList lines = text.split(u'\n');
    for (QString &line : lines)
        line = plainText(line.toStdString());
    return lines.join(u'\n');
}

} // namespace wideshot
