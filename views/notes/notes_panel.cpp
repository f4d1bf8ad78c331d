#include "views/notes/notes_panel.h"

#include "views/common/viewport.h"
#include "views/notes/mark_list.h"
#include "views/output/run_contents.h"

#include <QBoxLayout>
#include <QPlainTextEdit>

namespace wideshot {

NotesPanel::NotesPanel(Viewport &viewport) : Panel(viewport, tr("Notes"))
{
    connect(&viewport, &Viewport::marksChanged, this, &NotesPanel::refreshSoon);
}

void NotesPanel::focusInEvent(QFocusEvent * /*event*/)
{
    makeParts();
    m_text->show();
    m_text->setFocus();
}

void NotesPanel::makeParts()
{
    if (m_text != nullptr)
        return;
    m_text = new QPlainTextEdit;
    m_text->setAccessibleName(tr("Notes on the run"));
    m_text->setPlaceholderText(tr("Write what you have found. It is kept with this run, and goes into saved views and "
                                  "reports."));
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDocumentMargin(8);
    m_text->setTabChangesFocus(true);
    m_text->setAcceptDrops(false); // a dropped file is for the window to open
    m_text->setMinimumHeight(40);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_text, 1);
    if (hasTimeline(viewport().trace())) {
        m_marks = new MarkList(viewport());
        layout->addWidget(m_marks);
    }
    showNotes();
    setFocusProxy(m_text);
    connect(m_text, &QPlainTextEdit::textChanged, this, [this] { viewport().setNotes(m_text->toPlainText()); });
    connect(&viewport(), &Viewport::notesChanged, this, &NotesPanel::showNotes);
}

void NotesPanel::showNotes()
{
    if (const QString &notes = viewport().state().notes; notes != m_text->toPlainText()) {
        const QSignalBlocker blocker(m_text);
        m_text->setPlainText(notes);
        m_text->moveCursor(QTextCursor::End);
    }
}

void NotesPanel::refresh()
{
    makeParts();
    if (m_marks != nullptr)
        m_marks->refresh();
}

} // namespace wideshot
