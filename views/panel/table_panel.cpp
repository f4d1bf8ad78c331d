#include "views/panel/table_panel.h"

#include "views/common/qt_text.h"
#include "views/common/selected_event.h"
#include "views/common/viewport.h"
#include "views/output/run_contents.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/panel/pattern_edit.h"
#include "views/table/table_grid.h"
#include "views/table/table_view.h"

#include <QAction>
#include <QBoxLayout>

namespace wideshot {

TablePanel::TablePanel(Viewport &viewport, const QString &title)
    : ScopePanel(viewport, title), m_view(new TableView), m_filter(new PatternEdit(tr("Filter"), "filter"))
{
    m_view->grid().setAccessibleName(title);
    m_view->grid().setEmptyText(tr("Working…"));
    m_view->setNamePalette(viewport.state().palette);
    m_filter->setAccessibleName(tr("Filter of %1").arg(title));
    m_filter->setMaximumWidth(220);
    bar().insertWidget(1, m_filter);
    setBody(m_view);
    addActions();
    addFullText();

    connect(&viewport, &Viewport::selectionChanged, this, &TablePanel::noteSelection);
    connect(&viewport, &Viewport::looksChanged, this, [this] {
        if (isBehind())
            refreshSoon();
        else
            m_view->setNamePalette(this->viewport().state().palette);
    });
    connect(m_filter, &PatternEdit::patternChanged, this, [this] {
        showFault(m_filter->fault());
        applyFilter();
    });
    connect(m_filter, &PatternEdit::entered, m_view, qOverload<>(&QWidget::setFocus));
    connect(m_filter, &PatternEdit::escaped, m_view, qOverload<>(&QWidget::setFocus));
    connect(&m_view->pager(), &TablePager::arranged, this, &TablePanel::showEmptyText);
    connect(&job(), &LatestJob::failed, &m_view->grid(), &TableGrid::setEmptyText);
    connect(m_view, &TableView::rowChosen, this, [this](const TableRow &row) { lead(row, Lead::Select); });
    connect(m_view, &TableView::rowActivated, this, [this](const TableRow &row) { lead(row, Lead::Reveal); });
    connect(m_view, &TableView::copyRequested, this, [this](const std::shared_ptr<const Table> &rows) {
        Q_EMIT copyRequested([rows](const std::stop_token &) { return rows; });
    });
}

void TablePanel::addActions()
{
    auto *reveal = new QAction(icon("locate"), tr("Show in &Timeline"), this);
    reveal->setShortcut(Qt::Key_Return);
    reveal->setShortcutContext(Qt::WidgetShortcut);
    reveal->setEnabled(false);
    connect(reveal, &QAction::triggered, m_view, &TableView::activate);
    connect(&m_view->pager(), &TablePager::changed, reveal, [this, reveal] {
        const TableRow *row = m_view->pager().currentRow();
        reveal->setEnabled(row && canLead(*row));
    });
    if (hasTimeline(viewport().trace())) {
        addButton(reveal);
        m_view->addAction(reveal);
    }
    offerTable();
    const auto addExports = [this] {
        for (const Export what : {Export::TableCopy, Export::TableFile, Export::PictureCopy, Export::PictureFile}) {
            if (action(what))
                m_view->addAction(action(what));
        }
    };
    addExports();
    connect(this, &Panel::offersChanged, this, addExports);
}

void TablePanel::addFullText()
{
    QLabel *inFull = plainLabel({});
    inFull->setWordWrap(true);
    inFull->setTextInteractionFlags(Qt::TextSelectableByMouse);
    inFull->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    inFull->setContentsMargins(8, 4, 8, 4);
    inFull->hide();
    layout()->addWidget(inFull);
    connect(&m_view->pager(), &TablePager::changed, inFull, [this, inFull] {
        const TableRow *row = m_view->pager().currentRow();
        inFull->setText(row ? fullTextOf(*row) : QString());
        inFull->setVisible(!inFull->text().isEmpty());
    });
}

QString TablePanel::fullTextOf(const TableRow &row) const
{
    QStringList sentences;
    const std::vector<TableColumn> &columns = m_view->pager().lines()->arrangement()->table->columns();
    for (std::size_t column = 0; column < std::min(columns.size(), row.cells.size()); ++column) {
        const auto *text = std::get_if<std::string>(&row.cells[column]);
        if (text && columns[column].type == CellType::Sentence)
            sentences.append(plainText(*text));
    }
    return sentences.join(u'\n');
}

void TablePanel::narrowBar()
{
    ScopePanel::narrowBar();
    m_filter->setMaximumWidth(QWIDGETSIZE_MAX);
}

bool TablePanel::isBusy() const
{
    return ScopePanel::isBusy() || m_view->pager().isBusy();
}

TableMaker TablePanel::tableMaker()
{
    return [make = query(scope()), options = m_view->pager().options()](const std::stop_token &stop) {
        return applyOptions(make(stop).table, options, stop);
    };
}

void TablePanel::takeSettings(const Panel &other)
{
    ScopePanel::takeSettings(other);
    const auto &table = static_cast<const TablePanel &>(other);
    m_filter->setText(table.m_filter->text());
    m_view->setSorting(table.m_view->pager().options().sorting);
}

void TablePanel::applyFilter()
{
    m_view->setFilter(m_filter->pattern());
}

void TablePanel::refresh()
{
    const Scope wanted = scope();
    job().start(query(wanted), [this, wanted, text = captionOf(wanted), state = viewport().state(),
                                keepsPlace = isCatchingUp()](TableContent content) {
        setShownState(state);
        if (m_view->pager().options().palette)
            m_view->setNamePalette(shownState().palette);
        content.keepsPlace = keepsPlace;
        showScope(wanted, text, content.table->notes());
        m_view->pager().setContent(std::move(content));
        if (std::exchange(m_mustFollow, false))
            followSelection();
    });
}

void TablePanel::showEmptyText()
{
    m_view->grid().setEmptyText(m_filter->pattern() ? tr("Nothing here matches the filter.") : emptyReason());
}

void TablePanel::noteSelection()
{
    if (isLeading() || !eventOf(viewport().trace(), viewport().state().selection))
        return;
    if (isVisible() && !isRefreshing() && eventOf(*shownState().trace, shownState().selection))
        followSelection();
    else
        refreshAndFollow();
}

void TablePanel::refreshAndFollow()
{
    m_mustFollow = true;
    refreshSoon();
}

} // namespace wideshot
