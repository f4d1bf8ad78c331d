#pragma once

#include <QString>

#include <optional>

namespace wideshot {

struct Theme;
struct ViewState;

// What the user chooses for an exported picture. What is not given stays as the view has it.
struct PictureStyle
{
    std::optional<bool> isDark;
    std::optional<bool> isPrintSafe;
    std::optional<QString> heading; // plain text in place of the title; an empty one leaves the title out
    bool showsLegend = true;

    [[nodiscard]] Theme appliedTo(const Theme &theme) const;
    [[nodiscard]] ViewState appliedTo(ViewState state) const;
};

} // namespace wideshot
