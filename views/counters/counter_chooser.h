#pragma once

#include <QFrame>

class QLineEdit;
class QListView;
class QSortFilterProxyModel;

namespace wideshot {

class CounterList;
class Viewport;

// A popup that lists the run's counters by name, to search and tick. Each tick shows or hides a graph at once.
class CounterChooser : public QFrame
{
    Q_OBJECT

public:
    CounterChooser(Viewport &viewport, QWidget *parent);

    // Above a widget, or below it where there is no room.
    void popUpAt(const QWidget &anchor);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void toggle(const QModelIndex &listed);
    void setListedShown(bool isShown);

    CounterList *m_counters;
    QSortFilterProxyModel *m_listed;
    QLineEdit *m_search;
    QListView *m_view;
};

} // namespace wideshot
