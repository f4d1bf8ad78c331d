#pragma once

#include "views/common/latest_job.h"

#include <QStringDecoder>
#include <QTimer>
#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QToolButton;

namespace wideshot {

class LaunchedProgram;

// The latest output of a program that the window started, and how it ended. Its actions() are for the Record menu.
class OutputPane : public QWidget
{
    Q_OBJECT

public:
    explicit OutputPane(std::shared_ptr<const LaunchedProgram> program);

    // "Running", "Ended with status 3".
    [[nodiscard]] QString status() const;
    [[nodiscard]] QSize sizeHint() const override;

private:
    struct Piece;

    [[nodiscard]] QLayout *makeHeading();
    void read();
    void append(const Piece &piece);

    std::shared_ptr<const LaunchedProgram> m_program;
    QLabel *m_status;
    QPlainTextEdit *m_text;
    QAction *m_show;
    QAction *m_terminate;
    qint64 m_position = 0;
    QStringDecoder m_decoder{QStringDecoder::Utf8};
    QTimer m_timer;
    LatestJob m_reading;
};

} // namespace wideshot
