#include "views/export/view_pictures.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/counters/graph_painting.h"
#include "views/export/picture_frame.h"
#include "views/export/profile_picture.h"
#include "views/timeline/timeline_frame.h"
#include "views/timeline/timeline_picture.h"

#include <QPainter>

namespace wideshot {

namespace {

constexpr int rightMargin = PictureFrame::indent;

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
        m_note = shownNote(layout.plotCount(), all, "counter plot");
        m_area = body.adjusted(0, body.height() - layout.height(), 0, 0);
        const TimeAxis axis(state.visible, leftMargin, body.width() - leftMargin - rightMargin, pixelRatio);
        const QPicture recording = recordGraphs({state, layout, axis, m_area.size()});
        m_recording = QByteArray(recording.data(), recording.size());
    }

    [[nodiscard]] int height() const { return m_area.height(); }
    [[nodiscard]] const QString &note() const { return m_note; }

    void paint(QPainter &painter) const
    {
        if (m_recording.isEmpty())
            return;
        QPicture recording; // playing moves its position, so it cannot be shared between threads
        recording.setData(m_recording.constData(), m_recording.size());
        painter.drawPicture(m_area.topLeft(), recording);
    }

private:
    QRect m_area;
    QString m_note;
    QByteArray m_recording;
};

Picture timelinePicture(ViewState state, QSize size, qreal pixelRatio)
{
    const PictureFrame frame(state, size, PictureFrame::Legend::CategoriesAndNames);
    const QRect body = frame.body();
    const int leftMargin = std::min(preferredNameWidth(state), size.width() / 3);
    const int spare = body.height() - preferredTimelineHeight(state);
    const RecordedGraphs graphs(state, body, leftMargin, std::min(spare, body.height() * 3 / 4),
                                std::max(spare, body.height() * 2 / 5), pixelRatio);
    return {
        size, [state = std::move(state), frame, leftMargin, graphs](QPainter &painter) {
            QStringList notes{shownNote(state.shownLanes().size(), state.trace->lanes.size(), "lane"), graphs.note()};
            notes.removeAll(QString());
            frame.paintTitle(painter, state, plainText(formatRange(state.visible)), notes.join(u"; "));
            paintTimeline(painter, state, frame.body().adjusted(0, 0, 0, -graphs.height()), leftMargin, rightMargin);
            graphs.paint(painter);
            frame.paintLegend(painter, state, topNames(state, {state.visible, state.workLanes()}));
        }};
}

Picture countersPicture(ViewState state, QSize size, qreal pixelRatio)
{
    state.showsMessages = false; // of the timeline, only the ruler is drawn
    const PictureFrame frame(state, size, PictureFrame::Legend::None);
    const bool namesSeries = std::ranges::any_of(state.graphs, &CounterGraph::isApart);
    const int leftMargin = std::min(namesSeries ? 180 : 90, size.width() / 3);
    const QRect ruler(frame.body().topLeft(), QSize(size.width(), TimelineFrame::rulerHeight));
    const QRect body = frame.body().adjusted(0, ruler.height(), 0, 0);
    const RecordedGraphs graphs(state, body, leftMargin, body.height(), body.height(), pixelRatio);
    return {size, [state = std::move(state), frame, leftMargin, ruler, graphs](QPainter &painter) {
                frame.paintTitle(painter, state, plainText(formatRange(state.visible)),
                                 state.graphs.empty() ? QStringLiteral("No counter is shown") : graphs.note());
                paintTimeline(painter, state, ruler, leftMargin, rightMargin);
                graphs.paint(painter);
            }};
}

} // namespace

Picture viewPicture(PictureView view, ViewState state, QSize size, const PictureOptions &options)
{
    if (view == PictureView::Timeline)
        return timelinePicture(std::move(state), size, options.pixelRatio);
    if (view == PictureView::Counters)
        return countersPicture(std::move(state), size, options.pixelRatio);
    return {size, [state = std::move(state), size, names = options.names](QPainter &painter) {
                paintProfilePicture(painter, state, size, names);
            }};
}

} // namespace wideshot
