#pragma once

#include "app/window/settings.h"

#include <QWidget>

class QFrame;
class QVBoxLayout;

namespace wideshot {

// What the window shows while no run is open.
class StartPage : public QWidget
{
    Q_OBJECT

public:
    StartPage();

    // Whether something that could be opened is being dragged over the window.
    void setDropping(bool isDropping);
    void showRecentRuns();

Q_SIGNALS:
    void fileRequested();
    void folderRequested();
    void demoRequested();
    void recordRequested();
    void attachRequested();
    void runRequested(const wideshot::RunPaths &paths);

private:
    [[nodiscard]] QLayout *makeButtons();
    [[nodiscard]] QWidget *makeRecentButton(const RunPaths &paths);

    QFrame *m_dropArea;
    QVBoxLayout *m_column;
    QWidget *m_recent = nullptr;
};

} // namespace wideshot
