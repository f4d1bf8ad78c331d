#include "app/editor/editor_dialog.h"

#include "app/editor/source_files.h"
#include "model/text.h"
#include "views/common/plain_lines.h"
#include "views/panel/controls.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace wideshot {

EditorDialog::EditorDialog(QWidget *parent)
    : QDialog(parent), m_editors(new QComboBox), m_command(new QLineEdit), m_fault(plainLabel({}, "error")),
      m_default(defaultEditor())
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Choose Editor"));
    m_editors->setAccessibleName(tr("Editor"));
    m_command->setAccessibleName(tr("Command"));
    m_command->setPlaceholderText(tr("Such as: xterm -e vim +{line} {file}"));
    m_fault->setWordWrap(true);
    m_fault->setAlignment(Qt::AlignTop);
    m_fault->setMinimumHeight(2 * fontMetrics().lineSpacing());
    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    if (const std::size_t count = rememberedMoves().size(); count > 0) {
        QPushButton *forget = buttons->addButton(tr("&Forget %1").arg(plainText(formatCountOf(count, "Folder"))),
                                                 QDialogButtonBox::ResetRole);
        forget->setToolTip(tr("Forgets where you found the sources that were not at their recorded paths."));
        connect(forget, &QPushButton::clicked, this, [forget] {
            forgetMoves();
            forget->setEnabled(false);
        });
    }

    auto *form = new QFormLayout(this);
    form->setContentsMargins(16, 16, 16, 12);
    form->addRow(tr("&Editor"), m_editors);
    form->addRow(tr("Co&mmand"), m_command);
    form->addRow(QString(), plainLabel(tr("{file} and {line} stand for the place. No shell reads it."), "muted"));
    form->addRow(QString(), m_fault);
    form->addRow(buttons);
    resize(560, 0);

    listEditors();
    connect(m_editors, &QComboBox::activated, this,
            [this] { m_command->setText(m_editors->currentData().toString()); });
    connect(m_command, &QLineEdit::textChanged, this, &EditorDialog::showEditorOfCommand);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    if (m_command->text().isEmpty()) {
        m_fault->setText(tr("No known editor was found. Type the command that starts yours."));
        m_command->setFocus();
    }
}

void EditorDialog::listEditors()
{
    if (m_default)
        m_editors->addItem(tr("Automatic: %1").arg(plainLines(m_default->title)), m_default->command);
    for (const Editor &editor : installedEditors()) {
        if (m_editors->findData(editor.command) < 0)
            m_editors->addItem(editor.title, editor.command);
    }
    m_editors->addItem(tr("Another command"), QString());
    const QString chosen = chosenEditorCommand();
    m_command->setText(chosen.isEmpty() && m_default ? m_default->command : chosen);
    showEditorOfCommand();
}

void EditorDialog::showEditorOfCommand()
{
    const int known = m_editors->findData(m_command->text().trimmed());
    m_editors->setCurrentIndex(known >= 0 ? known : m_editors->count() - 1);
    m_fault->clear();
}

void EditorDialog::accept()
{
    const QString command = m_command->text().trimmed();
    m_fault->setText(plainLines(faultOfEditorCommand(command)));
    if (!m_fault->text().isEmpty())
        return;
    setChosenEditorCommand(m_default && command == m_default->command ? QString() : command);
    QDialog::accept();
}

} // namespace wideshot
