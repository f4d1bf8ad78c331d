#pragma once

#include "views/panel/panel.h"

namespace wideshot {

// The message matrix, and the table of the same messages beside it. Each marks the pair that is chosen in the other.
class TrafficPanel : public Panel
{
    Q_OBJECT

public:
    explicit TrafficPanel(Viewport &viewport);

protected:
    void refresh() override {}
};

} // namespace wideshot
