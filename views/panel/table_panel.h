#pragma once

#include "views/panel/scope_panel.h"
#include "views/table/table_pager.h"

namespace wideshot {

class PatternEdit;
class TableView;

// A panel that shows one table of the viewport's scope, under a bar with a filter, the scope in words, and export.
class TablePanel : public ScopePanel
{
    Q_OBJECT

public:
    TablePanel(Viewport &viewport, const QString &title);

    [[nodiscard]] TableView &view() const { return *m_view; }
    [[nodiscard]] PatternEdit &filter() const { return *m_filter; }
    [[nodiscard]] bool isBusy() const override;

    // All the rows, filtered and sorted as they are shown, or would be if the panel were visible.
    [[nodiscard]] TableMaker tableMaker() override;
    void takeSettings(const Panel &other) override;

protected:
    using Query = std::function<TableContent(const std::stop_token &)>;

    // Runs on a worker, so it must own what it uses.
    [[nodiscard]] virtual Query query(const Scope &scope) = 0;
    // Why the table has no rows, if the filter is not the cause.
    [[nodiscard]] virtual QString emptyReason() const = 0;
    [[nodiscard]] virtual bool canLead(const TableRow &) const { return true; }
    virtual void lead(const TableRow &row, Lead how) = 0;
    // Goes to the row of the viewport's selection.
    virtual void followSelection() {}
    virtual void applyFilter();
    // Shown whole under the table while the row is current, as a cell is too narrow for it: by default its sentences.
    [[nodiscard]] virtual QString fullTextOf(const TableRow &row) const;

    // For a narrow panel: the caption gets a line of its own, and the table's buttons are left to its menu.
    void narrowBar();

    void refresh() override;
    // Calls followSelection() once the new table is there.
    void refreshAndFollow();

private:
    void addActions();
    void addFullText();
    void showEmptyText();
    void noteSelection();

    TableView *m_view;
    PatternEdit *m_filter;
    bool m_mustFollow = true; // the selection changed while there was no table to follow it in
};

} // namespace wideshot
