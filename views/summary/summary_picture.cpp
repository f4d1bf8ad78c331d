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
// Smaller text could not be read in print, so then the last findings are left out.
constexpr double leastSummaryScale = 0.85;

void paintSummaryPicture(QPainter &painter, const ViewState &state, const Scope &scope, QSize size,
                         const std::stop_token &stop)
{
    const auto diagnosis = std::make_shared<Diagnosis>(diagnose(state.trace, scope, stop));
    const PictureFrame frame(state, size, PictureFrame::Legend::None);
    const auto sheetAt = [&](double scale) {
        return SummarySheet(diagnosis, state.theme,
                            {.room = frame.body().size() / scale, .hasLinks = false, .hasNotes = true});
    };
    double scale = std::max(1.0, size.width() / widestSummarySheet);
    const auto overflows = [&] { return sheetAt(scale).height() * scale > frame.body().height(); };
    while (scale > leastSummaryScale && overflows())
        scale *= 0.9;
    const std::size_t findings = diagnosis->findings.size();
    while (diagnosis->findings.size() > 1 && overflows())
        diagnosis->findings.pop_back();
    while (scale > leastSummaryScale / 2 && overflows())
        scale *= 0.95;
    const QString note = shownNote(diagnosis->findings.size(), findings, "finding");
    frame.paintTitle(painter, state, QObject::tr("Summary %1").arg(scopeWords(*state.trace, scope)),
                     note.isEmpty() ? plainText(diagnosis->extent) : note);
    painter.save();
    painter.translate(frame.body().topLeft());
    painter.scale(scale, scale);
    sheetAt(scale).paint(painter);
    painter.restore();
}

} // namespace

Picture summaryPictureOf(ViewState state, Scope scope, QSize size)
{
    return {size,
            [state = std::move(state), scope = std::move(scope), size](QPainter &painter, const std::stop_token &stop) {
                paintSummaryPicture(painter, state, scope, size, stop);
            }};
}

Picture summaryPicture(ViewState state, QSize size, const PictureOptions & /*options*/)
{
    Scope scope = state.scope();
    return summaryPictureOf(std::move(state), std::move(scope), size);
}

} // namespace wideshot
