#include "app/window/compare_dialog.h"

#include "app/window/path_dialog.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"

#include <QDialogButtonBox>
#include <QDropEvent>
#include <QListWidget>
#include <QMimeData>
#include <QPushButton>
#include <QVBoxLayout>

namespace wideshot {

ScalingDialog::ScalingDialog(std::vector<RunToCompare> openRuns, QWidget *parent)
    : QDialog(parent), m_runs(std::move(openRuns)), m_list(new QListWidget)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Compare Scaling"));
    setAcceptDrops(true);
    m_list->setAccessibleName(tr("Runs"));
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setSpacing(2);
    QLabel *advice = plainLabel(tr("Choose two or more runs of one program, with different numbers of processors. "
                                   "Each file or folder that you add, or drop here, is one run."));
    advice->setWordWrap(true);

    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_accept = buttons->addButton(tr("C&ompare"), QDialogButtonBox::AcceptRole);
    m_accept->setDefault(true);
    auto *row = new QHBoxLayout;
    for (const auto &[text, mode] :
         {std::pair{tr("Add &Files…"), QFileDialog::ExistingFiles}, {tr("Add Fol&der…"), QFileDialog::Directory}}) {
        auto *button = new QPushButton(text);
        button->setAutoDefault(false);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, kind = mode] {
            askForPaths(*this, tr("Add Runs"), kind, m_runs.empty() ? RunPaths() : m_runs.back().request.paths,
                        [this](const RunPaths &paths) { addPaths(paths); });
        });
    }
    row->addWidget(buttons, 1);
    auto *layout = new QVBoxLayout(this);
    layout->addWidget(advice);
    layout->addWidget(m_list, 1);
    layout->addLayout(row);
    resize(560, 340);

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_list, &QListWidget::itemChanged, this, [this] { m_accept->setEnabled(chosenRuns().size() > 1); });
    listRuns();
}

std::vector<RunToCompare> ScalingDialog::chosenRuns() const
{
    std::vector<RunToCompare> chosen;
    for (int row = 0; row < m_list->count(); ++row) {
        if (m_list->item(row)->checkState() == Qt::Checked)
            chosen.push_back(m_runs[static_cast<std::size_t>(row)]);
    }
    return chosen;
}

void ScalingDialog::addPaths(const RunPaths &paths)
{
    for (const std::filesystem::path &path : paths) {
        const auto isSame = [&](const RunToCompare &run) { return run.request.paths == RunPaths{path}; };
        if (std::ranges::none_of(m_runs, isSame))
            m_runs.push_back({{.paths = {path}}});
    }
    listRuns();
}

void ScalingDialog::listRuns()
{
    for (int row = 0; const QString &title : comparedTitles(m_runs)) {
        if (row == m_list->count()) {
            auto *item = new QListWidgetItem;
            item->setCheckState(Qt::Checked);
            if (const RunPaths &paths = m_runs[static_cast<std::size_t>(row)].request.paths; !paths.empty())
                item->setToolTip(plainToolTip(pathText(paths.front())));
            m_list->addItem(item);
        }
        m_list->item(row++)->setText(title);
    }
    m_accept->setEnabled(chosenRuns().size() > 1);
}

void ScalingDialog::dragEnterEvent(QDragEnterEvent *event)
{
    event->setDropAction(Qt::CopyAction);
    event->setAccepted(!localPaths(event->mimeData()->urls()).empty());
}

void ScalingDialog::dropEvent(QDropEvent *event)
{
    event->setDropAction(Qt::CopyAction);
    event->accept();
    addPaths(localPaths(event->mimeData()->urls()));
}

} // namespace wideshot
