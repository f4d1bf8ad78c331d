#include "views/table/table_grid.h"

#include "views/common/theme.h"
#include "views/output/table_export.h"
#include "views/panel/icons.h"
#include "views/table/table_model.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>

#include <numeric>

namespace wideshot {
namespace {

constexpr int padding = 8;
constexpr int indentWidth = 14;
constexpr int markWidth = 18; // of an arrow or a swatch, with the gap after it
constexpr int narrowestName = 110;
constexpr int mostSlack = 48;
constexpr int widestGap = 600;
constexpr int longestText = 400; // characters; no column is wider

struct CellParts
{
    QRect arrow;
    QRect swatch;
    QRect text;
};

Branch branchOf(const QModelIndex &index)
{
    return static_cast<Branch>(index.data(TableModel::BranchRole).toInt());
}

CellParts partsOf(const QModelIndex &index, const QRect &cell)
{
    CellParts parts;
    parts.text = cell.adjusted(padding + index.data(TableModel::IndentRole).toInt() * indentWidth, 0, -padding, 0);
    const auto takeMark = [&] {
        const QRect mark(parts.text.left() - 3, cell.top(), markWidth, cell.height());
        parts.text.setLeft(parts.text.left() + markWidth);
        return mark;
    };
    if (branchOf(index) != Branch::None)
        parts.arrow = takeMark();
    if (index.data(TableModel::SwatchRole).isValid())
        parts.swatch = takeMark();
    return parts;
}

// How much wider the first column must be, so that the edge cuts through no number. It gives way only to one of the
// first few.
int slackToEdge(const std::vector<int> &widths, int edge)
{
    constexpr std::size_t few = 4;
    int right = 0;
    for (std::size_t column = 0; column < widths.size(); right += widths[column++]) {
        const int beyond = right + widths[column] - edge;
        if (beyond > 0 && column < few && beyond <= (widths.front() - narrowestName) / 3)
            return -beyond;
        if (beyond > 0)
            return right > edge / 2 ? edge - right : 0;
    }
    return 0;
}

class CellDelegate : public QStyledItemDelegate
{
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override
    {
        painter->save();
        const QColor accent = option.palette.color(QPalette::Active, QPalette::Highlight);
        painter->fillRect(option.rect, option.palette.base()); // over the style's own, solid selection
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, withAlpha(accent, option.widget->hasFocus() ? 0.26F : 0.15F));
        const auto &model = static_cast<const TableModel &>(*index.model());
        if (const CellPainter *own = model.cellPainter(index.column()); own && own->paint)
            own->paint(*painter, option.rect.adjusted(padding, 4, -padding, -4), model.allColumns(),
                       model.line(index.row()).row);
        else
            paintText(painter, option, index, accent);
        painter->restore();
    }

private:
    static void paintText(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index,
                          const QColor &accent)
    {
        painter->setRenderHint(QPainter::Antialiasing);
        if (const double bar = index.data(TableModel::BarRole).toDouble(); bar > 0) {
            QRectF area = option.rect.adjusted(4, 3, -4, -3);
            area.setLeft(area.right() - area.width() * std::min(bar, 1.0));
            painter->setPen(Qt::NoPen);
            painter->setBrush(withAlpha(accent, 0.16F));
            painter->drawRoundedRect(area, 2, 2);
        }
        const CellParts parts = partsOf(index, option.rect);
        const bool isHidden = index.data(TableModel::IsHiddenRole).toBool();
        paintMarks(*painter, index, parts, isHidden);

        QFont font = option.font;
        font.setStrikeOut(isHidden);
        painter->setFont(font);
        const bool isFaint = isHidden || index.data(TableModel::IsUnknownRole).toBool();
        painter->setPen(option.palette.color(isFaint ? QPalette::PlaceholderText : QPalette::Text));
        const QString text = index.data().toString().left(longestText);
        painter->drawText(parts.text, index.data(Qt::TextAlignmentRole).toInt(),
                          option.fontMetrics.elidedText(text, Qt::ElideRight, parts.text.width()));
    }

