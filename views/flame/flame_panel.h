#pragma once

#include "views/panel/chart_panel.h"

class QLabel;

namespace wideshot {

class FlameTree;
class FlameView;
class PatternEdit;
struct SourceRequest;

// The scope's flame graph. A frame leads to its longest instance, and the selected state marks its frame.
class FlamePanel : public ChartPanel
{
    Q_OBJECT

public:
    explicit FlamePanel(Viewport &viewport);

    [[nodiscard]] FlameView &view() const { return *m_view; }
    [[nodiscard]] PatternEdit &search() const { return *m_search; }

    [[nodiscard]] bool isBusy() const override;
    void takeSettings(const Panel &other) override;
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;

private:
    [[nodiscard]] const ViewState &focusedState() const;
    void addSearch();
    void showMatches();
    void markSelection();
    [[nodiscard]] Search longestSearchIn(std::uint32_t frame) const;
    [[nodiscard]] SourceRequest currentSource() const;
    void lead(std::uint32_t frame, Lead how);

    FlameView *m_view;
    PatternEdit *m_search;
    QLabel *m_matches;
    std::shared_ptr<const FlameTree> m_tree;
};

} // namespace wideshot
