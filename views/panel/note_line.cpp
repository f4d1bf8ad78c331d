#include "views/panel/note_line.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"

#include <QBoxLayout>
#include <QToolButton>

namespace wideshot {

NoteLine::NoteLine() : m_opener(new QToolButton), m_line(new ElidedLabel), m_all(plainLabel({}, "muted"))
{
    m_opener->setCheckable(true);
    m_opener->setToolTip(tr("What is unknown, partial or assumed here. Click to read it all."));
    setRole(*m_opener, "link");
    m_all->setWordWrap(true);
    m_all->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_all->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 2, 6, 2);
    layout->setSpacing(4);
    layout->addWidget(m_opener, 0, Qt::AlignTop);
    layout->addWidget(m_line, 1);
    layout->addWidget(m_all, 1);
    connect(m_opener, &QToolButton::toggled, this, &NoteLine::showNotes);
    hide();
}

void NoteLine::setNotes(const std::vector<std::string> &notes)
{
    m_notes.clear();
    for (const std::string &note : notes)
        m_notes.append(plainText(note));
    showNotes();
}

void NoteLine::showNotes()
{
    m_opener->setText(m_notes.size() == 1 ? tr("Note") : plainText(formatCountOf(m_notes.size(), "note")));
    m_line->setFullText(m_notes.join(u' '));
    m_all->setText(m_notes.join(u'\n'));
    m_line->setVisible(!m_opener->isChecked());
    m_all->setVisible(m_opener->isChecked());
    setVisible(!m_notes.isEmpty());
}

} // namespace wideshot
