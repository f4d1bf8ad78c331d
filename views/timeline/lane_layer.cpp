#include "views/timeline/lane_layer.h"

#include "model/analysis/causes/critical_path.h"
#include "model/analysis/causes/waits.h"
#include "views/timeline/bar_labels.h"
#include "views/timeline/critical_line.h"
#include "views/timeline/shading.h"
#include "views/timeline/shown_causes.h"
#include "views/timeline/wait_shares.h"

#include <QPainter>

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>

#include <algorithm>
#include <cmath>

namespace wideshot {
namespace {

Pixels pixelsOf(QImage &image)
{
    return {.data = reinterpret_cast<QRgb *>(image.bits()), .width = image.width(), .height = image.height()};
}

ColumnRaster::Texture textureOf(const TimeAxis &axis, const LaneLayout &layout)
{
    const int period = layout.pixels(4);
    const double column = std::round(-axis.exactX(0));
    return {.period = period, .phase = static_cast<int>(std::fmod(std::abs(column), period))};
}

// Fills the lines that no strip covers.
void paintGround(const Pixels &pixels, std::span<const PlacedRow> rows, std::span<const StripJob> strips,
                 const LaneLayout &layout, const Theme &theme)
{
    constexpr QRgb covered = 0;
    std::vector<QRgb> colours(static_cast<std::size_t>(pixels.height), theme.background.rgb());
    const auto set = [&](int first, int last, QRgb colour) {
        for (int y = std::max(first, 0); y < std::min(last, pixels.height); ++y)
            colours[static_cast<std::size_t>(y)] = colour;
    };
    for (const PlacedRow &placed : rows) {
        const int bottom = placed.top + placed.row->height;
        if (placed.row->isHeader)
            set(placed.visibleTop, placed.visibleBottom - 1, theme.altBackground.rgb());
        else if (layout.isUnderlined(*placed.row))
            set(bottom - 1, bottom, theme.grid.rgb());
    }
    for (const StripJob &job : strips)
        set(std::max(job.strip.top, job.row->visibleTop), job.strip.bottom(), covered);
    for (int y = 0; y < pixels.height; ++y) {
        if (const QRgb colour = colours[static_cast<std::size_t>(y)]; colour != covered)
            std::fill_n(pixels.line(y), pixels.width, colour);
    }
}

// Teeth bitten out of the bar's end.
void paintRaggedEnds(QPainter &painter, std::span<const Bar> bars, const Theme &theme, double pixelRatio)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Bar &bar : bars) {
        if (!bar.isRepaired)
            continue;
        const QRectF rect = QRectF(bar.rect).adjusted(0, 0, 1, 0);
        const double bite = std::min(5 * pixelRatio, rect.width() / 2);
        const int steps = 2 * std::max(1, static_cast<int>(rect.height() / (6 * pixelRatio)));
        QPolygonF teeth;
        for (int step = 0; step <= steps; ++step)
            teeth << QPointF(rect.right() - (step % 2 == 0 ? 0 : bite), rect.top() + rect.height() * step / steps);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme.background);
        painter.drawPolygon(teeth);
        painter.setPen(QPen(theme.warning, pixelRatio));
        painter.drawPolyline(teeth);
    }
    painter.restore();
}

} // namespace

struct LaneLayerMaker::Kept
{
    std::unique_ptr<Shading> shading;
    std::shared_ptr<const Palette> labelledPalette;
    std::unique_ptr<BarLabels> labels;
    tbb::enumerable_thread_specific<StripPainter> painters;
    std::unique_ptr<WaitShares> waits;
    std::unique_ptr<CriticalLine> criticalLine;

    void suit(const ViewState &state, double pixelRatio)
    {
        suitCauses(state);
        if (!shading || !shading->suits(state))
            shading = std::make_unique<Shading>(state, shading.get());
        shading->limitMemory();
        if (labelledPalette != state.palette || !labels->suits(state.theme.font, pixelRatio))
            labels = std::make_unique<BarLabels>(state.theme.font, pixelRatio);
        labelledPalette = state.palette;
    }

    void suitCauses(const ViewState &state)
    {
        const Trace &trace = *state.trace;
        if (shading && &shading->trace() != &trace) {
            waits.reset();
            criticalLine.reset();
        }
        if (const Waits *found = state.showsWaits ? finishedWaitsOf(trace) : nullptr; found == nullptr)
            waits.reset();
        else if (!waits)
            waits = std::make_unique<WaitShares>(trace, *found);
        if (const CriticalPath *found = state.showsCriticalPath ? finishedCriticalPathOf(trace) : nullptr;
            found == nullptr)
            criticalLine.reset();
        else if (!criticalLine)
            criticalLine = std::make_unique<CriticalLine>(*found, trace.lanes.size());
    }
};

LaneLayerMaker::LaneLayerMaker() : m_kept(std::make_unique<Kept>()) {}

LaneLayerMaker::~LaneLayerMaker() = default;

