#pragma once

#include <QDialog>

class QLabel;
class QPushButton;
class QScrollArea;
class QVBoxLayout;

namespace wideshot {

// A list of rules, a row of fields for each, to which rows can be added. It deletes itself once closed.
class RuleDialog : public QDialog
{
    Q_OBJECT

protected:
    RuleDialog(const QString &title, const QString &explanation, QWidget *parent);

    // Adds the buttons that move and remove it to its layout.
    void appendRow(QWidget *row);
    template <typename Row>
    [[nodiscard]] std::vector<Row *> rows() const
    {
        std::vector<Row *> found;
        for (QWidget *row : rowWidgets())
            found.push_back(dynamic_cast<Row *>(row));
        return found;
    }
    // While there is one, the rules cannot be applied.
    void showFault(const QString &fault);

    virtual void addNewRow() = 0;
    virtual void check() = 0;

private:
    [[nodiscard]] std::vector<QWidget *> rowWidgets() const;
    void orderTabs();

    QScrollArea *m_area;
    QVBoxLayout *m_rows;
    QLabel *m_fault;
    QPushButton *m_add;
    QPushButton *m_apply = nullptr;
};

} // namespace wideshot
