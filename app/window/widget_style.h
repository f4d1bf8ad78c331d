#pragma once

namespace wideshot {

struct Theme;

// Gives the application the palette and the style sheet that go with the pictures' colours.
void applyToWidgets(const Theme &theme);

} // namespace wideshot
