#pragma once

#include "views/panel/panel.h"

class QSplitter;
class QTabBar;

namespace wideshot {

class ElidedLabel;
class IntervalTables;
class IntervalTree;
class KeyLine;
class ProcessChart;

// The tree of intervals, and the chart and the tables of the chosen one. A high panel has all three in sight; a low
// one has the tree beside one of the others.
class BreakdownPanel : public Panel
{
    Q_OBJECT

public:
    explicit BreakdownPanel(Viewport &viewport);

    [[nodiscard]] IntervalTree &tree() const { return *m_tree; }
    [[nodiscard]] ProcessChart &chart() const { return *m_chart; }
    [[nodiscard]] IntervalTables &tables() const { return *m_tables; }
    [[nodiscard]] QTabBar &tabs() const { return *m_tabs; }

    void takeSettings(const Panel &other) override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    void refresh() override {}
    void resizeEvent(QResizeEvent *event) override;

private:
    void addTabs();
    void joinParts();
    void showChosen();
    void arrange(bool isHigh);
    void shareOutRoom();
    void showTab();

    IntervalTree *m_tree;
    ProcessChart *m_chart;
    IntervalTables *m_tables;
    KeyLine *m_key;
    ElidedLabel *m_heading; // of the chosen interval, in a high panel
    QTabBar *m_tabs;
    QWidget *m_tabbed; // the tabs, and what they show
    QSplitter *m_outer;
    QSplitter *m_inner;
    bool m_isHigh = false;
    bool m_hasRows = false;
};

} // namespace wideshot
