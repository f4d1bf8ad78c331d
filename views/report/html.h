#pragma once

#include "views/breakdown/loss_colours.h"

#include <QString>
#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>

namespace wideshot {

// A piece of a page. Tags come only from literals, so any other text stays text, also as the value of an attribute.
class Html
{
public:
    Html() = default;
    // Each gives one printable line.
    Html(const QString &text);
    Html(std::string_view text);
    Html(const std::string &text) : Html(std::string_view(text)) {}
    Html(const char *text) : Html(std::string_view(text)) {}

    // Each {} stands for an argument, which is text unless it is Html.
    template <std::size_t Size, typename... Arguments>
    [[nodiscard]] static Html of(const char (&markup)[Size], const Arguments &...arguments)
    {
        Html piece;
        piece.m_markup = fmt::format(fmt::runtime(markup), Html(arguments).m_markup...);
        return piece;
    }
    [[nodiscard]] static Html addressOfPng(const QByteArray &png);

    Html &operator+=(const Html &more);
    [[nodiscard]] friend Html operator+(Html first, const Html &second) { return std::move(first += second); }
    [[nodiscard]] bool isEmpty() const { return m_markup.empty(); }
    [[nodiscard]] const std::string &markup() const { return m_markup; }

private:
    std::string m_markup;
};

// It breaks where the Summary would.
[[nodiscard]] Html htmlSentence(std::string_view text);
// With its line breaks.
[[nodiscard]] Html htmlLines(const QString &text);
// In small print; nothing without any.
[[nodiscard]] Html htmlNotes(std::span<const std::string> notes);
[[nodiscard]] Html htmlNote(const Html &note);

// From `start` on; `whole` would fill it.
[[nodiscard]] Html htmlBar(std::span<const BarSegment> segments, double whole, double start = 0);
[[nodiscard]] Html htmlBar(const PartTimes &times, double whole, const Theme &theme);
[[nodiscard]] Html htmlSwatch(QRgb colour);
// A line that says what each colour means.
[[nodiscard]] Html htmlKey(std::span<const std::pair<QRgb, QString>> entries);

} // namespace wideshot
