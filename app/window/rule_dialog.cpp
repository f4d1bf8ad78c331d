#include "app/window/rule_dialog.h"

#include "views/panel/controls.h"
#include "views/panel/icons.h"

#include <QAction>
#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

namespace wideshot {

RuleDialog::RuleDialog(const QString &title, const QString &explanation, QWidget *parent)
    : QDialog(parent), m_area(new QScrollArea), m_rows(new QVBoxLayout), m_fault(plainLabel({}, "error")),
      m_add(new QPushButton(tr("A&dd")))
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(title);
    resize(760, 320);
    QLabel *heading = plainLabel(explanation);
    heading->setWordWrap(true);
    m_fault->setWordWrap(true);
    auto *list = new QWidget;
    auto *listColumn = new QVBoxLayout(list);
    listColumn->setContentsMargins({});
    listColumn->addLayout(m_rows);
    listColumn->addStretch();
    m_area->setWidget(list);
    m_area->setWidgetResizable(true);
    m_area->setFrameShape(QFrame::NoFrame);
    m_area->setFocusPolicy(Qt::NoFocus);
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_apply = buttons->addButton(tr("&Apply"), QDialogButtonBox::AcceptRole);
    m_apply->setDefault(true);
    for (QPushButton *other : {m_add, buttons->button(QDialogButtonBox::Cancel)})
        other->setAutoDefault(false);
    auto *footer = new QHBoxLayout;
    footer->addWidget(m_add);
    footer->addWidget(buttons, 1);
    auto *column = new QVBoxLayout(this);
    column->addWidget(heading);
    column->addSpacing(4);
    column->addWidget(m_area, 1);
    column->addWidget(m_fault);
    column->addLayout(footer);
    connect(m_add, &QPushButton::clicked, this, [this] { addNewRow(); });
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void RuleDialog::appendRow(QWidget *row)
{
    const auto addButton = [&](const char *iconName, const QString &text, auto change) {
        auto *action = new QAction(icon(iconName), text, row);
        row->layout()->addWidget(toolButton(action));
        connect(action, &QAction::triggered, this, [this, change] {
            change();
            orderTabs();
            check();
        });
    };
    row->layout()->setContentsMargins({});
    addButton("up", tr("Move Up"), [this, row] {
        const int place = m_rows->indexOf(row);
        m_rows->removeWidget(row);
        m_rows->insertWidget(std::max(place - 1, 0), row);
    });
    addButton("close", tr("Remove"), [this, row] {
        m_rows->removeWidget(row);
        m_add->setFocus();
        row->hide();
        row->deleteLater();
    });
    m_rows->addWidget(row);
    row->show();
    orderTabs();
    row->layout()->itemAt(0)->widget()->setFocus();
    QMetaObject::invokeMethod(row, [this, row] { m_area->ensureWidgetVisible(row); }, Qt::QueuedConnection);
}

std::vector<QWidget *> RuleDialog::rowWidgets() const
{
    std::vector<QWidget *> widgets(m_rows->count());
    for (int place = 0; place < m_rows->count(); ++place)
        widgets[place] = m_rows->itemAt(place)->widget();
    return widgets;
}

void RuleDialog::orderTabs()
{
    QWidget *before = m_apply;
    const auto chain = [&](QWidget *next) { setTabOrder(std::exchange(before, next), next); };
    for (const QWidget *row : rowWidgets()) {
        for (int place = 0; place < row->layout()->count(); ++place) {
            if (QWidget *field = row->layout()->itemAt(place)->widget(); field->focusPolicy() != Qt::NoFocus)
                chain(field);
        }
    }
    chain(m_add);
}

void RuleDialog::showFault(const QString &fault)
{
    m_fault->setText(fault);
    m_apply->setEnabled(fault.isEmpty());
}

} // namespace wideshot
