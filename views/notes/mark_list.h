#pragma once

#include "views/common/view_state.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace wideshot {

class Viewport;

// The marks in time order, to go to, label and remove.
class MarkList : public QWidget
{
    Q_OBJECT

public:
    explicit MarkList(Viewport &viewport);

    void refresh();

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void fill();
    // Null if there is no current row.
    [[nodiscard]] const Mark *current() const;
    void goToCurrent();
    void replace(const Mark &old, const std::optional<QString> &label);

    Viewport &m_viewport;
    QLabel *m_hint;
    QWidget *m_bar;
    QTreeWidget *m_list;
    std::vector<Mark> m_marks; // of its rows
};

} // namespace wideshot