LaneLayer LaneLayerMaker::makeStates(const ViewState &state, const TimelineFrame &frame, QImage spare,
                                     const std::stop_token &stop)
{
    const LaneLayout &layout = *frame.layout;
    const TimeAxis axis(frame.axis.range(), 0, frame.axis.columnCount());
    const std::vector<Time> edges = axis.columnEdges();
    m_kept->suit(state, layout.pixelRatio());

    const QSize size(axis.columnCount(), layout.height());
    LaneLayer layer{.frame = frame,
                    .image = spare.size() == size ? std::move(spare) : QImage(size, QImage::Format_RGB32),
                    .causesNote = causesNote(state)};
    if (layer.image.isNull())
        throw std::bad_alloc();
    layer.image.setDevicePixelRatio(1);
    const StripContext context{
        state, layout, *m_kept->shading, edges, pixelsOf(layer.image), textureOf(axis, layout), m_kept->waits.get()};

    const std::vector<PlacedRow> rows = layout.visibleRows(frame.scroll);
    std::vector<StripJob> strips;
    for (const PlacedRow &placed : rows) {
        for (Strip &strip : layout.stripsOf(placed))
            strips.push_back({&placed, std::move(strip)});
    }
    paintGround(context.pixels, rows, strips, layout, state.theme);

    std::vector<std::vector<InstantMark>> instants(rows.size());
    const auto paintStrip = [&](std::size_t index) {
        if (!stop.stop_requested())
            m_kept->painters.local().paint(context, strips[index]);
    };
    const auto markRow = [&](std::size_t index) {
        if (rows[index].row->isHeader || stop.stop_requested())
            return;
        if (state.showsInstants)
            instants[index] = layOutInstants(context, rows[index], axis);
        if (state.hits)
            paintHits(context, rows[index]);
    };
    tbb::parallel_invoke(
        [&] {
            findWideStates(context, strips);
            tbb::parallel_for(std::size_t{0}, strips.size(), paintStrip);
        },
        [&] { layer.arrows = layOutArrows(state, layout, frame.scroll, axis); });
    tbb::parallel_for(std::size_t{0}, rows.size(), markRow);
    if (m_kept->criticalLine)
        m_kept->criticalLine->paint(context, rows, frame.scroll);
    for (const StripJob &job : strips)
        layer.bars.insert(layer.bars.end(), job.bars.begin(), job.bars.end());
    for (const std::vector<InstantMark> &some : instants)
        layer.instants.insert(layer.instants.end(), some.begin(), some.end());
    return layer;
}

LaneLayer LaneLayerMaker::make(const ViewState &state, const TimelineFrame &frame, QImage spare,
                               const std::stop_token &stop)
{
    LaneLayer layer = makeStates(state, frame, std::move(spare), stop);
    const Pixels pixels = pixelsOf(layer.image);
    m_kept->labels->paint(pixels, *state.palette, layer.bars);
    paintInstants(pixels, layer.instants);
    QPainter painter(&layer.image);
    paintRaggedEnds(painter, layer.bars, state.theme, frame.pixelRatio());
    painter.end();
    paintArrows(pixels, layer.arrows, state.theme, frame.pixelRatio());
    layer.image.setDevicePixelRatio(frame.pixelRatio());
    return layer;
}

LaneLayer LaneLayerMaker::paintAsVectors(QPainter &painter, const ViewState &state, const TimelineFrame &frame)
{
    LaneLayer layer = makeStates(state, frame, {}, {});
    const double ratio = frame.pixelRatio();
    const bool areInstantsShapes = layer.instants.size() <= 5000;
    if (!areInstantsShapes)
        paintInstants(pixelsOf(layer.image), layer.instants);

    painter.save();
    painter.translate(frame.lanesRect().topLeft());
    painter.scale(1 / ratio, 1 / ratio);
    painter.drawImage(0, 0, layer.image);
    painter.setPen(Qt::NoPen);
    for (const Bar &bar : layer.bars) {
        // A shape would cover what is in the image alone: flags of hits, instants, waits, the critical path.
        if (bar.rect.width() >= 16 * ratio && !state.hits && areInstantsShapes && !bar.hasWait &&
            !state.showsCriticalPath) {
            painter.setBrush(QColor(bar.colour));
            painter.drawRect(bar.rect);
        }
    }
    m_kept->labels->paintText(painter, *state.palette, layer.bars);
    if (areInstantsShapes)
        paintInstants(painter, layer.instants);
    paintRaggedEnds(painter, layer.bars, state.theme, ratio);
    paintArrows(painter, layer.arrows, state.theme, ratio);
    painter.restore();
    return layer;
}

void paintLayer(QPainter &painter, const LaneLayer &layer, const TimelineFrame &frame, const Theme &theme)
{
    const TimelineFrame &made = layer.frame;
    if (made.axis == frame.axis && made.scroll == frame.scroll && made.layout == frame.layout) {
        painter.drawImage(frame.lanesRect().topLeft(), layer.image);
        return;
    }
    painter.fillRect(frame.lanesRect(), theme.background);
    const TimeRange common{std::max(made.axis.range().begin, frame.axis.range().begin),
                           std::min(made.axis.range().end, frame.axis.range().end)};
    if (common.isEmpty())
        return;
    const auto sourceX = [&](Time time) { return made.toLanes({made.axis.x(time), 0}).x(); };
    const double left = frame.axis.x(common.begin);
    const auto copy = [&](int top, int bottom, int shift) {
        const QRectF source(QPointF(sourceX(common.begin), top), QPointF(sourceX(common.end), bottom));
        painter.save();
        painter.setClipRect(frame.fromLanes(QRectF(0, top, frame.axis.columnCount(), bottom - top)), Qt::IntersectClip);
        painter.drawImage(
            QRectF(QPointF(left, frame.y(top + shift)), QPointF(frame.axis.x(common.end), frame.y(bottom + shift))),
            layer.image, source);
        painter.restore();
    };
    const int fold = made.layout->pinnedHeight();
    if (fold > 0)
        copy(0, fold, 0);
    copy(fold, layer.image.height(), made.scroll - frame.scroll);
}

} // namespace wideshot
