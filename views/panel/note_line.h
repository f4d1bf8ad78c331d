#pragma once

#include <QWidget>

#include <string>
#include <vector>

class QLabel;
class QToolButton;

namespace wideshot {

class ElidedLabel;

// What is unknown, partial or assumed, under a panel: one line that opens to show all. Hidden while there is no note.
class NoteLine : public QWidget
{
    Q_OBJECT

public:
    NoteLine();

    void setNotes(const std::vector<std::string> &notes);
    [[nodiscard]] const QStringList &notes() const { return m_notes; }

private:
    void showNotes();

    QStringList m_notes;
    QToolButton *m_opener;
    ElidedLabel *m_line;
    QLabel *m_all;
};

} // namespace wideshot
