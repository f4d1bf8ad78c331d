#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// Wait states by kind, lane and call path, their delay costs, and the critical path's names.
class CausesPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit CausesPanel(Viewport &viewport);

    // The timeline, with the waits and the critical path.
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;
    void followSelection() override;

private:
    void addSwitch(const QString &text, const QString &toolTip, bool ViewState::*isOn, void (Viewport::*set)(bool));

    QButtonGroup *m_pages;
};

} // namespace wideshot
