#include "views/output/table_export.h"

#include "model/progress.h"
#include "model/short_name.h"
#include "model/text.h"
#include "views/output/output_file.h"
#include "views/output/table_layout.h"
#include "views/output/workbook.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <cmath>

namespace wideshot {
namespace {

constexpr std::size_t rowsPerPage = 16384;
// Far more than a page of ordinary rows takes.
constexpr std::size_t maxPageBytes = std::size_t{16} << 20;

struct Page
{
    std::uint64_t next = 0; // the first row that is not in the text
    std::uint64_t last = 0;
    std::string text;
};

// A fraction is shown only below a thousand.
std::string numberText(double value)
{
    const double size = std::abs(value);
    if (size < 1e18 && (size >= 1000 || value == std::trunc(value)))
        return formatCount(std::llround(value));
    return fmt::format("{:.4g}", value);
}

std::string integerText(std::int64_t value, CellType type)
{
    switch (type) {
    case CellType::Id:
        return std::to_string(value);
    case CellType::Seconds:
        return formatDuration(value);
    case CellType::Change:
        return (value > 0 ? "+" : "") + formatDuration(value);
    case CellType::Moment:
        return formatSeconds(value) + " s";
    case CellType::Bytes:
        return formatBytes(value);
    default:
        return formatCount(value);
    }
}

// Lays pages out on all cores, and writes them in order.
class PageWriter
{
public:
    PageWriter(const Table &table, const TableLayout &layout, absl::FunctionRef<void(std::string_view)> write,
               const std::stop_token &stop, Progress *progress)
        : m_table(table), m_layout(layout), m_write(write), m_stop(stop), m_progress(progress),
          m_pages(2 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()))
    {
    }

    void run()
    {
        using enum tbb::filter_mode;
        tbb::parallel_pipeline(
            m_pages.size(),
            tbb::make_filter<void, Page *>(serial_in_order, [this](tbb::flow_control &flow) { return take(flow); }) &
                tbb::make_filter<Page *, Page *>(parallel, [this](Page *page) { return fill(page); }) &
                tbb::make_filter<Page *, void>(serial_in_order, [this](Page *page) { flush(*page); }));
    }

private:
    // Pages leave the pipeline in order, so the one that comes round again is free.
    Page *take(tbb::flow_control &flow)
    {
        throwIfStopped(m_stop);
        if (m_taken >= m_table.rowCount()) {
            flow.stop();
            return nullptr;
        }
        Page &page = m_pages[m_taken / rowsPerPage % m_pages.size()];
        page.next = m_taken;
        page.last = m_taken = std::min(m_taken + rowsPerPage, m_table.rowCount());
        return &page;
    }

    Page *fill(Page *page) const
    {
        m_table.forEachRow(page->next, page->last - page->next, [&](const TableRow &row) {
            if (page->text.size() < maxPageBytes)
                m_layout.appendRow(page->text, row, page->next++);
        });
        return page;
    }

    // Also lays out the rows that were too long to be kept.
    void flush(Page &page)
    {
        m_table.forEachRow(page.next, page.last - page.next, [&](const TableRow &row) {
            if (page.text.size() >= maxPageBytes)
                writeText(page);
            m_layout.appendRow(page.text, row, page.next++);
        });
        writeText(page);
        if (m_progress)
            m_progress->advance(page.last - m_progress->done());
    }

    void writeText(Page &page)
    {
        throwIfStopped(m_stop);
        m_write(page.text);
        page.text.clear();
    }

    const Table &m_table;
    const TableLayout &m_layout;
    absl::FunctionRef<void(std::string_view)> m_write;
    const std::stop_token &m_stop;
    Progress *m_progress;
    std::vector<Page> m_pages;
    std::uint64_t m_taken = 0;
};

std::unique_ptr<TableLayout> layoutFor(const Table &table, TableFormat format, const std::stop_token &stop)
{
    if (format == TableFormat::Text)
        return textLayout(table, stop);
    if (format == TableFormat::Json)
        return jsonLayout(table);
    return separatedLayout(table, format == TableFormat::Csv ? ',' : '\t');
}

} // namespace

std::optional<TableFormat> tableFormatOf(const std::filesystem::path &path)
{
    const std::string suffix = absl::AsciiStrToLower(path.extension().native());
    if (suffix == ".txt")
        return TableFormat::Text;
    if (suffix == ".csv")
        return TableFormat::Csv;
    if (suffix == ".json")
        return TableFormat::Json;
    if (suffix == ".tsv")
        return TableFormat::Tabs;
    if (suffix == ".xlsx")
        return TableFormat::Xlsx;
    return std::nullopt;
}

std::string cellText(const Cell &cell, CellType type)
{
    if (const auto *text = std::get_if<std::string>(&cell))
        return printable(type == CellType::Name ? shortName(*text) : *text);
    if (const auto *integer = std::get_if<std::int64_t>(&cell))
        return integerText(*integer, type);
    if (const auto *number = std::get_if<double>(&cell); number && std::isfinite(*number))
        return type == CellType::Share ? formatShare(*number) : numberText(*number);
    return {};
}

void writeTable(const Table &table, TableFormat format, absl::FunctionRef<void(std::string_view)> write,
                const std::stop_token &stop, Progress *progress)
{
    if (format == TableFormat::Xlsx) {
        Workbook{.sheets = {{"Table", &table}}}.writeTo(write, stop, progress);
        return;
    }
    if (progress)
        progress->start(Progress::Phase::Reading, table.rowCount());
    const std::unique_ptr<TableLayout> layout = layoutFor(table, format, stop);
    write(layout->head());
    PageWriter(table, *layout, write, stop, progress).run();
    write(layout->tail());
}

void exportTable(const Table &table, TableFormat format, const std::filesystem::path &path, const std::stop_token &stop,
                 Progress *progress)
{
    OutputFile file(path);
    writeTable(table, format, [&](std::string_view text) { file.write(text); }, stop, progress);
    file.commit();
}

std::string tableText(const Table &table, TableFormat format, const std::stop_token &stop)
{
    std::string all;
    writeTable(table, format, [&](std::string_view text) { all += text; }, stop);
    return all;
}

} // namespace wideshot
