#pragma once

#include "views/common/latest_job.h"
#include "views/export/picture_export.h"

#include <QTimer>
#include <QWidget>

namespace wideshot {

// A picture as it will be written, fitted to the widget. It is painted on a worker.
class PicturePreview : public QWidget
{
    Q_OBJECT

public:
    explicit PicturePreview(PictureMaker maker);

    // `size` is in logical pixels. In grey, it is what a printer without colours makes of it.
    void showPicture(QSize size, const PictureStyle &style, bool isGrey);
    // In place of a picture.
    void showText(const QString &text);

    [[nodiscard]] const QImage &image() const { return m_image; }
    [[nodiscard]] bool isBusy() const { return m_delay.isActive() || m_job.isRunning(); }
    [[nodiscard]] QSize sizeHint() const override { return {640, 420}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return {320, 240}; }

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    void draw();
    [[nodiscard]] QRect placeOf(QSize size) const;

    PictureMaker m_maker;
    QSize m_size; // empty while there is a text
    PictureStyle m_style;
    bool m_isGrey = false;
    QImage m_image;
    QString m_text;
    QTimer m_delay;
    LatestJob m_job;
};

} // namespace wideshot
