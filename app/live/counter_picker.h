#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QTreeView;

namespace wideshot {

class CounterCatalogue;

// Every counter that this machine knows, to search and tick. One that is unavailable says why, and takes no tick.
class CounterPicker : public QWidget
{
    Q_OBJECT

public:
    // Whether the counters that a recording begins with are ticked for good, or like any other.
    enum class Defaults : std::uint8_t { Implied, Chosen };

    explicit CounterPicker(Defaults defaults);

    // Emits nothing. Names that the machine does not list, such as those with a wildcard, get rows too.
    void setTicked(const QStringList &names);

Q_SIGNALS:
    void toggled(const QString &name, bool isTicked);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void readCatalogue();
    void search();
    void toggle(const QModelIndex &index);
    void describeCurrent();

    CounterCatalogue *m_catalogue;
    QLineEdit *m_search;
    QTreeView *m_list;
    QLabel *m_description;
    QString m_status; // shown while there is no row
};

} // namespace wideshot
