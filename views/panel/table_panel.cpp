#include "views/panel/table_panel.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/selected_event.h"
#include "views/common/viewport.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/panel/pattern_edit.h"
#include "views/table/table_grid.h"
#include "views/table/table_view.h"

#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QToolButton>

namespace wideshot {
namespace {

QString scopeText(const ViewState &state, const Scope &scope)
{
    const Trace &trace = *state.trace;
    const QString which = std::holds_alternative<Scope>(state.selection) ? TablePanel::tr("Selection")
                          : scope.range == trace.range()                 ? TablePanel::tr("Whole run")
                                                                         : TablePanel::tr("Visible");
    std::string lanes = formatCountOf(trace.lanes.size(), "lane");
    if (scope.lanes.size() == 1)
        lanes = trace.lanes[scope.lanes.front()].label;
    else if (scope.lanes.size() < trace.lanes.size())
        lanes = formatCount(std::ssize(scope.lanes)) + " of " + lanes;
    return which + plainText(": " + formatRange(scope.range) + ", " + lanes);
}

} // namespace

TablePanel::TablePanel(Viewport &viewport, const QString &title)
    : Panel(viewport, title), m_view(new TableView), m_filter(new PatternEdit(tr("Filter"), "filter")),
      m_caption(new ElidedLabel), m_bar(new QHBoxLayout), m_buttons(new QWidget)
{
    m_view->grid().setAccessibleName(title);
    m_view->setNamePalette(viewport.state().palette);
    m_filter->setAccessibleName(tr("Filter of %1").arg(title));
    m_filter->setMaximumWidth(220);
    m_caption->setContentsMargins(8, 0, 4, 0);
    setFocusProxy(m_view);
    addActions();

    m_bar->setContentsMargins(6, 4, 6, 4);
    m_bar->setSpacing(2);
    m_bar->addWidget(m_filter);
    m_bar->addWidget(m_caption, 1);
    m_bar->addWidget(m_buttons);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(m_bar);
    layout->addWidget(m_view, 1);

    connect(&viewport, &Viewport::scopeChanged, this, &TablePanel::refreshAtRest);
    connect(&viewport, &Viewport::selectionChanged, this, &TablePanel::noteSelection);
    connect(&viewport, &Viewport::looksChanged, this,
            [this] { m_view->setNamePalette(this->viewport().state().palette); });
    connect(m_filter, &PatternEdit::patternChanged, this, [this] {
        showCaption();
        applyFilter();
    });
    connect(m_filter, &PatternEdit::entered, m_view, qOverload<>(&QWidget::setFocus));
    connect(m_filter, &PatternEdit::escaped, m_view, qOverload<>(&QWidget::setFocus));
    connect(&m_view->pager(), &TablePager::arranged, this, &TablePanel::showEmptyText);
    connect(m_view, &TableView::rowChosen, this, [this](const TableRow &row) { lead(row, Lead::Select); });
    connect(m_view, &TableView::rowActivated, this, [this](const TableRow &row) { lead(row, Lead::Reveal); });
    connect(m_view, &TableView::copyRequested, this, [this](const std::shared_ptr<const Table> &rows) {
        Q_EMIT copyRequested([rows](const std::stop_token &) { return rows; });
    });
    connect(&job(), &LatestJob::failed, this, [this](const QString &message) { m_caption->setFullText(message); });
}

void TablePanel::addActions()
{
    auto *reveal = new QAction(icon("locate"), tr("Show in &Timeline"), this);
    reveal->setShortcut(Qt::Key_Return);
    reveal->setShortcutContext(Qt::WidgetShortcut);
    reveal->setEnabled(false);
    m_copy = new QAction(icon("copy"), tr("Copy T&able"), this);
    m_export = new QAction(icon("export"), tr("E&xport Table…"), this);
    connect(reveal, &QAction::triggered, m_view, &TableView::activate);
    connect(&m_view->pager(), &TablePager::changed, reveal, [this, reveal] {
        const TableRow *row = m_view->pager().currentRow();
        reveal->setEnabled(row && canLead(*row));
    });
    connect(m_copy, &QAction::triggered, this, [this] { Q_EMIT copyRequested(tableMaker()); });
    connect(m_export, &QAction::triggered, this, [this] { Q_EMIT exportRequested(tableMaker()); });

    auto *buttons = new QHBoxLayout(m_buttons);
    buttons->setContentsMargins({});
    buttons->setSpacing(2);
    for (QAction *action : {reveal, m_copy, m_export}) {
        buttons->addWidget(toolButton(action));
        m_view->addAction(action);
    }
}

void TablePanel::narrowBar()
{
    m_buttons->hide();
    m_filter->setMaximumWidth(QWIDGETSIZE_MAX);
    m_bar->removeWidget(m_caption);
    m_caption->setContentsMargins(8, 3, 4, 3);
    layout()->addWidget(m_caption);
}

QString TablePanel::caption() const
{
    return m_caption->fullText();
}

bool TablePanel::isBusy() const
{
    return Panel::isBusy() || m_view->pager().isBusy() || m_leading.isRunning();
}

TableMaker TablePanel::tableMaker()
{
    return [make = query(scope()), options = m_view->pager().options()](const std::stop_token &stop) {
        return applyOptions(make(stop).table, options, stop);
    };
}

void TablePanel::takeSettings(const TablePanel &other)
{
    m_filter->setText(other.m_filter->text());
    m_view->setSorting(other.m_view->pager().options().sorting);
}

Scope TablePanel::scope() const
{
    return viewport().state().scope();
}

QString TablePanel::captionOf(const Scope &scope) const
{
    return scopeText(viewport().state(), scope);
}

void TablePanel::applyFilter()
{
    m_view->setFilter(m_filter->pattern());
}

void TablePanel::refresh()
{
    const Scope wanted = scope();
    job().start(query(wanted), [this, wanted, text = captionOf(wanted)](TableContent content) {
        m_shownScope = wanted;
        m_scopeText = text;
        showCaption();
        m_view->pager().setContent(std::move(content));
        if (std::exchange(m_mustFollow, false))
            followSelection();
    });
}

void TablePanel::showCaption()
{
    const bool isBad = !m_filter->fault().isEmpty();
    setRole(*m_caption, isBad ? "error" : "muted");
    m_caption->setFullText(isBad ? m_filter->fault() : m_scopeText);
}

void TablePanel::showEmptyText()
{
    m_view->grid().setEmptyText(m_filter->pattern() ? tr("Nothing here matches the filter.") : emptyReason());
}

void TablePanel::noteSelection()
{
    if (m_isLeading)
        return;
    m_leading.cancel();
    if (!eventOf(viewport().trace(), viewport().state().selection))
        return;
    if (isVisible() && !Panel::isBusy())
        followSelection();
    else
        refreshAndFollow();
}

void TablePanel::refreshAndFollow()
{
    m_mustFollow = true;
    refreshSoon();
}

void TablePanel::leadTo(Search search, Lead how)
{
    // Selecting one thing would give up the area that the table is about.
    if (how == Lead::Select && std::holds_alternative<Scope>(viewport().state().selection))
        return;
    m_leading.start(std::move(search), [this, how](const Selection &found) {
        if (std::holds_alternative<std::monostate>(found))
            return;
        const QScopedValueRollback leading(m_isLeading, true);
        if (how == Lead::Reveal)
            viewport().reveal(found);
        else
            viewport().setSelection(found);
    });
}

} // namespace wideshot
