#pragma once

#include "views/panel/panel.h"

class QPlainTextEdit;

namespace wideshot {

class MarkList;

// The user's own text about the run, above the list of its marks.
class NotesPanel : public Panel
{
    Q_OBJECT

public:
    explicit NotesPanel(Viewport &viewport);

protected:
    void refresh() override;
    void focusInEvent(QFocusEvent *event) override;

private:
    // Only once it stays in front or gets the focus, so that opening a run does not pay for them.
    void makeParts();
    void showNotes();

    QPlainTextEdit *m_text = nullptr;
    MarkList *m_marks = nullptr; // null without a timeline
};

} // namespace wideshot
