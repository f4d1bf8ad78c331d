#pragma once

#include "views/common/view_state.h"
#include "views/panel/panel.h"
#include "views/table/table_pager.h"

class QBoxLayout;

namespace wideshot {

class ElidedLabel;
class PatternEdit;
class TableView;

// Finds something to select, on a worker.
using Search = std::function<Selection(const std::stop_token &)>;

// A panel that shows one table of the viewport's scope, under a bar with a filter, the scope in words, and export.
class TablePanel : public Panel
{
    Q_OBJECT

public:
    TablePanel(Viewport &viewport, const QString &title);

    [[nodiscard]] TableView &view() const { return *m_view; }
    [[nodiscard]] PatternEdit &filter() const { return *m_filter; }
    [[nodiscard]] QString caption() const;
    [[nodiscard]] bool isBusy() const override;

    // All the rows, filtered and sorted as they are shown, or would be if the panel were visible.
    [[nodiscard]] TableMaker tableMaker();
    [[nodiscard]] QAction *exportAction() const { return m_export; }
    [[nodiscard]] QAction *copyAction() const { return m_copy; }
    // From the panel of the same kind that this one replaces.
    virtual void takeSettings(const TablePanel &other);

Q_SIGNALS:
    void exportRequested(const wideshot::TableMaker &table);
    void copyRequested(const wideshot::TableMaker &table);

protected:
    using Query = std::function<TableContent(const std::stop_token &)>;
    enum class Lead : std::uint8_t {
        Select, // without moving the timeline, which would change the table under the pointer
        Reveal
    };

    // Runs on a worker, so it must own what it uses.
    [[nodiscard]] virtual Query query(const Scope &scope) = 0;
    [[nodiscard]] virtual Scope scope() const;
    // "Visible: 1.2 s to 1.9 s, 64 lanes".
    [[nodiscard]] virtual QString captionOf(const Scope &scope) const;
    // Why the table has no rows, if the filter is not the cause.
    [[nodiscard]] virtual QString emptyReason() const = 0;
    [[nodiscard]] virtual bool canLead(const TableRow &) const { return true; }
    virtual void lead(const TableRow &row, Lead how) = 0;
    // Goes to the row of the viewport's selection.
    virtual void followSelection() {}
    virtual void applyFilter();

    // Runs the search on a worker, and leads to what it finds.
    void leadTo(Search search, Lead how);
    // That of the table on screen.
    [[nodiscard]] const Scope &shownScope() const { return m_shownScope; }
    // The filter is its first widget.
    [[nodiscard]] QBoxLayout &bar() const { return *m_bar; }
    // For a narrow panel: the caption gets a line of its own, and the table's buttons are left to its menu.
    void narrowBar();

    void refresh() override;
    // Calls followSelection() once the new table is there.
    void refreshAndFollow();

private:
    void addActions();
    void showCaption();
    void showEmptyText();
    void noteSelection();

    TableView *m_view;
    PatternEdit *m_filter;
    ElidedLabel *m_caption;
    QBoxLayout *m_bar;
    QWidget *m_buttons;
    QAction *m_export = nullptr;
    QAction *m_copy = nullptr;
    Scope m_shownScope;
    QString m_scopeText;
    LatestJob m_leading;
    bool m_isLeading = false; // the selection is changing on this panel's behalf
    bool m_mustFollow = true; // the selection changed while there was no table to follow it in
};

} // namespace wideshot
