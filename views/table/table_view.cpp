#include "views/table/table_view.h"

#include "views/common/palette.h"
#include "views/common/qt_text.h"
#include "views/table/table_grid.h"
#include "views/table/table_model.h"

#include <QApplication>
#include <QClipboard>
#include <QHBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QScrollBar>

namespace wideshot {
namespace {

constexpr std::uint64_t scrollSteps = 1 << 30;

std::uint64_t linesPerStep(const TablePager &pager)
{
    return pager.lastTop() / scrollSteps + 1;
}

std::uint64_t moved(std::uint64_t line, std::int64_t distance)
{
    return distance < 0 ? line - std::min<std::uint64_t>(line, -distance) : line + distance;
}

Sorting shownSorting(const TablePager &pager)
{
    const std::optional<Sorting> &chosen = pager.options().sorting;
    if (chosen && columnOf(pager.content().table->columns(), chosen->key))
        return *chosen;
    return {pager.content().sortedBy};
}

} // namespace

TableView::TableView(QWidget *parent)
    : QWidget(parent), m_pager(new TablePager(this)), m_model(new TableModel(this)),
      m_grid(new TableGrid(*m_model, this)), m_scrollBar(new QScrollBar(this))
{
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_grid);
    layout->addWidget(m_scrollBar);
    m_scrollBar->hide();
    setFocusProxy(m_grid);
    m_grid->installEventFilter(this);
    m_grid->viewport()->installEventFilter(this);

    connect(m_pager, &TablePager::arranged, this, &TableView::showColumns);
    connect(m_pager, &TablePager::changed, this, &TableView::showPage);
    connect(m_grid->horizontalHeader(), &QHeaderView::sectionClicked, this, &TableView::sortBy);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, [this](int step) {
        m_pager->scrollTo(step == m_scrollBar->maximum() ? m_pager->lastTop() : step * linesPerStep(*m_pager));
    });
}

void TableView::setNamePalette(std::shared_ptr<const Palette> palette)
{
    TableOptions options = m_pager->options();
    if (options.palette == palette)
        return;
    // The rows on screen may be of another trace, until new ones have been arranged.
    if (!options.palette || !palette || &options.palette->trace() == &palette->trace())
        m_model->setPalette(palette);
    options.isOfGrowingRun = options.isOfGrowingRun || (palette && palette->trace().isGrowing);
    options.palette = std::move(palette);
    m_pager->setOptions(std::move(options));
}

void TableView::setCellPainter(const std::string &key, CellPainter painter)
{
    m_model->setCellPainter(key, std::move(painter));
}

void TableView::setFilter(std::optional<Pattern> filter)
{
    TableOptions options = m_pager->options();
    options.filter = std::move(filter);
    m_pager->setOptions(std::move(options));
}

void TableView::setSorting(std::optional<Sorting> sorting)
{
    TableOptions options = m_pager->options();
    options.sorting = std::move(sorting);
    m_pager->setOptions(std::move(options));
}

void TableView::sortBy(int column)
{
    if (m_pager->content().isLong)
        return;
    const TableColumn &chosen = m_model->column(column);
    const Sorting before = shownSorting(*m_pager);
    const bool ascends = before.key == chosen.key ? before.order == SortOrder::Descending
                                                  : chosen.type == CellType::Name || chosen.type == CellType::Id;
    setSorting(Sorting{chosen.key, ascends ? SortOrder::Ascending : SortOrder::Descending});
}

void TableView::showColumns()
{
    m_model->setPalette(m_pager->options().palette);
    if (m_model->setColumns(*m_pager->lines()->arrangement()))
        m_grid->forgetWidths();
    m_model->markSorting(shownSorting(*m_pager));
    m_grid->horizontalHeader()->setSectionsClickable(!m_pager->content().isLong);
}