    static void paintMarks(QPainter &painter, const QModelIndex &index, const CellParts &parts, bool isHidden)
    {
        const auto square = [](const QRect &area, int side) {
            return QRect(area.center() - QPoint(side / 2 - 1, side / 2 - 1), QSize(side, side));
        };
        if (const Branch branch = branchOf(index); branch == Branch::Open || branch == Branch::Closed)
            icon(branch == Branch::Open ? "down" : "right").paint(&painter, square(parts.arrow, 12));
        if (parts.swatch.isValid()) {
            const auto colour = index.data(TableModel::SwatchRole).value<QColor>();
            painter.setPen(colour);
            painter.setBrush(isHidden ? QBrush() : QBrush(colour));
            painter.drawRoundedRect(QRectF(square(parts.swatch, 10)).adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
        }
    }
};

// Keeps the first title in place while its column is.
class NameKeepingHeader : public QHeaderView
{
public:
    explicit NameKeepingHeader(TableGrid *grid) : QHeaderView(Qt::Horizontal, grid), m_grid(*grid) {}

protected:
    void paintEvent(QPaintEvent *event) override
    {
        QHeaderView::paintEvent(event);
        if (const int kept = m_grid.keptWidth(); kept > 0) {
            QPainter painter(viewport());
            paintSection(&painter, QRect(0, 0, kept, height()), 0);
        }
    }

    bool viewportEvent(QEvent *event) override
    {
        const auto *mouse = dynamic_cast<QMouseEvent *>(event);
        const auto *help = dynamic_cast<QHelpEvent *>(event);
        if (help != nullptr && help->x() < m_grid.keptWidth())
            return true;
        if (mouse == nullptr || mouse->position().x() >= m_grid.keptWidth() || m_grid.keptWidth() == 0)
            return QHeaderView::viewportEvent(event);
        QMouseEvent moved(mouse->type(), mouse->position() - QPointF(offset(), 0), mouse->globalPosition(),
                          mouse->button(), mouse->buttons(), mouse->modifiers());
        return QHeaderView::viewportEvent(&moved);
    }

private:
    const TableGrid &m_grid;
};

} // namespace

TableGrid::TableGrid(TableModel &model, QWidget *parent) : QTableView(parent), m_model(model)
{
    setHorizontalHeader(new NameKeepingHeader(this));
    setModel(&model);
    setItemDelegate(new CellDelegate(this));
    setFrameShape(NoFrame);
    setShowGrid(false);
    setSelectionMode(NoSelection);
    setTabKeyNavigation(false);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setHorizontalScrollMode(ScrollPerPixel);
    verticalHeader()->hide();
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 7);
    horizontalHeader()->setHighlightSections(false);
    connect(horizontalHeader(), &QHeaderView::sectionResized, this, [this](int column, int, int width) {
        if (!m_isFitting)
            m_chosenWidths[column] = width;
    });
}

int TableGrid::rowsThatFit() const
{
    return std::max(1, viewport()->height() / verticalHeader()->defaultSectionSize());
}

int TableGrid::keptWidth() const
{
    const bool keeps = horizontalOffset() > 0 && m_model.columnCount() > 0 && isText(m_model.column(0).type);
    return keeps && columnWidth(0) <= viewport()->width() / 2 ? columnWidth(0) : 0;
}

QModelIndex TableGrid::indexAt(const QPoint &position) const
{
    return position.x() < keptWidth() ? m_model.index(rowAt(position.y()), 0) : QTableView::indexAt(position);
}

QRect TableGrid::visualRect(const QModelIndex &index) const
{
    return QTableView::visualRect(index).translated(index.column() == 0 && keptWidth() > 0 ? horizontalOffset() : 0, 0);
}

void TableGrid::scrollContentsBy(int dx, int dy)
{
    QTableView::scrollContentsBy(dx, dy);
    viewport()->update();
    horizontalHeader()->viewport()->update();
}

void TableGrid::paintKeptNames()
{
    QPainter painter(viewport());
    QStyleOptionViewItem option;
    initViewItemOption(&option);
    for (int row = 0; row < m_model.rowCount(); ++row) {
        const QModelIndex index = m_model.index(row, 0);
        option.rect = visualRect(index);
        option.state.setFlag(QStyle::State_Selected, selectionModel()->isSelected(index));
        itemDelegate()->paint(&painter, option, index);
    }
    painter.fillRect(keptWidth() - 1, 0, 1, viewport()->height(), withAlpha(palette().color(QPalette::Text), 0.15F));
}

