#include "views/export/picture_style.h"

#include "views/common/view_state.h"

namespace wideshot {

Theme PictureStyle::appliedTo(const Theme &theme) const
{
    Theme chosen = isDark.value_or(theme.isDark) ? Theme::dark() : Theme::light();
    chosen.isPrintSafe = isPrintSafe.value_or(theme.isPrintSafe);
    chosen.font = theme.font;
    return chosen;
}

ViewState PictureStyle::appliedTo(ViewState state) const
{
    if (const Theme theme = appliedTo(state.theme); theme != state.theme) {
        state.theme = theme;
        state.palette = std::make_shared<Palette>(state.trace, theme, state.palette->styles());
    }
    if (heading)
        state.heading = heading;
    state.showsLegend = state.showsLegend && showsLegend;
    return state;
}

} // namespace wideshot
