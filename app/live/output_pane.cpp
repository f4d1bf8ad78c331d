#include "app/live/output_pane.h"

#include "app/live/launched_program.h"
#include "app/window/settings.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"

#include <QAction>
#include <QBoxLayout>
#include <QFile>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScrollBar>
#include <QToolButton>

#include <sys/wait.h>

#include <cstring>

namespace wideshot {

namespace {

// Laying out more would stall the window. The file has all.
constexpr qint64 mostBytesAtOnce = 16384;
constexpr int mostOutputLines = 5000;
constexpr int longestOutputLine = 2000;

QString endingInWords(int waitStatus)
{
    if (WIFSIGNALED(waitStatus))
        return OutputPane::tr("Ended by signal %1 (%2)")
            .arg(WTERMSIG(waitStatus))
            .arg(QString::fromUtf8(strsignal(WTERMSIG(waitStatus))));
    return OutputPane::tr("Ended with status %1").arg(WEXITSTATUS(waitStatus));
}

} // namespace

struct OutputPane::Piece
{
    std::optional<int> waitStatus; // from before the bytes were read
    qint64 position = 0;
    QByteArray bytes;
};

OutputPane::OutputPane(std::shared_ptr<const LaunchedProgram> program)
    : m_program(std::move(program)), m_status(plainLabel(tr("Running"))), m_text(new QPlainTextEdit),
      m_show(addAction(tr("Show the Program's &Output"), QKeySequence(Qt::CTRL | Qt::Key_J))),
      m_terminate(addAction(tr("&End the Program"), this, [this] { m_program->terminate(); }))
{
    m_text->setAccessibleName(tr("The program's output"));
    m_text->setReadOnly(true);
    m_text->setUndoRedoEnabled(false);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_text->setMaximumBlockCount(mostOutputLines);
    m_text->setPlaceholderText(tr("No output yet."));
    m_show->setCheckable(true);
    m_show->setChecked(true);
    connect(m_show, &QAction::toggled, this, [this](bool shows) {
        m_text->setVisible(shows);
        setMaximumHeight(shows ? QWIDGETSIZE_MAX : layout()->itemAt(0)->sizeHint().height());
    });

    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(makeHeading());
    layout->addWidget(m_text, 1);

    connect(&m_timer, &QTimer::timeout, this, &OutputPane::read);
    m_timer.start(std::chrono::milliseconds(200));
}

QLayout *OutputPane::makeHeading()
{
    auto *file = new ElidedLabel;
    file->setFullText(pathText(m_program->outputFile()));
    QToolButton *terminate = toolButton(m_terminate);
    setRole(*terminate, "link");
    connect(m_terminate, &QAction::visibleChanged, terminate, &QWidget::hide);
    m_terminate->setToolTip(tr("Sends it SIGTERM. Closing the window leaves it running."));
    QToolButton *fold = toolButton(m_show);
    fold->setIconSize({12, 12});
    setRole(*fold, "fold");
    const auto showFold = [this] { m_show->setIcon(icon(m_show->isChecked() ? "down" : "up")); };
    showFold();
    connect(m_show, &QAction::toggled, this, showFold);

    auto *row = new QHBoxLayout;
    row->setContentsMargins(10, 2, 4, 2);
    row->setSpacing(12);
    row->addWidget(plainLabel(tr("Output"), "heading"));
    row->addWidget(m_status);
    row->addWidget(file, 1);
    row->addWidget(terminate);
    row->addWidget(fold);
    return row;
}

QString OutputPane::status() const
{
    return m_status->text();
}

QSize OutputPane::sizeHint() const
{
    return {0, 7 * fontMetrics().height()};
}

void OutputPane::read()
{
    if (!isVisible() || window()->isMinimized() || m_reading.isRunning())
        return;
    m_reading.start(
        [program = m_program, position = m_position](const std::stop_token &) {
            Piece piece{program->waitStatus(), position};
            if (QFile file(pathText(program->outputFile())); file.open(QIODevice::ReadOnly)) {
                piece.position = std::max(position, file.size() - mostBytesAtOnce);
                piece.bytes = file.seek(piece.position) ? file.read(mostBytesAtOnce) : QByteArray();
            }
            return piece;
        },
        [this](const Piece &piece) {
            append(piece);
            if (!piece.waitStatus)
                return;
            m_timer.stop();
            m_terminate->setVisible(false);
            m_text->setPlaceholderText(tr("No output."));
            m_status->setText(endingInWords(*piece.waitStatus));
            setRole(*m_status, *piece.waitStatus == 0 ? "" : "error");
        });
}

void OutputPane::append(const Piece &piece)
{
    static const QRegularExpression terminalCodes(R"(\x1b\[[0-?]*[ -/]*[@-~]|\r(?=\n)|[\x00-\x08\x0b\x0c\x0e-\x1f])");
    QString text = QString(m_decoder(piece.bytes)).remove(terminalCodes);
    if (piece.position > m_position)
        text.prepend(tr("\n[… the file has what is left out here]\n"));
    m_position = piece.position + piece.bytes.size();
    if (text.isEmpty())
        return;

    QScrollBar &scroll = *m_text->verticalScrollBar();
    const bool wasAtEnd = scroll.value() == scroll.maximum();
    QTextCursor end(m_text->document());
    end.movePosition(QTextCursor::End);
    if (end.positionInBlock() > longestOutputLine)
        end.insertBlock();
    end.insertText(text);
    if (wasAtEnd)
        scroll.setValue(scroll.maximum());
}

} // namespace wideshot
