#pragma once

class QWidget;

namespace wideshot {

class Viewport;

// Shows and sets the viewport's metric. Null if the run has only one, and hidden while a growing run has.
[[nodiscard]] QWidget *metricChooser(Viewport &viewport);

} // namespace wideshot
