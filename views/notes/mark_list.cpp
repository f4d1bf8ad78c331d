#include "views/notes/mark_list.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QToolButton>
#include <QTreeWidget>

namespace wideshot {
namespace {

constexpr int timeColumn = 0;
constexpr int labelColumn = 1;

} // namespace

MarkList::MarkList(Viewport &viewport)
    : m_viewport(viewport), m_hint(plainLabel(tr("To mark a time, select it and press Shift+M."), "muted")),
      m_bar(new QWidget), m_list(new QTreeWidget)
{
    m_hint->setWordWrap(true);
    m_hint->setContentsMargins(10, 4, 10, 4);
    m_list->setAccessibleName(tr("Marks"));
    setRole(*m_list, "list");
    m_list->setColumnCount(2);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_list->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_list->installEventFilter(this);

    auto *row = new QHBoxLayout(m_bar);
    row->setContentsMargins(10, 1, 4, 1);
    row->setSpacing(2);
    row->addWidget(plainLabel(tr("Marks"), "heading"), 1);
    const auto add = [&](const char *iconName, const QString &text, Qt::Key key, const std::function<void()> &act) {
        auto *action = new QAction(icon(iconName), text, this);
        action->setShortcut(key);
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(action, &QAction::triggered, this, [this, act] {
            if (current() != nullptr)
                act();
        });
        m_list->addAction(action);
        row->addWidget(toolButton(action));
    };
    add("locate", tr("Go to Mark"), Qt::Key_Return, [this] { goToCurrent(); });
    add("rename", tr("Label Mark"), Qt::Key_F2, [this] { m_list->editItem(m_list->currentItem(), labelColumn); });
    add("close", tr("Remove Mark"), Qt::Key_Delete, [this] { replace(*current(), std::nullopt); });

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_hint);
    layout->addWidget(m_bar);
    layout->addWidget(m_list);
    connect(m_list, &QTreeWidget::itemDoubleClicked, this, &MarkList::goToCurrent);
    connect(m_list, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem *item) {
        replace(m_marks[m_list->indexOfTopLevelItem(item)], item->text(labelColumn));
    });
    fill();
    refresh();
}

void MarkList::refresh()
{
    std::vector<Mark> marks = m_viewport.state().marks;
    std::ranges::stable_sort(marks, {}, [](const Mark &mark) { return mark.range.begin; });
    if (marks != m_marks) {
        m_marks = std::move(marks);
        fill();
    }
}

void MarkList::fill()
{
    constexpr std::ptrdiff_t mostInSight = 4;
    const int before = m_list->currentIndex().row();
    m_list->clear();
    for (const Mark &mark : m_marks) {
        const std::string time = mark.range.isEmpty() ? formatDuration(mark.range.begin) : formatRange(mark.range);
        auto *item = new QTreeWidgetItem({plainText(time), plainText(mark.label.toStdString())});
        item->setFlags(item->flags() | Qt::ItemIsEditable);
        item->setToolTip(labelColumn, mark.label.isEmpty() ? QString() : plainToolTip(item->text(labelColumn)));
        m_list->addTopLevelItem(item);
    }
    m_list->setCurrentItem(m_list->topLevelItem(std::min(std::max(before, 0), m_list->topLevelItemCount() - 1)));
    m_list->resizeColumnToContents(timeColumn);
    const auto rows = static_cast<int>(std::min(std::ssize(m_marks), mostInSight));
    m_list->setFixedHeight((rows * m_list->sizeHintForRow(0)) + 4);
    m_hint->setHidden(rows > 0);
    m_bar->setHidden(rows == 0);
    m_list->setHidden(rows == 0);
}

const Mark *MarkList::current() const
{
    const int row = m_list->currentIndex().row();
    return row < 0 ? nullptr : &m_marks[row];
}

void MarkList::goToCurrent()
{
    if (const Mark *mark = current(); mark != nullptr && mark->range.isEmpty())
        m_viewport.revealTime(mark->range.begin, std::nullopt);
    else if (mark != nullptr)
        m_viewport.revealRange(mark->range, std::nullopt);
}

// Without a label, it is removed.
void MarkList::replace(const Mark &old, const std::optional<QString> &label)
{
    std::vector<Mark> marks = m_viewport.state().marks;
    const auto found = std::ranges::find(marks, old);
    if (found == marks.end())
        return;
    if (label)
        *found = {.range = old.range, .label = *label, .isKept = true};
    else
        marks.erase(found);
    m_viewport.setMarks(std::move(marks));
}

// The timeline's keys work in the whole window, but these move in the list.
bool MarkList::eventFilter(QObject * /*watched*/, QEvent *event)
{
    if (event->type() == QEvent::ShortcutOverride) {
        const int key = static_cast<QKeyEvent *>(event)->key();
        if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown)
            event->setAccepted(static_cast<QKeyEvent *>(event)->modifiers() == Qt::NoModifier);
    }
    return false;
}

} // namespace wideshot