TableGrid::Part TableGrid::partAt(QPoint position) const
{
    const QModelIndex index = indexAt(position);
    const CellParts parts = partsOf(index, visualRect(index));
    if (parts.arrow.contains(position))
        return Part::Arrow;
    return parts.swatch.contains(position) ? Part::Swatch : Part::Text;
}

void TableGrid::forgetWidths()
{
    m_neededWidths.clear();
    m_chosenWidths.clear();
}

int TableGrid::neededWidth(int column) const
{
    const QRect probe(0, 0, 10'000, 1);
    int width = horizontalHeader()->sectionSizeHint(column);
    if (const CellPainter *painter = m_model.cellPainter(column); painter && painter->paint)
        return std::max(width, painter->width + (2 * padding));
    for (int row = 0; row < m_model.rowCount(); ++row) {
        const QModelIndex index = m_model.index(row, column);
        const int around = probe.width() - partsOf(index, probe).text.width();
        width =
            std::max(width, around + fontMetrics().horizontalAdvance(index.data().toString().left(longestText)) + 2);
    }
    return width;
}

// Numbers are never cut: only the widest texts give way. Spare room goes to all a little, and the rest to the widest.
void TableGrid::shareOut(std::vector<int> &widths) const
{
    std::vector<int> texts;
    std::vector<int> free;
    for (int column = 0; column < m_model.columnCount(); ++column) {
        if (m_chosenWidths.contains(column))
            continue;
        free.push_back(column);
        if (isText(m_model.column(column).type))
            texts.push_back(column);
    }
    if (texts.empty())
        return;
    const auto widestText = [&]() -> int & {
        return widths[*std::ranges::max_element(texts, {}, [&](int column) { return widths[column]; })];
    };
    int spare = viewport()->width() - std::accumulate(widths.begin(), widths.end(), 0);
    // Where it must scroll sideways anyway, squeezing the names to their least gains nothing.
    int mostGain = 0;
    for (const int column : texts)
        mostGain += std::max(0, widths[column] - narrowestName);
    // Texts that follow numbers are out of sight, and take no room from those in front.
    int leading = 1;
    while (leading < std::ssize(texts) && texts[leading] == texts[0] + leading)
        ++leading;
    const int share = viewport()->width() * 9 / 20 / leading;
    const int narrowest = spare + mostGain >= 0 ? narrowestName : std::max(narrowestName, share);
    for (; spare < 0 && widestText() > narrowest; ++spare)
        --widestText();
    if (spare < 0 && texts[0] == 0 && leading == 1)
        widths[0] += slackToEdge(widths, viewport()->width());
    if (spare <= 0)
        return;
    const auto count = static_cast<int>(free.size());
    const int slack = std::min(mostSlack, spare / (count + 1));
    for (const int column : free)
        widths[column] += slack;
    // A few short columns stay together, where the eye can follow a row.
    if (const int rest = spare - (slack * count); rest <= widestGap)
        widestText() += rest;
}

void TableGrid::fitColumns()
{
    const QScopedValueRollback fitting(m_isFitting, true);
    m_neededWidths.resize(m_model.columnCount());
    for (int column = 0; column < m_model.columnCount(); ++column)
        m_neededWidths[column] = std::max(m_neededWidths[column], neededWidth(column));
    std::vector<int> widths = m_neededWidths;
    for (const auto &[column, width] : m_chosenWidths)
        widths[column] = width;
    shareOut(widths);
    for (int column = 0; column < m_model.columnCount(); ++column)
        setColumnWidth(column, widths[column]);
}

void TableGrid::setEmptyText(const QString &text)
{
    m_emptyText = text;
    viewport()->update();
}

void TableGrid::paintEvent(QPaintEvent *event)
{
    QTableView::paintEvent(event);
    if (keptWidth() > 0)
        paintKeptNames();
    if (m_model.rowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, m_emptyText);
}

void TableGrid::resizeEvent(QResizeEvent *event)
{
    fitColumns();
    QTableView::resizeEvent(event);
}

} // namespace wideshot
