#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// The names in the scope, by category, and the place to recolour, rename and hide them.
class LegendPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit LegendPanel(Viewport &viewport);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString emptyReason() const override;
    void lead(const TableRow &row, Lead how) override;
    void followSelection() override;

private:
    QAction *addCommand(const char *iconName, const QString &text, const QKeySequence &key,
                        void (LegendPanel::*command)());
    void enableCommands();
    [[nodiscard]] std::optional<NameId> currentName() const;
    // Those of the selected rows; a category stands for all that is listed under it.
    [[nodiscard]] std::vector<NameId> selectedNames() const;
    void restyle(const std::vector<NameId> &names, absl::FunctionRef<void(NameStyle &)> change);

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
};

} // namespace wideshot
