#pragma once

#include "app/window/compare_tab.h"
#include "app/window/settings.h"

#include <QDialog>

class QListWidget;

namespace wideshot {

// Asks which runs to plot the scaling of: those that are open, and more from files, folders or a drop.
class ScalingDialog : public QDialog
{
    Q_OBJECT

public:
    // It deletes itself once closed.
    ScalingDialog(std::vector<RunToCompare> openRuns, QWidget *parent);

    [[nodiscard]] std::vector<RunToCompare> chosenRuns() const;

protected:
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    // Each is a run of its own.
    void addPaths(const RunPaths &paths);
    void listRuns();

    std::vector<RunToCompare> m_runs; // one for each item of the list
    QListWidget *m_list;
    QPushButton *m_accept = nullptr;
};

} // namespace wideshot
