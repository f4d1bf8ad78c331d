#pragma once

#include "views/table/cell_painter.h"
#include "views/table/table_lines.h"

#include <QAbstractTableModel>

namespace wideshot {

// The lines of any table that are on screen. Qt counts rows in an int, so the view pages through this model.
class TableModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    enum Role {
        BarRole = Qt::UserRole, // the cell's part of its column's largest, if it has a bar
        IndentRole,             // in levels
        BranchRole,
        SwatchRole, // the colour of the row's name
        IsHiddenRole,
        IsUnknownRole
    };

    using QAbstractTableModel::QAbstractTableModel;

    // Shows the columns that are for people. True if they differ from those before, and then the lines are gone.
    bool setColumns(const TableArrangement &arrangement);
    void markSorting(Sorting sorting);
    void setLines(std::vector<TableLine> lines);
    void setPalette(std::shared_ptr<const Palette> palette);
    void setCellPainter(const std::string &key, CellPainter painter);
    // Null for a column that shows its text.
    [[nodiscard]] const CellPainter *cellPainter(int index) const;
    // Those of a row's cells, whether shown or not.
    [[nodiscard]] const std::vector<TableColumn> &allColumns() const { return m_allColumns; }

    [[nodiscard]] const TableColumn &column(int index) const { return m_columns[index].definition; }
    [[nodiscard]] const TableLine &line(int row) const { return m_lines[row]; }

    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct ShownColumn
    {
        TableColumn definition;
        std::size_t cell = 0;
        double fullBar = 0; // no bars if 0
    };

    [[nodiscard]] QVariant nameData(const TableLine &line, int role) const;
    void announceChange();

    std::vector<ShownColumn> m_columns;
    std::vector<TableColumn> m_allColumns;
    std::map<std::string, CellPainter> m_painters;
    Sorting m_sorting;
    std::vector<TableLine> m_lines;
    std::uint32_t m_firstIndentedLevel = 0;
    std::shared_ptr<const Palette> m_palette;
};

} // namespace wideshot
