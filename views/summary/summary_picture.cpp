#include "views/summary/summary_picture.h"

#include "views/chart/chart_text.h"
#include "views/common/qt_text.h"
#include "views/export/picture_frame.h"
#include "views/summary/summary_sheet.h"

#include <QPainter>

namespace wideshot {

namespace {

// A wider picture is magnified, as longer lines would be hard to read.
constexpr double widestSummarySheet = 1000;
constexpr double leastSummaryScale = 0.5;

void paintSummaryPicture(QPainter &painter, const ViewState &state, const Scope &scope, QSize size)
{
    const auto diagnosis = std::make_shared<const Diagnosis>(diagnose(state.trace, scope));
    const PictureFrame frame(state, size, PictureFrame::Legend::None);
    frame.paintTitle(painter, state, QObject::tr("Summary %1").arg(scopeWords(*state.trace, scope)),
                     plainText(diagnosis->extent));
    const auto sheetAt = [&](double scale) {
        return SummarySheet(diagnosis, state.theme,
                            {.room = frame.body().size() / scale, .hasLinks = false, .hasNotes = true});
    };
    double scale = std::max(1.0, size.width() / widestSummarySheet);
    while (scale > leastSummaryScale && sheetAt(scale).height() * scale > frame.body().height())
        scale *= 0.9;
    painter.save();
    painter.translate(frame.body().topLeft());
    painter.scale(scale, scale);
    sheetAt(scale).paint(painter);
    painter.restore();
}

} // namespace

Picture summaryPictureOf(ViewState state, Scope scope, QSize size)
{
    return {size, [state = std::move(state), scope = std::move(scope), size](QPainter &painter) {
                paintSummaryPicture(painter, state, scope, size);
            }};
}

Picture summaryPicture(ViewState state, QSize size, const PictureOptions & /*options*/)
{
    Scope scope = state.scope();
    return summaryPictureOf(std::move(state), std::move(scope), size);
}

} // namespace wideshot
