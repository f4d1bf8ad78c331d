#pragma once

#include "views/table/cell_painter.h"
#include "views/table/table_pager.h"

#include <QWidget>

class QKeyEvent;
class QMenu;
class QMouseEvent;
class QScrollBar;
class QWheelEvent;

namespace wideshot {

class TableGrid;
class TableModel;

// Shows any table, under a scroll bar of its own that reaches every one of 2^64 rows.
class TableView : public QWidget
{
    Q_OBJECT

public:
    explicit TableView(QWidget *parent = nullptr);

    [[nodiscard]] TablePager &pager() const { return *m_pager; }
    [[nodiscard]] TableGrid &grid() const { return *m_grid; }

    void setNamePalette(std::shared_ptr<const Palette> palette);
    // For the column of that key, in every table that has it.
    void setCellPainter(const std::string &key, CellPainter painter);
    void setFilter(std::optional<Pattern> filter);
    void setSorting(std::optional<Sorting> sorting);
    // Emits rowActivated() for the current row, if there is one.
    void activate();

Q_SIGNALS:
    // The user went to a row.
    void rowChosen(const wideshot::TableRow &row);
    // By Enter or a double click.
    void rowActivated(const wideshot::TableRow &row);
    void swatchClicked();
    void copyRequested(std::shared_ptr<const wideshot::Table> rows);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void contextMenuEvent(QContextMenuEvent *event) override;

private:
    void showColumns();
    void showPage();
    void showScrollBar();
    void sortBy(int column);
    void choose(std::uint64_t line, bool extends);
    void toggle(std::uint64_t line);
    void copySelection();
    // What a key does; empty if it is not one of the table's.
    [[nodiscard]] std::function<void()> commandOf(const QKeyEvent &key);
    void stepSideways(bool isInwards);
    void press(const QMouseEvent &mouse);
    bool turnWheel(const QWheelEvent &wheel);
    void addTableActions(QMenu &menu, const QModelIndex &cell);

    TablePager *m_pager;
    TableModel *m_model;
    TableGrid *m_grid;
    QScrollBar *m_scrollBar;
    double m_wheelLines = 0;   // turned, but less than a line
    bool m_isChoosing = false; // rowChosen() is due once the current row is read
};

} // namespace wideshot
