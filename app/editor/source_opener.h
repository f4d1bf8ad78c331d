#pragma once

#include "views/source/source_action.h"

#include <filesystem>

class QMenu;

namespace wideshot {

class MainWindow;
class NoticeStack;

// Opens sources in the user's editor: on a worker, with a notice, asking for the file or the editor where it must.
class SourceOpener : public SourceReceiver
{
    Q_OBJECT

public:
    SourceOpener(NoticeStack &notices, MainWindow &window);

    void open(const SourceRequest &request) override;
    // For the Edit menu.
    void addEntries(QMenu &menu);

private:
    struct Outcome;

    [[nodiscard]] SourceRequest currentRequest() const;
    void askForFile(const SourceRequest &request, const Outcome &outcome);
    void askForEditor(const SourceRequest &request);

    NoticeStack &m_notices;
    MainWindow &m_window;
};

} // namespace wideshot
