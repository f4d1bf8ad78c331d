#pragma once

#include "views/common/top_names.h"

#include <QRect>
#include <QString>

#include <optional>
#include <span>

class QPainter;

namespace wideshot {

struct Theme;

// What surrounds every exported view: a title line above, and a legend below.
class PictureFrame
{
public:
    static constexpr int indent = 8;

    enum class Legend : std::uint8_t {
        None,
        Categories,
        CategoriesAndNames,
        OfLanes // those, and the parts of the kernel's time
    };

    // A legend's lines are left out of a picture that is too low for them.
    PictureFrame(const ViewState &state, QSize size, Legend legend);

    // As one column of a paper is.
    [[nodiscard]] static constexpr bool isNarrow(int width) { return width < 560; }
    // Of the title line, with the heading that a ViewState has.
    [[nodiscard]] static int titleHeight(const Theme &theme, const std::optional<QString> &heading);
    // A title line of just this text, with the note where that fits too. Nothing if the text is empty.
    static void paintHeading(QPainter &painter, const Theme &theme, int width, const QString &heading,
                             const QString &note = {});

    // What is left for the view.
    [[nodiscard]] QRect body() const { return m_body; }

    // The background too. `subject` follows the run's name, and `note` stands at the right.
    void paintTitle(QPainter &painter, const ViewState &state, const QString &subject, const QString &note) const;
    // The categories with their shares, where colours mean categories, then as many of the names as fit.
    void paintLegend(QPainter &painter, const ViewState &state, std::span<const NameTime> names) const;

private:
    QSize m_size;
    Legend m_legend;
    int m_lineHeight;
    bool m_hasKernelLine = false;
    int m_legendLines = 0;
    QRect m_body;
};

// "3 of 12 graphs shown"; empty if all are.
[[nodiscard]] QString shownNote(std::size_t shown, std::size_t all, std::string_view noun);

} // namespace wideshot
