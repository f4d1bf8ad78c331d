#pragma once

#include "app/commands/running_recordings.h"
#include "app/window/settings.h"
#include "views/common/latest_job.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QStackedLayout;
class QTreeWidget;

namespace wideshot {

// Record > Attach: this user's recordings that are under way on this host. The list keeps itself up to date.
class AttachDialog : public QDialog
{
    Q_OBJECT

public:
    explicit AttachDialog(QWidget *parent);

    void accept() override;

Q_SIGNALS:
    void chosen(const wideshot::RunPaths &paths);

private:
    void look();
    void list(std::vector<RunningRecording> recordings);

    std::vector<RunningRecording> m_recordings; // by row
    QTreeWidget *m_list;
    QLabel *m_empty;
    QStackedLayout *m_pages;
    QPushButton *m_attach = nullptr;
    QTimer m_timer;
    LatestJob m_looking;
};

} // namespace wideshot
