#include "app/window/picture_preview.h"

#include "views/common/theme.h"

#include <QPainter>

namespace wideshot {

PicturePreview::PicturePreview(PictureMaker maker) : m_maker(std::move(maker))
{
    constexpr int typingMilliseconds = 60;
    setAccessibleName(tr("Preview"));
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    m_delay.setSingleShot(true);
    m_delay.setInterval(typingMilliseconds);
    connect(&m_delay, &QTimer::timeout, this, &PicturePreview::draw);
    connect(&m_job, &LatestJob::failed, this, &PicturePreview::showText);
}

void PicturePreview::showPicture(QSize size, const PictureStyle &style, bool isGrey)
{
    m_size = size;
    m_style = style;
    m_isGrey = isGrey;
    m_text = tr("Drawing…");
    m_delay.start();
    update();
}

void PicturePreview::showText(const QString &text)
{
    m_delay.stop();
    m_job.cancel();
    m_size = {};
    m_image = {};
    m_text = text;
    update();
}

QRect PicturePreview::placeOf(QSize size) const
{
    QRect place(QPoint(), size.scaled(this->size().shrunkBy({12, 12, 12, 12}), Qt::KeepAspectRatio));
    place.moveCenter(rect().center());
    return place;
}

void PicturePreview::draw()
{
    const QSize shown = (placeOf(m_size).size() * devicePixelRatioF()).expandedTo({1, 1});
    // Text and thin lines reduce better than they are drawn small, unless the picture is huge.
    const qreal fitting = static_cast<qreal>(shown.width()) / m_size.width();
    const qreal ratio = fitting < 0.25 ? 4 * fitting : std::ceil(fitting);
    m_job.start(
        [picture = m_maker(m_size, ratio, m_style), ratio, shown, isGrey = m_isGrey](const std::stop_token &stop) {
            const QImage image =
                renderPicture(picture, ratio, stop).scaled(shown, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
            return isGrey ? image.convertToFormat(QImage::Format_Grayscale8) : image;
        },
        [this](QImage image) {
            m_image = std::move(image);
            update();
        });
}

void PicturePreview::paintEvent(QPaintEvent * /*event*/)
{
    QPainter painter(this);
    painter.fillRect(rect(), withAlpha(palette().color(QPalette::Text), 0.14F));
    if (m_image.isNull())
        painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, m_text);
    else
        painter.drawImage(placeOf(m_image.size()), m_image);
}

void PicturePreview::resizeEvent(QResizeEvent * /*event*/)
{
    if (!m_size.isEmpty())
        m_delay.start();
}

} // namespace wideshot
