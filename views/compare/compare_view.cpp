#include "views/compare/compare_view.h"

#include "model/analysis/compare/comparison_text.h"
#include "views/common/qt_text.h"
#include "views/compare/change_painting.h"
#include "views/compare/change_panels.h"
#include "views/panel/controls.h"
#include "views/panel/discard.h"
#include "views/panel/icons.h"
#include "views/panel/paged_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QPainter>
#include <QSplitter>
#include <QToolButton>

namespace wideshot {
namespace {

class Headline : public QWidget
{
public:
    Headline(const ComparedRuns &runs, const Viewport &viewport, const QList<QAction *> &actions, QWidget *chooser)
        : m_runs(runs), m_viewport(viewport), m_buttons(new QHBoxLayout)
    {
        setAccessibleName(CompareView::tr("Headline"));
        setFixedHeight(headlineHeight(viewport.state().theme));
        if (chooser != nullptr)
            m_buttons->addWidget(chooser);
        for (QAction *action : actions) {
            QToolButton *button = toolButton(action);
            button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
            m_buttons->addWidget(button);
        }
        auto *layout = new QGridLayout(this);
        layout->setContentsMargins(0, 5, 6, 0);
        layout->addLayout(m_buttons, 0, 1);
        layout->setColumnStretch(0, 1);
        layout->setRowStretch(1, 1);
        describe();
    }

    // Also for those who cannot see it, and for a window that is too narrow for all of it.
    void describe()
    {
        const Comparison &comparison = *m_runs.comparison;
        const std::optional<TimesOfBoth> whole = comparison.whole();
        QStringList lines{plainText(changeText(comparison)), plainText(whole ? splitText(whole->change()) : "")};
        for (const std::size_t run : bothRuns)
            lines.append(letterOfRun(run) + ": " + m_runs.titles[run] + ", " + timeAndScopeText(*comparison.runs[run]));
        lines.removeAll(QString());
        setAccessibleDescription(lines.join('\n'));
        setToolTip(plainToolTip(lines.join('\n')));
        update();
    }

protected:
    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        paintHeadline(painter, rect(), m_runs, m_viewport.state().theme, m_buttons->geometry().width());
    }

private:
    const ComparedRuns &m_runs;
    const Viewport &m_viewport;
    QBoxLayout *m_buttons;
};

} // namespace

CompareView::CompareView(const OfBothRuns<ViewState> &states, ComparedRuns runs)
    : m_viewports{Viewport(states[runA]), Viewport(states[runB])},
      m_still(states[states[runB].trace->hasTimeAxis() ? runB : runA]), m_runs(std::move(runs)),
      m_scopes{comparedScope(states[runA]), comparedScope(states[runB])},
      m_swap(new QAction(icon("swap"), tr("Swap A and &B"), this)),
      m_perStep(new QAction(icon("steps"), tr("P&er Step"), this))
{
    m_perStep->setCheckable(true);
    m_perStep->setChecked(m_runs.comparison->isPerStep());
    m_perStep->setEnabled(m_runs.haveSteps);
    connect(m_perStep, &QAction::triggered, this, [this](bool isChecked) {
        m_per = isChecked ? ComparePer::Step : ComparePer::Run;
        compareAgain();
    });
    m_swap->setShortcut(Qt::Key_X);
    QWidget *body = makeBody();
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeHeadline());
    layout->addWidget(body, 1);
    for (const Viewport &each : m_viewports) {
        connect(&each, &Viewport::selectionChanged, this, &CompareView::followScopes);
        connect(&each, &Viewport::lanesChanged, this, &CompareView::followScopes);
    }
    connect(&m_comparing, &LatestJob::failed, this, &CompareView::failed);
}

// The children refer to the members.
CompareView::~CompareView()
{
    qDeleteAll(findChildren<QWidget *>(Qt::FindDirectChildrenOnly));
    discard(states(), m_runs);
}

