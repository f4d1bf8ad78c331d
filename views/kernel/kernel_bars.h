#pragma once

#include "model/analysis/kernel_search.h"
#include "views/common/view_state.h"
#include "views/profile/bar_list.h"

#include <optional>
#include <stop_token>
#include <vector>

namespace wideshot {

// Each user function's time in user mode and in each kernel group, the most kernel time first. A run without groups
// is split by its symbols; one with no user functions has a bar for each routine. Immutable.
class KernelBars
{
public:
    // Throws Cancelled.
    KernelBars(ViewState state, const Scope &scope, Children children, const NameSet *names = nullptr,
               const std::stop_token &stop = {});

    [[nodiscard]] std::size_t rowCount() const { return m_rows.size(); }
    [[nodiscard]] const Theme &theme() const { return m_state.theme; }
    [[nodiscard]] const std::vector<std::string> &notes() const { return m_notes; }
    [[nodiscard]] KernelSubject subjectOf(std::size_t row) const { return {m_rows[row].name, !m_rows[row].name}; }
    [[nodiscard]] QString labelOf(std::size_t row) const { return labelOf(m_rows[row]); }
    // Rich text.
    [[nodiscard]] QString toolTip(std::size_t index) const;

    // The legend and the headings.
    [[nodiscard]] int headHeight(const QFontMetrics &metrics, int width) const;
    [[nodiscard]] std::size_t rowsIn(QSize size, const QFontMetrics &metrics) const;
    // As many rows as fit, from `first` on, in the painter's font.
    void paint(QPainter &painter, const QRect &area, std::size_t first, bool isStretched) const;

private:
    struct Part
    {
        QString name;
        QString text; // with its meaning
        QRgb colour = 0;
        bool isUsed = false;
    };
    struct Row
    {
        std::optional<NameId> name; // none for the time outside functions
        std::optional<Time> time;
        std::optional<Time> inKernel;
        std::vector<Time> amounts; // by part; the first is all that is not the kernel's
    };

    void addParts(const KernelProfile &profile);
    void addFunction(const KernelProfile &profile, std::optional<NameId> name, const KernelSplit &split);
    [[nodiscard]] QString labelOf(const Row &row) const;
    void addRoutines(const Scope &scope);
    [[nodiscard]] BarRow barOf(const Row &row) const;
    // The parts that each line of the legend has.
    [[nodiscard]] std::vector<std::vector<const Part *>> legendLines(const QFontMetrics &metrics, int width) const;

    ViewState m_state;
    QStringList m_headings;
    std::vector<Part> m_parts;
    std::vector<Row> m_rows;
    Time m_longest = 0;
    std::vector<std::string> m_notes;
};

} // namespace wideshot
