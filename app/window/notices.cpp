#include "app/window/notices.h"

#include "views/common/plain_lines.h"
#include "views/panel/controls.h"

#include <QBoxLayout>
#include <QEvent>
#include <QProgressBar>
#include <QPushButton>

namespace wideshot {
namespace {

using namespace std::chrono_literals;

constexpr int barSteps = 1000;
constexpr int noticeWidth = 560;

} // namespace

Notice::Notice(QWidget *parent)
    : QFrame(parent), m_text(plainLabel({})), m_bar(new QProgressBar), m_button(new QPushButton)
{
    m_text->setWordWrap(true);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_bar->setTextVisible(false);
    m_bar->setAccessibleName(tr("Progress"));
    auto *column = new QVBoxLayout;
    column->setSpacing(6);
    column->addWidget(m_text);
    column->addWidget(m_bar);
    auto *layout = new QHBoxLayout(this);
    layout->setSpacing(16);
    layout->addLayout(column, 1);
    layout->addWidget(m_button);
    hide();
    connect(m_button, &QPushButton::clicked, this, &Notice::dismissed);
    connect(&m_timer, &QTimer::timeout, this, [this] { m_status ? poll() : Q_EMIT dismissed(); });
}

void Notice::showProgress(std::function<Status()> status)
{
    hide();
    m_status = std::move(status);
    m_button->setText(tr("Cancel"));
    m_bar->show();
    takeShape("notice", true);
    m_timer.start(100ms);
}

void Notice::poll()
{
    const Status status = m_status();
    m_text->setText(plainLines(status.text));
    m_bar->setMaximum(status.total == 0 ? 0 : barSteps);
    if (status.total > 0)
        m_bar->setValue(static_cast<int>(std::min(status.done, status.total) * 1.0L / status.total * barSteps));
    show();
}

void Notice::showResult(const QString &text)
{
    showText(text);
    takeShape("result", false);
    show();
    m_timer.start(3s + (5s * text.count(u'\n')));
}

void Notice::showError(const QString &text)
{
    showText(text);
    m_button->setText(tr("Close"));
    takeShape("failure", true);
    show();
    m_timer.stop();
}

void Notice::showText(const QString &text)
{
    m_status = nullptr;
    m_text->setText(plainLines(text));
    m_bar->hide();
}

// Without a button, it is no larger than its text.
void Notice::takeShape(const char *role, bool hasButton)
{
    setRole(*this, role);
    setRole(*m_text, role);
    m_button->setVisible(hasButton);
    layout()->setContentsMargins(hasButton ? QMargins(16, 10, 10, 10) : QMargins(14, 7, 12, 7));
    const int textWidth = m_text->fontMetrics().size(0, m_text->text()).width();
    setFixedWidth(hasButton ? noticeWidth : std::min(textWidth + 30, noticeWidth));
}

QString Notice::text() const
{
    return m_text->text();
}

NoticeStack::NoticeStack(QWidget *parent) : QWidget(parent)
{
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    parent->installEventFilter(this);
    place();
}

Notice *NoticeStack::add()
{
    auto *notice = new Notice(this);
    layout()->addWidget(notice);
    layout()->setAlignment(notice, Qt::AlignHCenter);
    connect(notice, &Notice::dismissed, notice, &QObject::deleteLater);
    return notice;
}

void NoticeStack::place()
{
    int width = 0;
    for (const Notice *notice : findChildren<Notice *>())
        width = std::max(width, notice->isHidden() ? 0 : notice->maximumWidth());
    const int height = layout()->isEmpty() ? 0 : layout()->heightForWidth(width);
    const QSize room = parentWidget()->size();
    setGeometry((room.width() - width) / 2, room.height() - height - 20, width, height);
    raise();
}

bool NoticeStack::event(QEvent *event)
{
    if (event->type() == QEvent::LayoutRequest)
        place();
    return QWidget::event(event);
}

bool NoticeStack::eventFilter(QObject *, QEvent *event)
{
    if (event->type() == QEvent::Resize)
        place();
    return false;
}

} // namespace wideshot
