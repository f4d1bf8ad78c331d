#include "app/window/exporter.h"

#include "app/commands/run_export.h"
#include "app/commands/saved_view/view_file.h"
#include "app/window/notices.h"
#include "app/window/picture_dialog.h"
#include "app/window/settings.h"
#include "model/analysis/applied_rules.h"
#include "model/derived_counters.h"
#include "model/text.h"
#include "views/common/latest_job.h"
#include "views/common/qt_text.h"
#include "views/output/output_file.h"
#include "views/output/table_export.h"
#include "views/panel/panel.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QRegularExpression>

namespace wideshot {
namespace {

// Sharp on a slide, whatever the screen.
constexpr qreal rasterRatio = 2;
// About as many as a spreadsheet takes.
constexpr std::uint64_t clipboardRows = 1'000'000;

QString withoutSuffixes(QString name)
{
    return name.remove(
        QRegularExpression(R"((\.(wshot|wsrec|otf2|alog|clog2?|slog2|trf|json|csv|png|svg|pdf|gz|zst))+$)"));
}

// Panels show the counters of a process without lanes whatever is selected, but a cut of some lanes must not tell them.
std::vector<CounterId> countersToExport(const Trace &trace, const Scope &scope)
{
    std::vector<CounterId> counters = countersOfLanes(trace, scope.lanes);
    if (scope.lanes.size() < trace.lanes.size()) {
        std::erase_if(counters, [&](CounterId id) {
            const std::optional<ProcessId> process = trace.counters[id].process;
            return process && trace.processes[*process].laneCount == 0;
        });
    }
    return counters;
}

} // namespace

Exporter::Exporter(NoticeStack &notices, QWidget *window) : QObject(window), m_notices(notices), m_window(window) {}

void Exporter::protect(const std::shared_ptr<const Trace> &trace)
{
    std::erase_if(m_protected, [](const std::weak_ptr<const Trace> &run) { return run.expired(); });
    m_protected.push_back(trace);
}

void Exporter::serve(QWidget &panels, const QString &title)
{
    for (Panel *panel : panelsIn(panels)) {
        const QString name = title + ' ' + panel->windowTitle();
        const auto size = [panel] { return panel->size().expandedTo({1280, 720}); };
        connect(panel, &Panel::copyRequested, this, &Exporter::copyTable);
        connect(panel, &Panel::exportRequested, this,
                [this, name](const TableMaker &table) { exportTable(table, name); });
        connect(panel, &Panel::pictureCopyRequested, this,
                [this, size](const PictureMaker &picture) { copyPicture(picture, size()); });
        connect(panel, &Panel::pictureExportRequested, this,
                [this, size, name](const PictureMaker &picture) { exportPicture(picture, size(), name); });
    }
}

template <typename Work, typename Finish>
void Exporter::run(const QString &text, Work work, Finish finish)
{
    const auto progress = std::make_shared<Progress>();
    Notice *notice = m_notices.add();
    notice->showProgress([text, progress] { return Notice::Status{text, progress->done(), progress->total()}; });
    auto *job = new LatestJob(notice);
    connect(job, &LatestJob::failed, notice, &Notice::showError);
    connect(notice, &Notice::dismissed, job, &LatestJob::cancel);
    job->start([work = std::move(work), progress](const std::stop_token &stop) { return work(stop, *progress); },
               [notice, finish = std::move(finish)](const auto &result) { notice->showResult(finish(result)); });
}

void Exporter::askForFile(const QString &title, const QString &name, const std::vector<FileKind> &kinds, Writer write)
{
    // Qt would start where a run was last opened, which may be among its files.
    auto *dialog = new QFileDialog(m_window, title, setting("exportFolder", QDir::currentPath()).toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    QStringList filters;
    for (const FileKind &kind : kinds)
        filters.append(QStringLiteral("%1 (*.%2)").arg(kind.title, kind.suffix));
    dialog->setNameFilters(filters);
    dialog->setDefaultSuffix(kinds.front().suffix);
    dialog->selectFile(
        name.toLower().replace(QRegularExpression("[^\\w-]+", QRegularExpression::UseUnicodePropertiesOption), "-") +
        '.' + kinds.front().suffix);
    connect(dialog, &QFileDialog::filterSelected, dialog, [dialog, filters, kinds](const QString &filter) {
        dialog->setDefaultSuffix(kinds[std::max<qsizetype>(filters.indexOf(filter), 0)].suffix);
        // Qt swaps only the last part of a suffix, which makes a.gz of a.wshot.
        if (const QFileInfo file(dialog->selectedFiles().value(0)); !file.fileName().isEmpty() && !file.isDir())
            dialog->selectFile(withoutSuffixes(file.fileName()) + '.' + dialog->defaultSuffix());
    });
    connect(dialog, &QFileDialog::fileSelected, this, [this, write = std::move(write)](const QString &file) {
        setSetting("exportFolder", QFileInfo(file).absolutePath());
        writeFile(file, write);
    });
    dialog->open();
}

void Exporter::writeFile(const QString &file, Writer write)
{
    run(
        tr("Writing %1…").arg(QFileInfo(file).fileName()),
        [path = pathOf(file), runs = m_protected, write = std::move(write)](const std::stop_token &stop,
                                                                            Progress &progress) {
            for (const std::weak_ptr<const Trace> &open : runs) {
                if (const std::shared_ptr<const Trace> trace = open.lock())
                    refuseToReplace(path, *trace);
            }
            if (path.extension() != viewSuffix && isViewFile(path))
                throw OutputError(printable(path.native()) + ": it is a saved view. Choose another name.");
            return write(path, stop, progress);
        },
        [file](const std::vector<std::string> &losses) {
            QStringList lines{tr("Saved %1").arg(pathText(pathOf(file)))};
            for (const std::string &loss : losses)
                lines.append(plainText(loss));
            return lines.join('\n');
        });
}

void Exporter::exportPicture(const PictureMaker &picture, QSize size, const QString &name)
{
    auto *dialog = new PictureDialog(picture, PicturePage::ofScreen(size.width(), size.height(), rasterRatio),
                                     PictureChoices::remembered(name), m_window);
    connect(dialog, &QDialog::accepted, this, [this, dialog, picture, name] {
        dialog->choices().remember(name);
        askForPictureFile(picture, dialog->choices(), PageLayout(dialog->page()), name);
    });
    dialog->open();
}

void Exporter::askForPictureFile(const PictureMaker &picture, const PictureChoices &choices, const PageLayout &page,
                                 const QString &name)
{
    std::vector<FileKind> kinds{{tr("PNG image"), "png"}, {tr("SVG drawing"), "svg"}, {tr("PDF"), "pdf"}};
    std::swap(kinds.front(), kinds[static_cast<std::size_t>(choices.format)]);
    // The name that is typed may still ask for another format.
    const Picture raster = picture(page.size, page.ratioFor(PictureFormat::Png), choices.style);
    const Picture drawing = picture(page.size, page.ratioFor(PictureFormat::Svg), choices.style);
    askForFile(tr("Export Picture"), name, kinds,
               [raster, drawing, page](const std::filesystem::path &path, const std::stop_token &stop, Progress &) {
                   const std::optional<PictureFormat> format = pictureFormatOf(path);
                   if (!format)
                       throw OutputError(path.string() + " was not written: end its name in .png, .svg or .pdf.");
                   writePicture(format == PictureFormat::Png ? raster : drawing, path, *format, page, stop);
                   return std::vector<std::string>();
               });
}

void Exporter::exportTable(TableMaker table, const QString &name)
{
    askForFile(
        tr("Export Table"), name, {{tr("CSV table"), "csv"}, {tr("Excel workbook"), "xlsx"}, {tr("JSON"), "json"}},
        [table = std::move(table)](const std::filesystem::path &path, const std::stop_token &stop, Progress &progress) {
            const std::optional<TableFormat> format = tableFormatOf(path);
            if (!format)
                throw OutputError(path.string() + " was not written: end its name in .csv, .xlsx or .json.");
            wideshot::exportTable(*table(stop), *format, path, stop, &progress);
            return std::vector<std::string>();
        });
}

void Exporter::exportSelection(const ViewState &state)
{
    std::vector<FileKind> kinds{{tr("Wideshot run"), "wshot"}};
    Scope scope = state.trace->wholeScope();
    const bool isWhole = holdsSums(*state.trace);
    if (!isWhole) {
        kinds.insert(kinds.end(), {{tr("Compressed Chrome JSON"), "json.gz"}, {tr("Chrome JSON"), "json"}});
        scope = state.scope();
    }
    askForFile(isWhole ? tr("Export Run") : tr("Export Selection"),
               isWhole ? state.title : withoutSuffixes(state.title) + " cut", kinds,
               [trace = state.trace, scope = std::move(scope)](const std::filesystem::path &path,
                                                               const std::stop_token &stop, Progress &progress) {
                   const std::optional<RunFormat> format = runFormatOf(path);
                   if (!format)
                       throw OutputError(path.string() +
                                         " was not written: end its name in .wshot, .json or .json.gz.");
                   const Trace &own = ownTraceOf(withoutRules(*trace));
                   std::vector<std::string> losses =
                       exportRun(own, scope, countersToExport(own, scope), *format, path, stop, progress);
                   if (!rulesOf(*trace).isEmpty())
                       losses.emplace_back(rulesNotWritten);
                   return losses;
               });
}

void Exporter::copyPicture(const PictureMaker &picture, QSize size)
{
    run(
        tr("Copying the picture…"),
        [raster = picture(size, rasterRatio, {})](const std::stop_token &stop, Progress &) {
            return renderPicture(raster, rasterRatio, stop);
        },
        [](const QImage &image) {
            QGuiApplication::clipboard()->setImage(image);
            return tr("Copied the picture");
        });
}

void Exporter::copyTable(TableMaker table)
{
    run(
        tr("Copying the table…"),
        [table = std::move(table)](const std::stop_token &stop, Progress &) {
            const std::shared_ptr<const Table> rows = table(stop);
            const std::string count = formatCountOf(rows->rowCount(), "row");
            if (rows->rowCount() > clipboardRows) {
                throw OutputError(count + " are too many for the clipboard, which takes " + formatCount(clipboardRows) +
                                  ". Export the table to a file, or zoom in.");
            }
            return std::pair(QString::fromStdString(tableText(*rows, TableFormat::Tabs, stop)), plainText(count));
        },
        [](const std::pair<QString, QString> &copied) {
            QGuiApplication::clipboard()->setText(copied.first);
            return tr("Copied %1").arg(copied.second);
        });
}

} // namespace wideshot
