#include "views/profile/metric_chooser.h"

#include "model/metric.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"

#include <QComboBox>

namespace wideshot {

QWidget *metricChooser(Viewport &viewport)
{
    const std::span<const Metric> metrics = metricsOf(viewport.trace());
    if (metrics.size() == 1)
        return nullptr;
    auto *chooser = new QComboBox;
    chooser->setAccessibleName(QComboBox::tr("Metric"));
    chooser->setToolTip(QComboBox::tr("The metric of the profile and the flame graph"));
    chooser->setMaximumWidth(240);
    for (const Metric &metric : metrics)
        chooser->addItem(plainText(metric.name));
    const auto show = [chooser, &viewport] { chooser->setCurrentIndex(static_cast<int>(viewport.state().metric)); };
    show();
    QObject::connect(&viewport, &Viewport::metricChanged, chooser, show);
    QObject::connect(chooser, &QComboBox::activated, &viewport,
                     [&viewport](int index) { viewport.setMetric(static_cast<MetricId>(index)); });
    return chooser;
}

} // namespace wideshot
