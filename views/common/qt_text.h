#pragma once

#include <QRgb>
#include <QString>

#include <string_view>

// Text from a trace, made safe for each place where Qt would otherwise obey it.
namespace wideshot {

// One printable line: for painting, item models and labels whose format is Qt::PlainText.
[[nodiscard]] QString plainText(std::string_view text);

// For a part of a rich-text tooltip or label. A very long text loses its middle.
[[nodiscard]] QString htmlText(const QString &plain);
[[nodiscard]] QString htmlText(std::string_view text);
// A row of a tooltip's table: a patch of colour, a plain name and a plain figure.
[[nodiscard]] QString swatchRow(QRgb colour, const QString &name, const QString &figure);
// A whole tooltip that shows just this plain text.
[[nodiscard]] QString plainToolTip(const QString &plain);

// For a menu entry, a tab or a button, where & would mark a key. A very long text loses its middle.
[[nodiscard]] QString menuText(const QString &plain);

} // namespace wideshot
