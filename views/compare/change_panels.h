#pragma once

#include "views/compare/linked_timelines.h"
#include "views/panel/chart_panel.h"
#include "views/panel/table_panel.h"

// Their viewport only gives them the theme: what they show is the comparison that they refer to.
namespace wideshot {

class FlameView;

// A comparison's table, with a bar for each change.
class ChangeTablePanel : public TablePanel
{
    Q_OBJECT

public:
    ChangeTablePanel(Viewport &viewport, const ComparedRuns &runs, CompareBy by);

    using TablePanel::refreshSoon;
    // Goes to the row of a run's call path.
    void seek(std::size_t run, PathId path);
    [[nodiscard]] PictureMaker pictureMaker() override;

Q_SIGNALS:
    void led(const wideshot::ComparedSubject &subject, bool zooms);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;

private:
    void setCellPainters();

    const ComparedRuns &m_runs;
    CompareBy m_by;
    Time m_fullReach = 0;
};

// B's flame graph, coloured by the change from A.
class DifferentialPanel : public ChartPanel
{
    Q_OBJECT

public:
    DifferentialPanel(Viewport &viewport, const ComparedRuns &runs);

    using ChartPanel::refreshSoon;
    [[nodiscard]] FlameView &flame() const { return *m_flame; }
    [[nodiscard]] bool isBusy() const override;
    [[nodiscard]] PictureMaker pictureMaker() override;

Q_SIGNALS:
    void led(const wideshot::ComparedSubject &subject, bool zooms);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;

private:
    void lead(std::uint32_t frame, bool zooms);

    const ComparedRuns &m_runs;
    FlameView *m_flame;
    PatternEdit *m_search;
    QButtonGroup *m_directions;
};

} // namespace wideshot
