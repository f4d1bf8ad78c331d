#pragma once

#include "views/panel/table_panel.h"

namespace wideshot {

// The statistics of the scope's counters. A row leads to its graph.
class CountersPanel : public TablePanel
{
    Q_OBJECT

public:
    explicit CountersPanel(Viewport &viewport) : TablePanel(viewport, tr("Counters")) {}

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString emptyReason() const override;
    void lead(const TableRow &row, Lead how) override;
};

} // namespace wideshot