void TableView::showPage()
{
    m_model->setLines(m_pager->page());
    m_grid->fitColumns();
    showScrollBar();

    QItemSelection selection;
    QModelIndex current;
    const std::uint64_t top = m_pager->pageTop();
    for (int row = 0; m_pager->current() && row < m_model->rowCount(); ++row) {
        const auto [first, last] = m_pager->selection();
        if (first <= top + row && top + row <= last)
            selection.select(m_model->index(row, 0), m_model->index(row, m_model->columnCount() - 1));
        if (top + row == m_pager->current())
            current = m_model->index(row, 0);
    }
    m_grid->selectionModel()->select(selection, QItemSelectionModel::ClearAndSelect);
    m_grid->selectionModel()->setCurrentIndex(current, QItemSelectionModel::NoUpdate);

    if (m_isChoosing && m_pager->currentRow()) {
        m_isChoosing = false;
        Q_EMIT rowChosen(TableRow(*m_pager->currentRow()));
    }
}

void TableView::showScrollBar()
{
    const std::uint64_t step = linesPerStep(*m_pager);
    {
        const QSignalBlocker blocker(m_scrollBar);
        m_scrollBar->setRange(0, static_cast<int>(m_pager->lastTop() / step));
        m_scrollBar->setPageStep(m_grid->rowsThatFit());
        m_scrollBar->setValue(static_cast<int>(m_pager->top() / step));
    }
    m_scrollBar->setVisible(m_pager->lastTop() > 0);
}

void TableView::choose(std::uint64_t line, bool extends)
{
    m_isChoosing = !extends && m_pager->lineCount() > 0;
    m_pager->setCurrent(line, extends);
}

void TableView::toggle(std::uint64_t line)
{
    if (const Branch branch = m_pager->lines()->branch(line); branch == Branch::Open || branch == Branch::Closed)
        m_pager->setOpen(line, branch == Branch::Closed);
}

void TableView::activate()
{
    if (const TableRow *row = m_pager->currentRow())
        Q_EMIT rowActivated(TableRow(*row));
}

void TableView::copySelection()
{
    if (!m_pager->current())
        return;
    const auto [first, last] = m_pager->selection();
    Q_EMIT copyRequested(m_pager->lines()->table(first, last - first + 1));
}

void TableView::stepSideways(bool isInwards)
{
    const std::optional<std::uint64_t> line = m_pager->current();
    const Branch branch = line ? m_pager->lines()->branch(*line) : Branch::None;
    if (branch == Branch::None)
        m_grid->horizontalScrollBar()->triggerAction(isInwards ? QScrollBar::SliderSingleStepAdd
                                                               : QScrollBar::SliderSingleStepSub);
    else if (branch == (isInwards ? Branch::Closed : Branch::Open))
        toggle(*line);
    else if (!isInwards)
        choose(m_pager->lines()->parentOf(*line), false);
    else if (branch == Branch::Open)
        choose(*line + 1, false);
}

std::function<void()> TableView::commandOf(const QKeyEvent &key)
{
    if (key.matches(QKeySequence::Copy))
        return [this] { copySelection(); };
    if (key.matches(QKeySequence::SelectAll))
        return [this] { m_pager->selectAll(); };
    const bool isPaging = key.key() == Qt::Key_PageUp || key.key() == Qt::Key_PageDown;
    if (key.modifiers().testFlag(Qt::AltModifier) || (isPaging && key.modifiers().testFlag(Qt::ControlModifier)))
        return {};
    const auto goTo = [&](std::uint64_t line) {
        return [this, line, extends = key.modifiers().testFlag(Qt::ShiftModifier)] { choose(line, extends); };
    };
    const auto goBy = [&](int distance) {
        return goTo(m_pager->current() ? moved(*m_pager->current(), distance) : m_pager->top());
    };
    switch (key.key()) {
    case Qt::Key_Up:
        return goBy(-1);
    case Qt::Key_Down:
        return goBy(1);
    case Qt::Key_PageUp:
        return goBy(-m_grid->rowsThatFit());
    case Qt::Key_PageDown:
        return goBy(m_grid->rowsThatFit());
    case Qt::Key_Home:
        return goTo(0);
    case Qt::Key_End:
        return goTo(m_pager->lineCount());
    case Qt::Key_Left:
    case Qt::Key_Right:
        return [this, isInwards = key.key() == Qt::Key_Right] { stepSideways(isInwards); };
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return [this] { activate(); };
    default:
        return {};
    }
}

