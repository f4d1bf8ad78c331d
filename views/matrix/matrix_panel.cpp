#include "views/matrix/matrix_panel.h"

#include "model/analysis/charts/chart_tables.h"
#include "views/chart/bin_canvas.h"
#include "views/common/viewport.h"
#include "views/matrix/matrix_canvas.h"
#include "views/matrix/matrix_picture.h"

#include <QAbstractButton>
#include <QButtonGroup>
#include <QEvent>

namespace wideshot {

namespace {

bool lacksMessageSizes(const Trace &trace)
{
    const auto hasSize = [](Bounds block) { return block.max != unknownInColumn; };
    return trace.messageCount > 0 &&
           std::ranges::none_of(trace.lanes, [&](const Lane &lane) { return lane.sends.bytes.hasBlockWith(hasSize); });
}

Selection selectionOfFound(const std::optional<Message> &message)
{
    return message ? Selection(*message) : Selection();
}

} // namespace

Search slowestSearch(std::shared_ptr<const Trace> trace, TimeRange range, LaneId from, LaneId to)
{
    return [trace = std::move(trace), range, from, to](const std::stop_token &) {
        return selectionOfFound(slowestMessage(*trace, range, from, to));
    };
}

MatrixPanel::MatrixPanel(Viewport &viewport)
    : ChartPanel(viewport, tr("Matrix and Sizes")), m_body(new QWidget),
      m_canvas(new MatrixCanvas(viewport.state().trace)), m_sizes(new BinCanvas(tr("Show Slowest in &Timeline"))),
      m_amounts(addChoices({tr("Count"), tr("Size"), tr("Time")},
                           {tr("How many messages each pair sent."), tr("How many bytes each pair sent."),
                            tr("How long each pair's messages took from send to receive, together.")}))
{
    m_amounts->button(static_cast<int>(lacksMessageSizes(viewport.trace()) ? MatrixAmount::Count : MatrixAmount::Bytes))
        ->setChecked(true);
    m_canvas->setParent(m_body);
    m_sizes->setParent(m_body);
    m_sizes->setAccessibleName(tr("Message sizes"));
    m_body->setFocusProxy(m_canvas);
    m_body->installEventFilter(this);
    setCanvas(m_body);
    for (QAction *action : m_canvas->actions())
        addButton(action);
    addActions(m_canvas->actions());
    offerTable();
    offerPicture();

    connect(m_canvas, &MatrixCanvas::pairChosen, this, [this] { leadToPair(Lead::Select); });
    connect(m_canvas, &MatrixCanvas::pairActivated, this, [this] { leadToPair(Lead::Reveal); });
    connect(m_sizes, &BinCanvas::chosenChanged, this, [this] { leadToSizes(Lead::Select); });
    connect(m_sizes, &BinCanvas::activated, this, [this] { leadToSizes(Lead::Reveal); });
    connect(&viewport, &Viewport::selectionChanged, this, &MatrixPanel::markSelection);
    connect(&viewport, &Viewport::looksChanged, this, &MatrixPanel::refreshSoon);
}

bool MatrixPanel::isBusy() const
{
    return ChartPanel::isBusy() || m_canvas->isBusy();
}

TableMaker MatrixPanel::tableMaker()
{
    return [trace = viewport().state().trace, scope = scope()](const std::stop_token &stop) {
        return sizeTable(messageMatrix(*trace, scope, nullptr, stop));
    };
}

PictureMaker MatrixPanel::pictureMaker()
{
    return [state = viewport().state(),
            choices = MatrixChoices{static_cast<MatrixAmount>(m_amounts->checkedId()), m_canvas->shownWindow()}](
               QSize size, qreal, const PictureStyle &style) {
        return chosenMatrixPicture(style.appliedTo(state), size, choices);
    };
}

ChartPanel::Query MatrixPanel::query(const Scope &scope)
{
    return [this, trace = viewport().state().trace, scope](const std::stop_token &stop) {
        const auto matrix = std::make_shared<const MessageMatrix>(messageMatrix(*trace, scope, nullptr, stop));
        const auto show = [this, matrix] {
            m_matrix = matrix;
            m_canvas->setTheme(viewport().state().theme);
            m_sizes->setTheme(viewport().state().theme);
            arrange();
            m_canvas->setMatrix(shownState().trace, matrix, static_cast<MatrixAmount>(m_amounts->checkedId()));
        };
        ChartContent content{show, matrix->pairs.empty() ? noMessagesText(*trace) : QString()};
        if (!matrix->pairs.empty() && matrix->sizes.empty())
            content.notes.emplace_back(trace->storedProfile ? "A profile does not keep the size of each message."
                                                            : "The sizes of these messages were not recorded.");
        return content;
    };
}

// The table beside it says what both cover.
QString MatrixPanel::captionOf(const Scope & /*scope*/) const
{
    return {};
}

bool MatrixPanel::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() == QEvent::Resize)
        arrange();
    return ChartPanel::eventFilter(watched, event);
}

void MatrixPanel::arrange()
{
    if (!m_matrix)
        return;
    const Theme &theme = viewport().state().theme;
    const MatrixAreas areas(*shownState().trace, *m_matrix, theme, m_body->rect());
    m_canvas->setGeometry(areas.matrix);
    m_sizes->setGeometry(areas.sizes);
    m_sizes->setVisible(!areas.sizes.isEmpty());
    m_sizes->setChart(sizeChart(*m_matrix, theme));
}

void MatrixPanel::leadToPair(Lead how)
{
    const auto [from, to] = *m_canvas->chosen();
    m_sizes->setChosen({});
    leadTo(slowestSearch(shownState().trace, shownScope().range, from, to), how);
}

void MatrixPanel::leadToSizes(Lead how)
{
    if (!m_sizes->chosen())
        return;
    leadTo([trace = shownState().trace, scope = shownScope(), sizes = *m_sizes->chosen()](
               const std::stop_token &stop) { return selectionOfFound(slowestMessage(*trace, scope, sizes, stop)); },
           how);
}

void MatrixPanel::markSelection()
{
    const auto *selected = std::get_if<Message>(&shownState().selection);
    m_canvas->setChosen(selected != nullptr ? std::optional(MatrixCanvas::Pair(selected->from, selected->to))
                                            : std::nullopt);
    m_sizes->setSelected(selected != nullptr ? selected->bytes : std::nullopt);
    if (!isLeading())
        m_sizes->setChosen({});
}

} // namespace wideshot
