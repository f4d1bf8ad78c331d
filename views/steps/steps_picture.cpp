#include "views/steps/steps_picture.h"

#include "views/chart/chart_painting.h"
#include "views/chart/chart_text.h"
#include "views/common/qt_text.h"
#include "views/export/picture_frame.h"
#include "views/steps/step_chart.h"
#include "views/steps/step_grid.h"

#include <QPainter>

namespace wideshot {

Picture stepsPictureOf(ViewState state, Scope scope, QSize size, const PictureOptions &options)
{
    return {size, [state = std::move(state), scope = std::move(scope), size, options](QPainter &painter,
                                                                                      const std::stop_token &stop) {
                const auto steps = std::make_shared<const Steps>(findSteps(
                    *state.trace, scope, options.names ? &*options.names : nullptr, options.choices.steps, stop));
                const PictureFrame frame(state, size, PictureFrame::Legend::None);
                frame.paintTitle(painter, state, QObject::tr("Steps %1").arg(scopeWords(*state.trace, scope)),
                                 steps->notes.empty() ? QString() : plainText(steps->notes.front()));
                if (!steps->steps.empty())
                    StepChart(steps, {0, steps->steps.size()}, frame.body().adjusted(0, 4, 0, 0), state.theme,
                              options.pixelRatio)
                        .paint(painter, {}, state.showsLegend);
            }};
}

Picture stepsPicture(ViewState state, QSize size, const PictureOptions &options)
{
    Scope scope = state.scope();
    return stepsPictureOf(std::move(state), std::move(scope), size, options);
}

Picture stepMapPictureOf(ViewState state, Scope scope, const QRect &window, QSize size, const PictureOptions &options)
{
    return {size, [state = std::move(state), scope = std::move(scope), window, size,
                   options](QPainter &painter, const std::stop_token &stop) {
                const auto map = std::make_shared<const StepMap>(mapSteps(
                    *state.trace, scope, options.names ? &*options.names : nullptr, options.choices.steps, stop));
                const PictureFrame frame(state, size, PictureFrame::Legend::None);
                const QString note = map->notes.empty() ? QString() : plainText(map->notes.front());
                frame.paintTitle(painter, state, QObject::tr("%1, by rank and step").arg(plainText(map->subject)),
                                 map->rows.empty() ? QString() : note);
                if (map->rows.empty())
                    paintEmptyText(painter, state.theme, frame.body(), note);
                else
                    StepGrid(state.trace, map, window, frame.body(), state.theme).paint(painter);
            }};
}

Picture stepMapPicture(ViewState state, QSize size, const PictureOptions &options)
{
    Scope scope = state.scope();
    return stepMapPictureOf(std::move(state), std::move(scope), {}, size, options);
}

} // namespace wideshot
