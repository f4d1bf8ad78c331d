#pragma once

#include "model/analysis/source_place.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/details/details.h"

namespace wideshot {

// Fills Details from the top, and makes their text plain.
class DetailsWriter
{
public:
    void start(std::string_view kind, const QString &title, std::optional<QRgb> colour = {})
    {
        m_details = {plainText(kind), title, colour};
        section("");
    }

    void section(std::string_view title) { m_details.sections.push_back({plainText(title)}); }

    void add(std::string_view key, std::string_view value, Selection link = {})
    {
        m_details.sections.back().facts.push_back({plainText(key), plainText(value), std::move(link)});
    }

    void addCount(std::string_view key, std::uint64_t count)
    {
        if (count > 0)
            add(key, formatCount(static_cast<std::int64_t>(count)));
    }

    void addSource(const SourcePlace &place)
    {
        add(place.caller ? "Caller's source" : "Source", place.text());
        m_details.sections.back().facts.back().isSource = true;
    }

    [[nodiscard]] Details take()
    {
        std::erase_if(m_details.sections, [](const Details::Section &section) { return section.facts.empty(); });
        return std::move(m_details);
    }

private:
    Details m_details;
};

} // namespace wideshot