void TableView::press(const QMouseEvent &mouse)
{
    const QModelIndex index = m_grid->indexAt(mouse.pos());
    if (!index.isValid())
        return;
    const std::uint64_t line = m_pager->pageTop() + index.row();
    const TableGrid::Part part = m_grid->partAt(mouse.pos());
    if (mouse.button() != Qt::LeftButton) {
        if (!m_grid->selectionModel()->isSelected(index))
            m_pager->setCurrent(line);
    } else if (part == TableGrid::Part::Arrow) {
        toggle(line);
    } else if (mouse.type() == QEvent::MouseButtonDblClick) {
        activate();
    } else {
        choose(line, mouse.modifiers().testFlag(Qt::ShiftModifier));
        if (part == TableGrid::Part::Swatch)
            Q_EMIT swatchClicked();
    }
}

bool TableView::turnWheel(const QWheelEvent &wheel)
{
    const QPoint angle = wheel.angleDelta();
    if (std::abs(angle.x()) > std::abs(angle.y()))
        return false;
    m_wheelLines -= angle.y() * QApplication::wheelScrollLines() / double{QWheelEvent::DefaultDeltasPerStep};
    const auto lines = static_cast<int>(m_wheelLines);
    m_wheelLines -= lines;
    m_pager->scrollTo(moved(m_pager->top(), lines));
    return true;
}

bool TableView::eventFilter(QObject *watched, QEvent *event)
{
    const bool isOnRows = watched != m_grid;
    switch (event->type()) {
    case QEvent::ShortcutOverride:
    case QEvent::KeyPress: {
        const std::function<void()> command = commandOf(static_cast<QKeyEvent &>(*event));
        if (!command)
            return false;
        event->accept();
        if (event->type() == QEvent::KeyPress)
            command();
        return true;
    }
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
        if (isOnRows)
            press(static_cast<QMouseEvent &>(*event));
        return isOnRows;
    case QEvent::MouseMove:
    case QEvent::MouseButtonRelease:
        return isOnRows;
    case QEvent::Wheel:
        return turnWheel(static_cast<QWheelEvent &>(*event));
    case QEvent::Resize:
        // It may come in the midst of a change to the model.
        QMetaObject::invokeMethod(this, [this] { m_pager->setHeight(m_grid->rowsThatFit()); }, Qt::QueuedConnection);
        return false;
    default:
        return false;
    }
}

void TableView::addTableActions(QMenu &menu, const QModelIndex &cell)
{
    menu.addAction(tr("Copy &Cell"), this,
                   [text = cell.data().toString()] { QApplication::clipboard()->setText(text); })
        ->setEnabled(cell.isValid());
    menu.addAction(tr("Copy &Rows"), QKeySequence::Copy, this, &TableView::copySelection)
        ->setEnabled(m_pager->current().has_value());
    if (!m_pager->lines() || m_pager->content().isLong)
        return;
    menu.addSeparator();
    QMenu *sorting = menu.addMenu(tr("&Sort By"));
    for (int column = 0; column < m_model->columnCount(); ++column) {
        sorting->addAction(menuText(plainText(m_model->column(column).title)), this, [this, column] {
            if (column < m_model->columnCount())
                sortBy(column);
        });
    }
    if (m_pager->lines()->isTree()) {
        menu.addAction(tr("&Expand All"), this, [this] { m_pager->setOpenLevels(Expansion::allLevels); });
        menu.addAction(tr("C&ollapse All"), this, [this] { m_pager->setOpenLevels(0); });
    }
}

void TableView::contextMenuEvent(QContextMenuEvent *event)
{
    auto *menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    menu->addSeparator();
    const bool isByMouse = event->reason() == QContextMenuEvent::Mouse;
    addTableActions(*menu, isByMouse ? m_grid->indexAt(m_grid->viewport()->mapFromGlobal(event->globalPos()))
                                     : m_grid->currentIndex());
    menu->popup(event->globalPos());
}

} // namespace wideshot
