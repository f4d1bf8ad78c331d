#include "app/window/picture_choices.h"

#include "app/window/settings.h"

#include <algorithm>

namespace wideshot {
namespace {

constexpr auto pictureChoicesKey = "pictureExport";

template <typename Enum>
Enum storedChoice(const QVariant &value, Enum last)
{
    return static_cast<Enum>(std::clamp(value.toInt(), 0, static_cast<int>(last)));
}

} // namespace

PictureChoices PictureChoices::remembered(const QString &name)
{
    const QVariantMap stored = setting(pictureChoicesKey).toMap();
    const auto flag = [&](const char *key) {
        return stored.contains(key) ? std::optional(stored[key].toBool()) : std::nullopt;
    };
    PictureChoices choices{
        .format = storedChoice(stored["format"], PictureFormat::Pdf),
        .style = {.isDark = flag("dark"), .isPrintSafe = flag("printSafe"), .showsLegend = flag("legend") != false}};
    if (stored.contains("width")) {
        choices.page = {stored["width"].toDouble(), stored["height"].toDouble(),
                        storedChoice(stored["unit"], LengthUnit::Inches), stored["dpi"].toDouble(),
                        stored["text"].toDouble()};
    }
    if (const QString title = stored["title"].toString();
        stored.contains("title") && (title.isEmpty() || stored["titleOf"] == name))
        choices.style.heading = title;
    return choices;
}

void PictureChoices::remember(const QString &name) const
{
    QVariantMap stored{{"format", static_cast<int>(format)}, {"legend", style.showsLegend}};
    if (page) {
        stored.insert(QVariantMap{{"width", page->width},
                                  {"height", page->height},
                                  {"unit", static_cast<int>(page->unit)},
                                  {"dpi", page->dpi},
                                  {"text", page->textPoints.value_or(PicturePage::printPoints)}});
    }
    if (style.isDark)
        stored["dark"] = *style.isDark;
    if (style.isPrintSafe)
        stored["printSafe"] = *style.isPrintSafe;
    if (style.heading)
        stored.insert(QVariantMap{{"title", *style.heading}, {"titleOf", name}});
    setSetting(pictureChoicesKey, stored);
}

} // namespace wideshot
