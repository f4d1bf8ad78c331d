#pragma once

#include "views/export/view_pictures.h"
#include "views/table/table_arrangement.h"

#include <QObject>

namespace wideshot {

class NoticeStack;
class Progress;
struct PictureChoices;

// Writes pictures and tables to files and to the clipboard: on workers, each with a notice that can cancel it.
class Exporter : public QObject
{
    Q_OBJECT

public:
    Exporter(NoticeStack &notices, QWidget *window);

    // No export replaces a file of this run for as long as it is open.
    void protect(const std::shared_ptr<const Trace> &trace);

    // Answers the requests of all the panels in the widget. Files are named after the title and the panel.
    void serve(QWidget &panels, const QString &title);

    // These two ask for the file, and suggest the name, which has no suffix. `size` is the picture's on the screen.
    void exportPicture(const PictureMaker &picture, QSize size, const QString &name);
    void exportTable(TableMaker table, const QString &name);
    // What the panels cover: the selected area, or else the visible range of the shown lanes. A run of sums
    // is written whole.
    void exportSelection(const ViewState &state);
    void copyPicture(const PictureMaker &picture, QSize size);
    void copyTable(TableMaker table);

    // Gives a sentence for each thing that the file lacks.
    using Writer =
        std::function<std::vector<std::string>(const std::filesystem::path &, const std::stop_token &, Progress &)>;
    struct FileKind
    {
        QString title;
        QString suffix;
    };

    void askForFile(const QString &title, const QString &name, const std::vector<FileKind> &kinds, Writer write);

private:
    void askForPictureFile(const PictureMaker &picture, const PictureChoices &choices, const PageLayout &page,
                           const QString &name);
    void writeFile(const QString &file, Writer write);
    // `finish` takes the result of `work`, and says what was done.
    template <typename Work, typename Finish>
    void run(const QString &text, Work work, Finish finish);

    NoticeStack &m_notices;
    QWidget *m_window;
    std::vector<std::weak_ptr<const Trace>> m_protected;
};

} // namespace wideshot
