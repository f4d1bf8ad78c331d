#pragma once

#include <QPaintEngine>
#include <QPainter>
#include <QWidget>

namespace wideshot {

// Collects the text that is painted on it, and so what is left once styles have read markup and mnemonics.
class TextCanvas : public QPaintDevice, private QPaintEngine
{
public:
    TextCanvas() : QPaintEngine(AllFeatures) {}

    [[nodiscard]] QPaintEngine *paintEngine() const override { return const_cast<TextCanvas *>(this); }

    QString text;

private:
    [[nodiscard]] int metric(PaintDeviceMetric which) const override
    {
        if (which == PdmDevicePixelRatio || which == PdmDevicePixelRatioScaled)
            return which == PdmDevicePixelRatio ? 1 : static_cast<int>(devicePixelRatioFScale());
        const QImage usual(1, 1, QImage::Format_RGB32);
        return which == PdmWidth || which == PdmHeight ? 4000 : which == PdmDepth ? 32 : usual.logicalDpiY();
    }
    bool begin(QPaintDevice *) override { return true; }
    bool end() override { return true; }
    [[nodiscard]] Type type() const override { return User; }
    void updateState(const QPaintEngineState &) override {}
    void drawPixmap(const QRectF &, const QPixmap &, const QRectF &) override {}
    void drawImage(const QRectF &, const QImage &, const QRectF &, Qt::ImageConversionFlags) override {}
    void drawPath(const QPainterPath &) override {}
    void drawPolygon(const QPointF *, int, PolygonDrawMode) override {}
    void drawTextItem(const QPointF &, const QTextItem &item) override { text += item.text(); }
};

inline QString paintedText(QWidget &widget)
{
    TextCanvas canvas;
    QPainter painter(&canvas);
    widget.render(&painter);
    painter.end();
    return canvas.text;
}

} // namespace wideshot
