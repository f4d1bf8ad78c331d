#include "views/matrix/matrix_picture.h"

#include "model/text.h"
#include "views/chart/chart_painting.h"
#include "views/common/qt_text.h"
#include "views/export/picture_frame.h"
#include "views/matrix/matrix_painting.h"

#include <QPainter>

namespace wideshot {

namespace {

// A bar or two alone would not look like a distribution.
std::vector<Bin> withNeighbours(std::vector<Bin> sizes)
{
    constexpr std::size_t fewestBins = 7;
    while (!sizes.empty() && sizes.size() < fewestBins) {
        const ValueRange all{sizes.front().values.low, sizes.back().values.high};
        if (all.low > 0)
            sizes.insert(sizes.begin(), {{all.low / 2, all.low}});
        if (all.high < maxTime)
            sizes.push_back({{all.high, 2 * all.high}});
    }
    return sizes;
}

void paintMatrixPicture(QPainter &painter, const ViewState &state, QSize size, const MatrixChoices &choices,
                        const std::stop_token &stop)
{
    const Trace &trace = *state.trace;
    const Scope scope = state.scope();
    const auto matrix =
        std::make_shared<MessageMatrix>(messageMatrix(trace, scope, choices.names ? &*choices.names : nullptr, stop));
    const auto isKnown = [&](const Traffic &pair) { return amountOf(pair, choices.amount).has_value(); };
    const bool showsAmount = matrix->pairs.empty() || std::ranges::any_of(matrix->pairs, isKnown);
    const QString unknown =
        choices.amount == MatrixAmount::Bytes ? QObject::tr("Sizes are unknown") : QObject::tr("Times are unknown");
    const PictureFrame frame(state, size, PictureFrame::Legend::None);
    frame.paintTitle(painter, state, QObject::tr("Messages %1").arg(scopeWords(trace, scope)),
                     showsAmount ? QString() : unknown);
    if (matrix->pairs.empty()) {
        paintEmptyText(painter, state.theme, frame.body(), noMessagesText(trace));
        return;
    }
    const MatrixAreas areas(trace, *matrix, state.theme, frame.body().adjusted(2, 6, 0, -4));
    const MatrixCells cells(matrix, showsAmount ? choices.amount : MatrixAmount::Count, choices.window,
                            MatrixGeometry::mostCellsIn(state.theme, areas.matrix.size()));
    paintMatrix(painter, trace, cells, state.theme, areas.matrix);
    if (!areas.sizes.isEmpty())
        paintBinChart(painter, sizeChart(*matrix, state.theme), state.theme, areas.sizes);
}

} // namespace

BinChart sizeChart(const MessageMatrix &matrix, const Theme &theme)
{
    BinChart chart{.bins = withNeighbours(matrix.sizes),
                   .unit = ChartUnit::Bytes,
                   .colour = Palette::categoryColour(Category::Communication, theme),
                   .countName = QObject::tr("Count"),
                   .sumName = QObject::tr("Size"),
                   .total = {.count = matrix.count}};
    for (const Bin &bin : matrix.sizes)
        chart.total.sum = saturatingAdd(chart.total.sum, bin.sum);
    const auto countText = [](std::uint64_t count) {
        return amountText(static_cast<std::int64_t>(count), ChartUnit::Count);
    };
    chart.figures.push_back(
        {QObject::tr("Sizes of"), plainText(formatCountOf(matrix.count - matrix.unsizedCount, "message"))});
    if (matrix.unsizedCount > 0)
        chart.figures.push_back({QObject::tr("Unknown"), countText(matrix.unsizedCount)});
    chart.figures.push_back({QObject::tr("Total"), amountText(chart.total.sum, ChartUnit::Bytes)});
    if (const auto sized = static_cast<std::int64_t>(matrix.count - matrix.unsizedCount); sized > 0)
        chart.figures.push_back({QObject::tr("Mean"), amountText(chart.total.sum / sized, ChartUnit::Bytes)});
    return chart;
}

QString noMessagesText(const Trace &trace)
{
    if (trace.storedProfile)
        return QObject::tr("The profile records no such messages.");
    const auto unmatched = std::ranges::find(trace.problems, std::string_view("unmatched_send"), &Problem::kind);
    if (trace.messageCount == 0 && unmatched != trace.problems.end())
        return QObject::tr("No send of this run was recorded with its receive, so there are no messages.");
    return trace.messageCount == 0 ? QObject::tr("This run has no messages.")
                                   : QObject::tr("No messages were sent in this range.");
}

MatrixAreas::MatrixAreas(const Trace &trace, const MessageMatrix &shown, const Theme &theme, const QRect &area)
    : matrix(area)
{
    constexpr QSize leastForSizes(220, 170);
    constexpr int leastForMatrix = 280;
    if (shown.sizes.empty())
        return;
    const QSize beside(area.width() - leastForSizes.width(), area.height());
    const QSize above(area.width(), area.height() - leastForSizes.height());
    const auto sideOf = [&](QSize room) { return MatrixGeometry::mostCellsIn(theme, room); };
    if (sideOf(above) > sideOf(beside) && above.height() >= leastForMatrix) {
        matrix.setHeight(std::min(above.height(), area.width() - 100));
        sizes = area.adjusted(0, matrix.height(), 0, 0);
    } else if (beside.width() >= leastForMatrix) {
        matrix.setWidth(MatrixGeometry::widthFor(trace, shown, theme, beside));
        sizes = area.adjusted(matrix.width(), 0, 0, 0);
    }
}

Picture chosenMatrixPicture(ViewState state, QSize size, MatrixChoices choices)
{
    return {size, [state = std::move(state), size, choices = std::move(choices)](QPainter &painter,
                                                                                 const std::stop_token &stop) {
                paintMatrixPicture(painter, state, size, choices, stop);
            }};
}

Picture matrixPicture(ViewState state, QSize size, const PictureOptions &options)
{
    return chosenMatrixPicture(std::move(state), size,
                               {static_cast<MatrixAmount>(options.choices.amount), {}, options.names});
}

} // namespace wideshot