QWidget *CompareView::makeMetricChooser()
{
    const Trace &a = m_viewports[runA].trace();
    const std::vector<OfBothRuns<MetricId>> metrics = metricsInBoth(a, m_viewports[runB].trace());
    if (metrics.size() == 1)
        return nullptr;
    auto *chooser = new QComboBox;
    chooser->setAccessibleName(tr("Metric"));
    chooser->setToolTip(tr("The metric that is compared"));
    chooser->setMaximumWidth(240);
    for (const OfBothRuns<MetricId> &metric : metrics)
        chooser->addItem(plainText(metricsOf(a)[metric[runA]].name));
    connect(chooser, &QComboBox::activated, this, [this, metrics](int index) {
        m_metrics = metrics[static_cast<std::size_t>(index)];
        compareAgain();
    });
    return chooser;
}

QWidget *CompareView::makeHeadline()
{
    QList<QAction *> actions{m_swap};
    if (m_timelines != nullptr && m_timelines->linkAction()->isEnabled())
        actions.prepend(m_timelines->linkAction());
    if (m_perStep->isEnabled())
        actions.prepend(m_perStep);
    auto *headline = new Headline(m_runs, m_still, actions, makeMetricChooser());
    connect(this, &CompareView::compared, headline, &Headline::describe);
    connect(&m_still, &Viewport::looksChanged, headline, qOverload<>(&QWidget::update));
    return headline;
}

// Without timelines, the flame graph has their room.
QWidget *CompareView::makeBody()
{
    if (m_viewports[runA].trace().hasTimeAxis() || m_viewports[runB].trace().hasTimeAxis())
        m_timelines = new LinkedTimelines({&m_viewports[runA], &m_viewports[runB]}, m_runs);
    const auto connected = [this]<typename Page>(Page *page) {
        connect(this, &CompareView::compared, page, [page] { page->refreshSoon(); });
        if (m_timelines != nullptr)
            connect(page, &Page::led, m_timelines, &LinkedTimelines::lead);
        return page;
    };
    std::vector<ScopePanel *> pages;
    for (const CompareBy by : {CompareBy::Name, CompareBy::Interval}) {
        ChangeTablePanel *table = connected(new ChangeTablePanel(m_still, m_runs, by));
        pages.push_back(table);
        if (m_timelines != nullptr)
            connect(m_timelines, &LinkedTimelines::stateChosen, table, &ChangeTablePanel::seek);
    }
    ScopePanel *flame = connected(new DifferentialPanel(m_still, m_runs));
    if (m_timelines != nullptr)
        pages.push_back(flame);
    auto *paged = new PagedPanel(m_still, tr("Changes"), pages);
    setFocusProxy(paged);

    auto *splitter = new QSplitter(Qt::Vertical);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(1);
    splitter->addWidget(m_timelines != nullptr ? static_cast<QWidget *>(m_timelines) : flame);
    splitter->addWidget(paged);
    const bool hasBoth = m_timelines != nullptr && m_timelines->linkAction()->isEnabled();
    const bool isShallow =
        m_timelines == nullptr &&
        std::ranges::all_of(m_runs.comparison->intervals, [](const auto &each) { return each.level < 5; });
    const int above = hasBoth ? 5600 : isShallow ? 2600 : 4000; // of 10,000
    splitter->setSizes({above, 10'000 - above});
    return splitter;
}

OfBothRuns<ViewState> CompareView::states() const
{
    return {m_viewports[runA].state(), m_viewports[runB].state()};
}

void CompareView::setTheme(const Theme &theme)
{
    for (Viewport *each : {&m_viewports[runA], &m_viewports[runB], &m_still})
        each->setTheme(theme);
}

void CompareView::followScopes()
{
    const OfBothRuns<Scope> scopes{comparedScope(m_viewports[runA].state()), comparedScope(m_viewports[runB].state())};
    if (std::exchange(m_scopes, scopes) != scopes)
        compareAgain();
}

void CompareView::compareAgain()
{
    m_comparing.start([shown = states(), scopes = m_scopes, metrics = m_metrics, per = m_per](
                          const std::stop_token &stop) { return compareScopes(shown, scopes, stop, metrics, per); },
                      [this](ComparedRuns runs) {
                          discard(std::exchange(m_runs, std::move(runs)));
                          m_perStep->setChecked(m_runs.comparison->isPerStep());
                          Q_EMIT compared();
                      });
}

} // namespace wideshot
