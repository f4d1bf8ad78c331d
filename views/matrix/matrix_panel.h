#pragma once

#include "views/panel/chart_panel.h"

namespace wideshot {

class BinCanvas;
class MatrixCanvas;
struct MessageMatrix;

// The scope's message matrix and the sizes of its messages. A cell or a bin leads to its slowest message.
class MatrixPanel : public ChartPanel
{
    Q_OBJECT

public:
    explicit MatrixPanel(Viewport &viewport);

    [[nodiscard]] MatrixCanvas &canvas() const { return *m_canvas; }
    [[nodiscard]] BinCanvas &sizes() const { return *m_sizes; }

    [[nodiscard]] bool isBusy() const override;
    // The sizes; the pairs are the table's beside it.
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void arrange();
    void leadToPair(Lead how);
    void leadToSizes(Lead how);
    void markSelection();

    QWidget *m_body;
    MatrixCanvas *m_canvas;
    BinCanvas *m_sizes;
    QButtonGroup *m_amounts;
    std::shared_ptr<const MessageMatrix> m_matrix;
};

// For the message of a pair that took longest.
[[nodiscard]] Search slowestSearch(std::shared_ptr<const Trace> trace, TimeRange range, LaneId from, LaneId to);

} // namespace wideshot
