#pragma once

#include <QTableView>

#include <map>
#include <vector>

namespace wideshot {

class TableModel;

// Paints a TableModel, and fits the columns to it. TableView does the scrolling and selecting.
class TableGrid : public QTableView
{
    Q_OBJECT

public:
    enum class Part : std::uint8_t { Text, Arrow, Swatch };

    explicit TableGrid(TableModel &model, QWidget *parent = nullptr);

    // Whole rows; at least one.
    [[nodiscard]] int rowsThatFit() const;
    [[nodiscard]] Part partAt(QPoint position) const;
    // Of a first column of names that stays in sight while the rest is scrolled sideways; else 0.
    [[nodiscard]] int keptWidth() const;
    // Columns only grow, so that scrolling does not shake them.
    void fitColumns();
    void forgetWidths();
    // Shown while there are no rows.
    void setEmptyText(const QString &text);
    [[nodiscard]] QString emptyText() const { return m_emptyText; }

    [[nodiscard]] QModelIndex indexAt(const QPoint &position) const override;
    [[nodiscard]] QRect visualRect(const QModelIndex &index) const override;
    void keyboardSearch(const QString &) override {}
    void scrollTo(const QModelIndex &, ScrollHint) override {}

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void paintKeptNames();
    [[nodiscard]] int neededWidth(int column) const;
    void shareOut(std::vector<int> &widths) const;

    TableModel &m_model;
    std::vector<int> m_neededWidths;
    std::map<int, int> m_chosenWidths; // by the user
    bool m_isFitting = false;
    QString m_emptyText;
};

} // namespace wideshot
