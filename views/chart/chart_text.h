#pragma once

#include <QObject>
#include <QString>

#include <cstdint>
#include <optional>

namespace wideshot {

struct Scope;
struct Trace;

enum class ChartUnit : std::uint8_t { Count, Bytes, Time };

// "1,204", "1.50 MiB", "830 µs" or "unknown".
[[nodiscard]] QString amountText(std::optional<std::int64_t> amount, ChartUnit unit);
[[nodiscard]] QString durationText(std::optional<std::int64_t> time);
[[nodiscard]] QString shareText(std::optional<double> share);
// An amount without trailing zeros, and with a prefix on a large amount, for the ticks of an axis: "2 KiB", "50 k".
[[nodiscard]] QString tickText(std::int64_t amount, ChartUnit unit);
// A round amount of at least `least`: 1, 2 or 5 times a power of ten, or for bytes a power of two.
[[nodiscard]] std::int64_t roundAmount(double least, ChartUnit unit);

// For the title of a picture: "on 64 lanes, 1.2 s to 1.9 s".
[[nodiscard]] QString scopeWords(const Trace &trace, const Scope &scope);

// A tooltip: a bold title over an explanation, both plain.
[[nodiscard]] QString explanation(const QString &title, const QString &help);

// The parts of a tooltip, from plain text. Rows go into figureTable().
[[nodiscard]] QString tipTitle(const QString &title);
[[nodiscard]] QString figureRow(const QString &name, const QString &figure, std::optional<double> share = {});
[[nodiscard]] QString figureTable(const QString &rows);
[[nodiscard]] QString tipHint(const QString &hint);

} // namespace wideshot
