#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// What the files say about the run and about the scope's lanes: hosts, versions, the command line.
// A row leads to its lane.
class FactsPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit FactsPanel(Viewport &viewport);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;
};

} // namespace wideshot
