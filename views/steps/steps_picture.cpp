#include "views/steps/steps_picture.h"

#include "views/chart/chart_text.h"
#include "views/common/qt_text.h"
#include "views/export/picture_frame.h"
#include "views/steps/step_chart.h"

#include <QPainter>

namespace wideshot {

Picture stepsPictureOf(ViewState state, Scope scope, QSize size, const PictureOptions &options)
{
    return {size, [state = std::move(state), scope = std::move(scope), size, options](QPainter &painter) {
                const auto steps = std::make_shared<const Steps>(
                    findSteps(*state.trace, scope, options.names ? &*options.names : nullptr));
                const PictureFrame frame(state, size, PictureFrame::Legend::None);
                frame.paintTitle(painter, state, QObject::tr("Steps %1").arg(scopeWords(*state.trace, scope)),
                                 steps->notes.empty() ? QString() : plainText(steps->notes.front()));
                if (!steps->steps.empty())
                    StepChart(steps, {0, steps->steps.size()}, frame.body().adjusted(0, 4, 0, 0), state.theme,
                              options.pixelRatio)
                        .paint(painter);
            }};
}

Picture stepsPicture(ViewState state, QSize size, const PictureOptions &options)
{
    Scope scope = state.scope();
    return stepsPictureOf(std::move(state), std::move(scope), size, options);
}

} // namespace wideshot
