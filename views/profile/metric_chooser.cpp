#include "views/profile/metric_chooser.h"

#include "model/metric.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"

#include <QComboBox>

namespace wideshot {

QWidget *metricChooser(Viewport &viewport)
{
    if (metricsOf(viewport.trace()).size() == 1 && !viewport.trace().isGrowing)
        return nullptr;
    auto *chooser = new QComboBox;
    chooser->setAccessibleName(QComboBox::tr("Metric"));
    chooser->setToolTip(QComboBox::tr("The metric of the profile and the flame graph"));
    chooser->setMaximumWidth(240);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    const auto show = [chooser, &viewport] {
        const std::span<const Metric> metrics = metricsOf(viewport.trace());
        if (chooser->count() != std::ssize(metrics)) {
            chooser->clear();
            for (const Metric &metric : metrics)
                chooser->addItem(plainText(metric.name));
            if (chooser->parentWidget() != nullptr || metrics.size() == 1)
                chooser->setVisible(metrics.size() > 1);
        }
        chooser->setCurrentIndex(static_cast<int>(viewport.state().metric));
    };
    show();
    QObject::connect(&viewport, &Viewport::metricChanged, chooser, show);
    QObject::connect(&viewport, &Viewport::traceChanged, chooser, show);
    QObject::connect(chooser, &QComboBox::activated, &viewport,
                     [&viewport](int index) { viewport.setMetric(static_cast<MetricId>(index)); });
    return chooser;
}

} // namespace wideshot
