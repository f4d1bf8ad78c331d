#pragma once

#include "model/analysis/compare/scaling.h"
#include "views/common/viewport.h"

#include <QSplitter>

namespace wideshot {

// Runs of several sizes: the plots of speed-up and efficiency, over the table of all intervals. A row adds its curve.
class ScalingView : public QSplitter
{
    Q_OBJECT

public:
    // `look` is the state of any of the runs, and gives the theme.
    ScalingView(std::shared_ptr<const Scaling> scaling, ViewState look);
    ~ScalingView() override;

    [[nodiscard]] const Scaling &scaling() const { return *m_scaling; }
    void setTheme(const Theme &theme) { m_still.setTheme(theme); }

private:
    std::shared_ptr<const Scaling> m_scaling;
    Viewport m_still;
};

} // namespace wideshot
