#include "views/export/view_pictures.h"

#include "model/text.h"
#include "views/breakdown/breakdown_picture.h"
#include "views/common/qt_text.h"
#include "views/counters/graph_painting.h"
#include "views/export/picture_frame.h"
#include "views/export/profile_picture.h"
#include "views/flame/flame_picture.h"
#include "views/histogram/histogram_picture.h"
#include "views/kernel/kernel_picture.h"
#include "views/matrix/matrix_picture.h"
#include "views/mountain/mountain_painting.h"
#include "views/steps/steps_picture.h"
#include "views/summary/summary_picture.h"
#include "views/timeline/timeline_frame.h"
#include "views/timeline/timeline_picture.h"

#include <QPainter>

namespace wideshot {

namespace {

constexpr int rightMargin = PictureFrame::indent;
// In a lower picture, graphs get only what the lanes leave.
constexpr int leastToShare = 300;

// Graphs at the bottom of a picture's body, on the time axis of what lies above them.
class RecordedGraphs
{
public:
    // As many as fit in `most` pixels, stretched to `least`.
    RecordedGraphs(const ViewState &state, const QRect &body, int leftMargin, int least, int most, qreal pixelRatio)
    {
        GraphLayout layout(state);
        const std::size_t all = layout.plotCount();
        layout.cutAt(most);
        layout.stretchTo(least);
        if (layout.height() > least) // a picture does not scroll, so all its plots stay alike
            layout.stretchTo(layout.naturalHeight());
        m_note = shownNote(layout.plotCount(), all, "counter plot");
        m_area = body.adjusted(0, body.height() - layout.height(), 0, 0);
        const TimeAxis axis(state.visible, leftMargin, body.width() - leftMargin - rightMargin, pixelRatio);
        m_replay = replayOf(recordGraphs({state, layout, axis, m_area.size()}), m_area.topLeft());
    }

    [[nodiscard]] int height() const { return m_area.height(); }
    [[nodiscard]] const QString &note() const { return m_note; }
    void paint(QPainter &painter) const { m_replay(painter); }

private:
    QRect m_area;
    QString m_note;
    std::function<void(QPainter &)> m_replay;
};

Picture timelinePicture(ViewState state, QSize size, const PictureOptions &options)
{
    const PictureFrame frame(state, size, PictureFrame::Legend::OfLanes);
    const QRect body = frame.body();
    const int leftMargin =
        std::min(PictureFrame::isNarrow(size.width()) ? preferredNameWidth(state, 80) : preferredNameWidth(state),
                 size.width() / 3);
    const int spare = body.height() - preferredTimelineHeight(state);
    const int claimed = body.height() < leastToShare ? 0 : body.height() * 2 / 5;
    const RecordedGraphs graphs(state, body, leftMargin, std::min(spare, body.height() * 3 / 4),
                                std::max(spare, claimed), options.pixelRatio);
    return {
        size, [state = std::move(state), frame, leftMargin, graphs](QPainter &painter, const std::stop_token &stop) {
            prepareTimeline(state, stop);
            QStringList notes{shownNote(state.shownLanes().size(), state.trace->lanes.size(), "lane"), graphs.note()};
            notes.removeAll(QString());
            frame.paintTitle(painter, state, plainText(formatRange(state.visible)), notes.join(u"; "));
            paintTimeline(painter, state, frame.body().adjusted(0, 0, 0, -graphs.height()), leftMargin, rightMargin);
            graphs.paint(painter);
            frame.paintLegend(painter, state, topNames(state, {state.visible, state.workLanes()}, stop));
        }};
}

Picture countersPicture(ViewState state, QSize size, const PictureOptions &options)
{
    state.showsMessages = state.showsWaits = state.showsCriticalPath = false; // only the ruler is drawn
    const PictureFrame frame(state, size, PictureFrame::Legend::None);
    const bool namesSeries = std::ranges::any_of(state.graphs, &CounterGraph::isApart);
    const int leftMargin = std::min(namesSeries                            ? 180
                                    : PictureFrame::isNarrow(size.width()) ? 70
                                                                           : 90,
                                    size.width() / 3);
    const QRect ruler(frame.body().topLeft(), QSize(size.width(), TimelineFrame::rulerHeight));
    const QRect body = frame.body().adjusted(0, ruler.height(), 0, 0);
    const RecordedGraphs graphs(state, body, leftMargin, body.height(), body.height(), options.pixelRatio);
    return {size, [state = std::move(state), frame, leftMargin, ruler, graphs](QPainter &painter) {
                frame.paintTitle(painter, state, plainText(formatRange(state.visible)),
                                 state.graphs.empty() ? QStringLiteral("No counter is shown") : graphs.note());
                paintTimeline(painter, state, ruler, leftMargin, rightMargin);
                graphs.paint(painter);
            }};
}

Picture profilePicture(ViewState state, QSize size, const PictureOptions &options)
{
    return {size,
            [state = std::move(state), size, names = options.names](QPainter &painter, const std::stop_token &stop) {
                paintProfilePicture(painter, state, size, names, stop);
            }};
}

struct ViewPainter
{
    PictureView view;
    std::function<Picture(ViewState, QSize, const PictureOptions &)> picture;
};

// Their names for --view, and the runs that they apply to, are in views/output/view_kinds.cpp.
std::vector<ViewPainter> viewPainters()
{
    return {
        {PictureView::Timeline, timelinePicture},   {PictureView::Counters, countersPicture},
        {PictureView::Profile, profilePicture},     {PictureView::Breakdown, breakdownPicture},
        {PictureView::Flame, flamePicture},         {PictureView::Matrix, matrixPicture},
        {PictureView::Histogram, histogramPicture}, {PictureView::Mountain, mountainPicture},
        {PictureView::Steps, stepsPicture},         {PictureView::Summary, summaryPicture},
        {PictureView::Kernel, kernelPicture},       {PictureView::StepMap, stepMapPicture},
    };
}

} // namespace

Picture viewPicture(PictureView view, ViewState state, QSize size, const PictureOptions &options)
{
    const std::vector<ViewPainter> painters = viewPainters();
    const auto found = std::ranges::find(painters, view, &ViewPainter::view);
    if (found == painters.end())
        throw std::invalid_argument("This view has no picture.");
    return found->picture(std::move(state), size, options);
}

PictureMaker viewPictureMaker(PictureView view, ViewState state, PictureOptions options)
{
    return [view, state = std::move(state), options = std::move(options)](QSize size, qreal pixelRatio,
                                                                          const PictureStyle &style) {
        PictureOptions scaled = options;
        scaled.pixelRatio = pixelRatio;
        return viewPicture(view, style.appliedTo(state), size, scaled);
    };
}

} // namespace wideshot
