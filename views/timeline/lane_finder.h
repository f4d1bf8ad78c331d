#pragma once

namespace wideshot {

class LaneCanvas;

// Opens a field over the lanes that lists those whose label holds what is typed; Enter goes to one.
void showLaneFinder(LaneCanvas &canvas);

} // namespace wideshot
