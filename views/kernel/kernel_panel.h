#pragma once

#include "model/analysis/kernel_table.h"
#include "views/panel/chart_panel.h"
#include "views/panel/paged_panel.h"
#include "views/panel/table_panel.h"

class QCheckBox;

namespace wideshot {

class KernelCanvas;

// The bars, and a page for each table that the run has data for.
class KernelPanel : public PagedPanel
{
    Q_OBJECT

public:
    explicit KernelPanel(Viewport &viewport);
};

class KernelBarsPage : public ChartPanel
{
    Q_OBJECT

public:
    explicit KernelBarsPage(Viewport &viewport);

    void takeSettings(const Panel &other) override;
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;

private:
    KernelCanvas *m_canvas;
    QCheckBox *m_children;
};

class KernelTablePage : public TablePanel
{
    Q_OBJECT

public:
    KernelTablePage(Viewport &viewport, const QString &title, KernelBy by);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;

private:
    KernelBy m_by;
};

} // namespace wideshot
