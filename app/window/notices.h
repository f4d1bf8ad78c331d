#pragma once

#include <QFrame>
#include <QTimer>

#include <functional>

class QLabel;
class QProgressBar;
class QPushButton;

namespace wideshot {

// A card that shows how far some work has come, with a button to cancel it, and then how it ended.
class Notice : public QFrame
{
    Q_OBJECT

public:
    struct Status
    {
        QString text;
        std::uint64_t done = 0;
        std::uint64_t total = 0; // 0 if unknown
    };

    explicit Notice(QWidget *parent = nullptr);

    // Appears only if the work takes more than a moment.
    void showProgress(std::function<Status()> status);
    // Is dismissed by itself after some seconds.
    void showResult(const QString &text);
    void showError(const QString &text);
    [[nodiscard]] QString text() const;

Q_SIGNALS:
    // Cancelled, closed or timed out.
    void dismissed();

private:
    void poll();
    void showText(const QString &text);
    void takeShape(const char *role, bool hasButton);

    QLabel *m_text;
    QProgressBar *m_bar;
    QPushButton *m_button;
    std::function<Status()> m_status;
    QTimer m_timer;
};

// Floats notices over the bottom of a widget, so that they neither block nor move anything.
class NoticeStack : public QWidget
{
    Q_OBJECT

public:
    explicit NoticeStack(QWidget *parent);

    // It is deleted once dismissed, and with it any work that is its child.
    [[nodiscard]] Notice *add();

protected:
    bool event(QEvent *event) override;
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void place();
};

} // namespace wideshot
