#include "app/live/attach_dialog.h"

#include "app/live/live_bar.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"

#include <QDateTime>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QPushButton>
#include <QStackedLayout>
#include <QTreeWidget>

namespace wideshot {

AttachDialog::AttachDialog(QWidget *parent)
    : QDialog(parent), m_list(new QTreeWidget), m_empty(plainLabel({}, "empty")), m_pages(new QStackedLayout)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Attach to a Recording"));
    m_list->setAccessibleName(tr("Recordings under way"));
    m_list->setHeaderLabels({tr("Command"), tr("Process"), tr("Running"), tr("Recording")});
    m_list->setRootIsDecorated(false);
    setRole(*m_list, "list");
    m_list->setAllColumnsShowFocus(true);
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    m_list->header()->setSectionResizeMode(3, QHeaderView::Stretch);
    m_empty->setAlignment(Qt::AlignCenter);
    auto *layout = new QVBoxLayout(this);
    layout->addLayout(m_pages, 1);
    m_pages->addWidget(m_list);
    m_pages->addWidget(m_empty);

    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_attach = buttons->addButton(tr("&Attach"), QDialogButtonBox::AcceptRole);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    m_attach->setEnabled(false);
    auto *foot = new QHBoxLayout;
    foot->addWidget(plainLabel(tr("For a recording on another host, open its folder."), "muted"), 1);
    foot->addWidget(buttons);

    layout->addLayout(foot);
    m_attach->setDefault(true);
    m_list->setFocus();
    resize(820, 300);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_list, &QTreeWidget::itemDoubleClicked, this, &QDialog::accept);
    connect(&m_timer, &QTimer::timeout, this, &AttachDialog::look);
    m_timer.start(std::chrono::seconds(1));
    look();
}

void AttachDialog::look()
{
    if (!m_looking.isRunning()) {
        m_looking.start([](const std::stop_token &) { return runningRecordings(); },
                        [this](std::vector<RunningRecording> recordings) { list(std::move(recordings)); });
    }
}

void AttachDialog::list(std::vector<RunningRecording> recordings)
{
    const int before = m_list->currentIndex().row();
    const auto kept = before < 0 ? recordings.end()
                                 : std::ranges::find(recordings, m_recordings[before].path, &RunningRecording::path);
    const auto current = static_cast<int>(kept == recordings.end() ? 0 : kept - recordings.begin());
    m_recordings = std::move(recordings);

    while (m_list->topLevelItemCount() > std::ssize(m_recordings))
        delete m_list->topLevelItem(m_list->topLevelItemCount() - 1);
    for (int row = 0; const RunningRecording &recording : m_recordings) {
        QTreeWidgetItem *item =
            row < m_list->topLevelItemCount() ? m_list->topLevelItem(row) : new QTreeWidgetItem(m_list);
        const control::CollectorStatus &first = recording.collectors.front();
        const QStringList texts{
            plainText(recording.subject()), plainText(recording.processes()),
            clockText(std::max<std::int64_t>(QDateTime::currentSecsSinceEpoch() - first.startTime, 0)),
            plainText(validUtf8(recording.path.native()))};
        for (int column = 0; column < texts.size(); ++column) {
            item->setText(column, texts[column]);
            item->setToolTip(column, plainToolTip(texts[column]));
        }
        ++row;
    }
    m_list->setCurrentItem(m_list->topLevelItem(current));
    m_empty->setText(tr("You are recording nothing on this host.\n\nStart with Record > New, or in a "
                        "terminal:\nwideshot record -- COMMAND"));
    m_pages->setCurrentWidget(m_recordings.empty() ? static_cast<QWidget *>(m_empty) : m_list);
    m_attach->setEnabled(!m_recordings.empty());
}

void AttachDialog::accept()
{
    if (const int row = m_list->currentIndex().row(); row >= 0) {
        Q_EMIT chosen({m_recordings[row].path});
        QDialog::accept();
    }
}

} // namespace wideshot
