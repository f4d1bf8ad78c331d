#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// The scope's messages by sender and receiver. A row leads to the one that took longest.
class MessagesPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit MessagesPanel(Viewport &viewport) : TablePanel(viewport, tr("Messages")) {}

    // Goes to its row.
    void showPair(LaneId from, LaneId to);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &) const override;
    void lead(const TableRow &row, Lead how) override;
    void followSelection() override;
};

} // namespace wideshot
