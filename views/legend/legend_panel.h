#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// The names in the scope, by category, and the place to recolour, rename and hide them.
class LegendPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit LegendPanel(Viewport &viewport);

    [[nodiscard]] bool isBusy() const override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString emptyReason() const override;
    void lead(const TableRow &row, Lead how) override;
    void followSelection() override;

private:
    using Styles = std::map<NameId, NameStyle>;
    // Its names are of the trace that the succession is from.
    using Edit = std::function<void(Styles &, const Succession &)>;

    QAction *addCommand(const char *iconName, const QString &text, const QKeySequence &key,
                        void (LegendPanel::*command)());
    void enableCommands();
    [[nodiscard]] std::optional<NameId> currentName() const;
    // With all that is listed under them.
    [[nodiscard]] std::shared_ptr<const Table> selectedRows() const;
    void restyle(std::shared_ptr<const Trace> trace, Edit edit);
    void applyEdits();

    void toggleHidden();
    void recolour();
    void rename();
    void reset();
    void resetAll();

    QAction *m_hide;
    QAction *m_recolour;
    QAction *m_rename;
    QAction *m_reset;
    QAction *m_resetAll;
    std::vector<std::pair<std::shared_ptr<const Trace>, Edit>> m_edits; // not yet in the viewport's palette
    LatestJob m_restyling;
};

} // namespace wideshot
