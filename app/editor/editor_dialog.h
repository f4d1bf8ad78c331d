#pragma once

#include "app/editor/editor_command.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QLineEdit;

namespace wideshot {

// Chooses the editor, and stores the choice once it is accepted.
class EditorDialog : public QDialog
{
    Q_OBJECT

public:
    explicit EditorDialog(QWidget *parent);

    void accept() override;

private:
    void listEditors();
    void showEditorOfCommand();

    QComboBox *m_editors; // each has its command as its data
    QLineEdit *m_command;
    QLabel *m_fault;
    std::optional<Editor> m_default;
};

} // namespace wideshot
