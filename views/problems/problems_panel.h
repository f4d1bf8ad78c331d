#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// What was skipped, repaired or inferred in reading the run. A row leads to its first place.
class ProblemsPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit ProblemsPanel(Viewport &viewport);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] QString fullTextOf(const TableRow &row) const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;

private:
    [[nodiscard]] const Problem &problemOf(const TableRow &row) const;
};

} // namespace wideshot
