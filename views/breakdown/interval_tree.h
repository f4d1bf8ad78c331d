#pragma once

#include "views/breakdown/scoped_breakdown.h"
#include "views/panel/table_panel.h"

namespace wideshot {

struct SourceRequest;

// The intervals of the viewport's scope, each with its stacked bar.
class IntervalTree : public TablePanel
{
    Q_OBJECT

public:
    // `picture` is that of the whole view.
    IntervalTree(Viewport &viewport, std::function<PictureMaker()> picture);
    ~IntervalTree() override;
    Q_DISABLE_COPY_MOVE(IntervalTree)

    // That of the current row, or else the first.
    [[nodiscard]] const ChosenInterval &chosen() const { return m_chosen; }
    void choose(IntervalId interval);
    using ScopePanel::shownState;
    // Selects the worst instance of the chosen interval on one lane, or shows it.
    void leadToLane(LaneId lane, bool reveals);

    [[nodiscard]] bool isBusy() const override;
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override { return m_picture(); }

Q_SIGNALS:
    void chosenChanged();
    void idealTimeFound();

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] Scope scope() const override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;
    void followSelection() override;

private:
    [[nodiscard]] const Interval *intervalOf(const TableRow &row) const;
    [[nodiscard]] SourceRequest currentSource() const;
    void addBars();
    void noteArrangement();
    void noteCurrentRow();

    std::function<PictureMaker()> m_picture;
    std::shared_ptr<const ScopedBreakdown> m_wanted; // of the latest query
    std::shared_ptr<const ScopedBreakdown> m_shown;  // which the rows on screen refer to
    ChosenInterval m_chosen;
    LatestJob m_replay;
};

} // namespace wideshot
