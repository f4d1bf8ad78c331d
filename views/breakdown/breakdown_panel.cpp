#include "views/breakdown/breakdown_panel.h"

#include "views/breakdown/breakdown_picture.h"
#include "views/breakdown/breakdown_text.h"
#include "views/breakdown/interval_tables.h"
#include "views/breakdown/interval_tree.h"
#include "views/breakdown/key_line.h"
#include "views/breakdown/process_canvas.h"
#include "views/breakdown/process_chart.h"
#include "views/common/viewport.h"
#include "views/panel/controls.h"
#include "views/table/table_grid.h"
#include "views/table/table_view.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QSplitter>
#include <QTabBar>

namespace wideshot {
namespace {

// The tables follow it, in the order of BreakdownBy.
constexpr int chartTab = 0;

constexpr int tabOfTable(BreakdownBy by)
{
    return static_cast<int>(by) + 1;
}

} // namespace

BreakdownPanel::BreakdownPanel(Viewport &viewport)
    : Panel(viewport, tr("Breakdown")), m_tree(new IntervalTree(viewport, [this] { return pictureMaker(); })),
      m_chart(new ProcessChart(viewport, [this] { return pictureMaker(); })), m_tables(new IntervalTables(viewport)),
      m_key(new KeyLine(viewport)), m_heading(new ElidedLabel), m_tabs(new QTabBar), m_tabbed(new QWidget),
      m_outer(new QSplitter), m_inner(new QSplitter)
{
    auto *tabbed = new QVBoxLayout(m_tabbed);
    auto *whole = new QVBoxLayout(this);
    auto *chosen = new QVBoxLayout(new QWidget);
    for (QBoxLayout *column : {tabbed, whole, chosen}) {
        column->setContentsMargins({});
        column->setSpacing(0);
    }
    tabbed->addWidget(m_tabs);
    tabbed->addWidget(m_tables, 1);
    m_inner->addWidget(m_tabbed);
    m_inner->setChildrenCollapsible(false);
    m_outer->addWidget(m_tree);
    m_heading->setContentsMargins(8, 5, 8, 0);
    setRole(*m_heading, "heading");
    chosen->addWidget(m_heading);
    chosen->addWidget(m_inner, 1);
    m_outer->addWidget(chosen->parentWidget());
    m_outer->setChildrenCollapsible(false);
    whole->addWidget(m_outer, 1);
    whole->addWidget(m_key);
    // Or the high arrangement would keep the panel from ever becoming low again.
    m_outer->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_outer->setMinimumSize(320, 110);
    setFocusProxy(m_tree);

    addTabs();
    joinParts();
    arrange(false);
    showChosen();
}

void BreakdownPanel::addTabs()
{
    const std::array<std::pair<QString, QString>, 9> tabs{{
        {tr("Chart"), tr("The chosen interval on each of its processors")},
        {tr("Figures"), tr("All its characteristics and efficiencies")},
        {tr("Processors"), tr("Its characteristics on each processor")},
        {tr("Operations"), tr("Its communication and I/O, by the kind of operation")},
        {tr("Groups"), tr("Its calls, productive and lost time, by group of the run-time system or class of time")},
        {tr("Extremes"), tr("The least, the mean and the most over its processors, and who holds each")},
        {tr("Sends"), tr("Its sends and receives")},
        {tr("Threads"), tr("The time of each thread in it")},
        {tr("GPUs"), tr("What each GPU did in it")},
    }};
    m_tabs->setAccessibleName(tr("What to show of the interval"));
    m_tabs->setExpanding(false);
    m_tabs->setDrawBase(false);
    m_tabs->setStyleSheet(QStringLiteral("QTabBar::tab { padding-left: 7px; padding-right: 7px; }"));
    for (const auto &[title, help] : tabs)
        m_tabs->setTabToolTip(m_tabs->addTab(title), help);
    connect(m_tabs, &QTabBar::currentChanged, this, &BreakdownPanel::showTab);
}

void BreakdownPanel::joinParts()
{
    connect(m_tree, &IntervalTree::chosenChanged, this, &BreakdownPanel::showChosen);
    connect(m_tree, &IntervalTree::idealTimeFound, this, [this] {
        m_key->setChosen(m_tree->chosen());
        m_tables->showIdealTime();
    });
    connect(m_tables, &IntervalTables::laneChosen, m_tree, &IntervalTree::leadToLane);
    connect(&m_chart->canvas(), &ProcessCanvas::processorChosen, this,
            [this](const Processor &processor, bool isActivated) {
                if (!processor.lane)
                    return;
                m_tables->seekLane(*processor.lane);
                m_tree->leadToLane(*processor.lane, isActivated);
            });
}

void BreakdownPanel::showChosen()
{
    const ChosenInterval &chosen = m_tree->chosen();
    m_chart->setChosen(chosen);
    m_tables->setChosen(chosen);
    m_key->setChosen(chosen);
    m_heading->setFullText(chosen.interval() != nullptr ? intervalText(*chosen.interval()) : QString());
    if (chosen.source && !std::exchange(m_hasRows, true))
        shareOutRoom();
    // By the program as a whole, so that the tabs stay put while one goes through the tree.
    const Interval *program = ChosenInterval{chosen.source}.interval();
    const auto has = [&](Characteristic one, Characteristic other) {
        return program != nullptr && (program->figures[one] > 0 || program->figures[other] > 0);
    };
    using enum Characteristic;
    m_tabs->setTabVisible(tabOfTable(BreakdownBy::Thread), has(ThreadsUser, ThreadsSystem));
    m_tabs->setTabVisible(tabOfTable(BreakdownBy::Gpu), has(GpuProductive, GpuLost));
}

void BreakdownPanel::arrange(bool isHigh)
{
    m_isHigh = isHigh;
    m_heading->setVisible(isHigh);
    m_chart->setShowsScope(!isHigh);
    m_tables->setShowsScope(!isHigh);
    m_outer->setOrientation(isHigh ? Qt::Vertical : Qt::Horizontal);
    shareOutRoom();
    if (isHigh) {
        m_inner->insertWidget(0, m_chart);
        m_chart->show();
        m_inner->setSizes({10'000, 10'000});
    } else {
        static_cast<QBoxLayout *>(m_tabbed->layout())->addWidget(m_chart, 1);
    }
    const int table = std::max(m_tabs->currentIndex(), tabOfTable(BreakdownBy::Interval));
    m_tabs->setTabVisible(chartTab, !isHigh);
    m_tabs->setCurrentIndex(!isHigh && table == tabOfTable(BreakdownBy::Interval) ? chartTab : table);
    showTab();
}

// A short tree leaves its room to the chart and the tables.
void BreakdownPanel::shareOutRoom()
{
    if (!m_isHigh) {
        m_outer->setSizes({width() * 11 / 20, width() * 9 / 20});
        return;
    }
    constexpr std::uint64_t linesAroundRows = 5;
    const std::shared_ptr<const Table> &rows = m_tree->view().pager().content().table;
    const auto lines = static_cast<int>(std::min<std::uint64_t>(rows ? rows->rowCount() + linesAroundRows : 100, 100));
    const int ofTree = std::min(height() / 2, lines * m_tree->view().grid().verticalHeader()->defaultSectionSize());
    m_outer->setSizes({ofTree, height() - ofTree});
}

void BreakdownPanel::showTab()
{
    const int tab = m_tabs->currentIndex();
    if (tab > chartTab)
        m_tables->setKind(static_cast<BreakdownBy>(tab - 1));
    m_tables->setVisible(tab != chartTab);
    m_chart->setVisible(tab == chartTab || m_isHigh);
}

void BreakdownPanel::resizeEvent(QResizeEvent * /*event*/)
{
    constexpr int linesOfHigh = 28;
    if (const bool isHigh = height() >= linesOfHigh * fontMetrics().height(); isHigh != m_isHigh)
        arrange(isHigh);
}

void BreakdownPanel::takeSettings(const Panel &other)
{
    if (const int tab = static_cast<const BreakdownPanel &>(other).m_tabs->currentIndex(); m_tabs->isTabVisible(tab))
        m_tabs->setCurrentIndex(tab);
}

PictureMaker BreakdownPanel::pictureMaker()
{
    const TableLines *lines = m_tree->view().pager().lines();
    const auto &source = m_tree->chosen().source;
    // Behind another panel, it has not followed the range.
    if (lines == nullptr || !source || (!isVisible() && source->scope() != viewport().state().scope()))
        return [state = viewport().state()](QSize size, qreal, const PictureStyle &style) {
            return breakdownTreePicture(style.appliedTo(state), size);
        };
    const BreakdownScene scene{.chosen = m_tree->chosen(),
                               .rows = lines->table(0, lines->count()),
                               .bars = m_chart->shownBars(),
                               .span = m_chart->canvas().span()};
    return [state = m_tree->shownState(), scene](QSize size, qreal, const PictureStyle &style) {
        return breakdownScenePicture(style.appliedTo(state), scene, size);
    };
}

} // namespace wideshot
