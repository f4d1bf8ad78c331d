#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// What the files say about the run and about the scope's lanes: hosts, versions, the command line.
class FactsPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit FactsPanel(Viewport &viewport);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &) const override { return false; }
    void lead(const TableRow &, Lead) override {}
};

} // namespace wideshot
