#pragma once

#include <QColor>
#include <QFont>

namespace wideshot {

// The colours of everything in a picture that is not data.
struct Theme
{
    bool isDark = false;
    bool isPrintSafe = false; // data has colours that grey print and colour-blind readers can tell apart
    QColor background;        // also "nothing recorded"
    QColor altBackground;     // every other lane, group headers
    QColor gutter;            // behind lane names and the ruler
    QColor grid;
    QColor border;
    QColor text;
    QColor mutedText;
    QColor accent; // selection, the overview's window
    QColor hit;    // of find
    QColor mark;
    QColor arrow;
    QColor warning; // clock skew, repaired states, problems
    QFont font;

    // For the labels of axes.
    [[nodiscard]] QFont smallFont() const;
    bool operator==(const Theme &) const = default;

    [[nodiscard]] static Theme light();
    [[nodiscard]] static Theme dark();
};

// Dark or light, whichever reads better on the fill.
[[nodiscard]] QColor textColourOn(const QColor &fill);
[[nodiscard]] QColor withAlpha(QColor colour, float alpha);

} // namespace wideshot
