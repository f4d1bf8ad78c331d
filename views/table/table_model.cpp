#include "views/table/table_model.h"

#include "model/text.h"
#include "views/common/palette.h"
#include "views/common/qt_text.h"
#include "views/output/table_export.h"

#include <QColor>

#include <algorithm>

namespace wideshot {
namespace {

// Deeper trees slide to the left, so that their names stay in sight.
constexpr std::uint32_t maxIndent = 12;

double fullBarOf(const TableColumn &column, double maximum)
{
    const bool isStatistic = column.key == "min_s" || column.key == "mean_s" || column.key == "max_s";
    switch (column.type) {
    case CellType::Share:
        return 1;
    case CellType::Count:
    case CellType::Bytes:
    case CellType::Seconds:
        return isStatistic ? 0 : maximum;
    default:
        return 0;
    }
}

QVariant alignmentOf(CellType type)
{
    return (Qt::AlignVCenter | (isText(type) ? Qt::AlignLeft : Qt::AlignRight)).toInt();
}

const char *arrowOf(const TableColumn &column, const Sorting &sorting)
{
    if (column.key != sorting.key)
        return "";
    return sorting.order == SortOrder::Ascending ? " ↑" : " ↓";
}

// What the cell's own text rounds or cuts.
QString exactText(const Cell &cell, CellType type)
{
    if (std::holds_alternative<std::monostate>(cell))
        return TableModel::tr("Unknown, or does not apply");
    if (type == CellType::Seconds || type == CellType::Change)
        return plainText(formatSeconds(std::get<std::int64_t>(cell)) + " s");
    if (type == CellType::Bytes)
        return plainText(formatCount(std::get<std::int64_t>(cell)) + " B");
    if (const auto *text = std::get_if<std::string>(&cell))
        return plainText(*text);
    return QString::fromStdString(cellText(cell, type));
}

} // namespace

bool TableModel::setColumns(const TableArrangement &arrangement)
{
    std::vector<ShownColumn> shown;
    const std::vector<TableColumn> &columns = arrangement.table->columns();
    for (std::size_t cell = 0; cell < columns.size(); ++cell) {
        const TableColumn &column = columns[cell];
        if (!column.isForScripts)
            shown.push_back(
                {column, cell, arrangement.maxima.empty() ? 0 : fullBarOf(column, arrangement.maxima[cell])});
    }
    const auto isSame = [](const ShownColumn &a, const ShownColumn &b) {
        return a.cell == b.cell && a.definition.key == b.definition.key;
    };
    const bool areSame = columns.size() == m_allColumns.size() && std::ranges::equal(shown, m_columns, isSame);
    m_allColumns = columns;
    if (areSame) {
        m_columns = std::move(shown);
        return false;
    }
    beginResetModel();
    m_columns = std::move(shown);
    m_lines.clear();
    endResetModel();
    return true;
}

void TableModel::markSorting(Sorting sorting)
{
    m_sorting = std::move(sorting);
    Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
}

void TableModel::setLines(std::vector<TableLine> lines)
{
    std::uint32_t deepest = maxIndent;
    for (const TableLine &line : lines)
        deepest = std::max(deepest, line.row.level);
    m_firstIndentedLevel = deepest - maxIndent;

    const int before = rowCount();
    const auto after = static_cast<int>(lines.size());
    if (after > before)
        beginInsertRows({}, before, after - 1);
    else if (after < before)
        beginRemoveRows({}, after, before - 1);
    // What stays must not change until the rows have come or gone.
    m_lines.resize(lines.size());
    for (int row = before; row < after; ++row)
        m_lines[row] = lines[row];
    if (after > before)
        endInsertRows();
    else if (after < before)
        endRemoveRows();
    m_lines = std::move(lines);
    announceChange();
}

void TableModel::setPalette(std::shared_ptr<const Palette> palette)
{
    m_palette = std::move(palette);
    announceChange();
}

void TableModel::setCellPainter(const std::string &key, CellPainter painter)
{
    m_painters[key] = std::move(painter);
    announceChange();
}

const CellPainter *TableModel::cellPainter(int index) const
{
    const auto found = m_painters.find(column(index).key);
    return found == m_painters.end() ? nullptr : &found->second;
}

void TableModel::announceChange()
{
    if (rowCount() > 0 && columnCount() > 0)
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int TableModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_lines.size());
}

int TableModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant TableModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const ShownColumn &shown = m_columns[index.column()];
    const CellType type = shown.definition.type;
    const Cell &cell = m_lines[index.row()].row.cells[shown.cell];
    const bool isUnknown = std::holds_alternative<std::monostate>(cell);
    switch (role) {
    case Qt::DisplayRole:
        return isUnknown ? QStringLiteral("–") : QString::fromStdString(cellText(cell, type));
    case Qt::ToolTipRole:
        if (const CellPainter *painter = cellPainter(index.column()); painter && painter->toolTip)
            return painter->toolTip(m_allColumns, m_lines[index.row()].row);
        return plainToolTip(exactText(cell, type));
    case Qt::TextAlignmentRole:
        return alignmentOf(type);
    case IsUnknownRole:
        return isUnknown;
    case BarRole:
        return shown.fullBar > 0 && !isUnknown ? amountOf(cell).value_or(0) / shown.fullBar : QVariant();
    default:
        return shown.definition.key == "name" ? nameData(m_lines[index.row()], role) : QVariant();
    }
}

QVariant TableModel::nameData(const TableLine &line, int role) const
{
    const std::optional<NameId> name = m_palette ? line.row.subject.name : std::nullopt;
    switch (role) {
    case IndentRole:
        return line.row.level - std::min(line.row.level, m_firstIndentedLevel);
    case BranchRole:
        return static_cast<int>(line.branch);
    case SwatchRole:
        return name ? QColor(m_palette->colour(*name)) : QVariant();
    case IsHiddenRole:
        return name && m_palette->isHidden(*name);
    default:
        return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const CellPainter *painter = cellPainter(section);
    switch (role) {
    case Qt::DisplayRole:
        return (painter && !painter->title.isEmpty() ? painter->title : plainText(column(section).title)) +
               arrowOf(column(section), m_sorting);
    case Qt::ToolTipRole:
        return plainToolTip(plainText(column(section).help));
    case Qt::TextAlignmentRole:
        return alignmentOf(painter && painter->paint ? CellType::Name : column(section).type);
    default:
        return {};
    }
}

} // namespace wideshot
