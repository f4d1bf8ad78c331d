#include "views/output/xlsx_file.h"

#include "model/memory/spill_file.h"
#include "model/progress.h"
#include "views/output/output_file.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <xlsxwriter.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <future>
#include <utility>

namespace wideshot {
namespace {

// With OpenSSL, which it brings, linking to it would slow the start of every command.
void *findInXlsxWriter(const char *name)
{
    static void *const library = ::dlopen("libxlsxwriter.so." LXW_SOVERSION, RTLD_LAZY | RTLD_LOCAL);
    void *const function = library != nullptr ? ::dlsym(library, name) : nullptr;
    if (function == nullptr)
        throw OutputError("XLSX needs libxlsxwriter.so." LXW_SOVERSION ". Install it, or write CSV.");
    return function;
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage, bugprone-macro-parentheses): it needs a name both as text and as code
#define WIDESHOT_FIND(name) reinterpret_cast<decltype(&name)>(findInXlsxWriter(#name))

struct XlsxWriter
{
    decltype(&workbook_new_opt) create = WIDESHOT_FIND(workbook_new_opt);
    decltype(&workbook_close) close = WIDESHOT_FIND(workbook_close);
    decltype(&workbook_add_worksheet) addSheet = WIDESHOT_FIND(workbook_add_worksheet);
    decltype(&workbook_add_format) addFormat = WIDESHOT_FIND(workbook_add_format);
    decltype(&format_set_num_format) setNumbers = WIDESHOT_FIND(format_set_num_format);
    decltype(&format_set_bold) setBold = WIDESHOT_FIND(format_set_bold);
    decltype(&format_set_bottom) setBottom = WIDESHOT_FIND(format_set_bottom);
    decltype(&format_set_align) setAlign = WIDESHOT_FIND(format_set_align);
    decltype(&format_set_indent) setIndent = WIDESHOT_FIND(format_set_indent);
    decltype(&format_set_text_wrap) setWrap = WIDESHOT_FIND(format_set_text_wrap);
    decltype(&worksheet_freeze_panes) freeze = WIDESHOT_FIND(worksheet_freeze_panes);
    decltype(&worksheet_set_column) setColumn = WIDESHOT_FIND(worksheet_set_column);
    decltype(&worksheet_autofilter) addFilter = WIDESHOT_FIND(worksheet_autofilter);
    decltype(&worksheet_write_number) writeNumber = WIDESHOT_FIND(worksheet_write_number);
    decltype(&worksheet_write_string) writeString = WIDESHOT_FIND(worksheet_write_string);
    decltype(&lxw_strerror) errorText = WIDESHOT_FIND(lxw_strerror);
};

#undef WIDESHOT_FIND

// The library prints numbers with printf, which under the window's locale may give a decimal comma.
class PlainNumbers
{
public:
    PlainNumbers() : m_before(uselocale(plainLocale())) {}
    ~PlainNumbers() { uselocale(m_before); }
    PlainNumbers(const PlainNumbers &) = delete;
    PlainNumbers &operator=(const PlainNumbers &) = delete;

private:
    static locale_t plainLocale()
    {
        static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
        return plain;
    }

    locale_t m_before;
};

// A spreadsheet reads "_x0041_" as "A".
bool startsWithCharacterCode(std::string_view text)
{
    return text.size() >= 7 && text.starts_with("_x") && text[6] == '_' &&
           std::ranges::all_of(text.substr(2, 4), absl::ascii_isxdigit);
}

// Says whether all of it fits a cell, which counts in UTF-16.
bool spellForCell(std::string_view text, std::string &spelled)
{
    constexpr std::size_t mostUnits = 32'767;
    constexpr std::string_view underscoreCode = "_x005F_";
    spelled.clear();
    std::size_t units = 0;
    std::size_t beforeLast = 0; // the bytes that leave room for an ellipsis
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        const bool isCode = byte == '_' && startsWithCharacterCode(text.substr(at));
        if ((byte & 0xC0) != 0x80) {
            beforeLast = units < mostUnits ? spelled.size() : beforeLast;
            units += isCode ? underscoreCode.size() : byte >= 0xF0 ? 2 : 1;
        }
        if (units > mostUnits) {
            spelled.replace(beforeLast, std::string::npos, "…");
            return false;
        }
        if (isCode)
            spelled += underscoreCode;
        else
            spelled += text[at];
    }
    return true;
}

} // namespace

struct XlsxFile::Parts
{
    Parts() = default;
    Parts(const Parts &) = delete;
    Parts &operator=(const Parts &) = delete;
    ~Parts()
    {
        if (book != nullptr) { // only closing frees all of it
            dropRows();
            library.close(book);
        }
        for (const int descriptor : sheetRows)
            ::close(descriptor);
        if (packed >= 0)
            ::close(packed);
    }

    void openPacked()
    {
        for (const std::string &each : temporaryFolders()) {
            std::string name = each + "/wideshot-XXXXXX";
            if (packed = each.empty() ? -1 : mkostemp(name.data(), O_CLOEXEC); packed >= 0) {
                unlink(name.c_str());
                folder = each;
                return;
            }
        }
        throw OutputError("XLSX needs a temporary folder. Set TMPDIR to one that can be written.");
    }

    // The library then has next to nothing to pack.
    void dropRows() const
    {
        for (const int descriptor : sheetRows) {
            lseek(descriptor, 0, SEEK_SET);
            [[maybe_unused]] const int failed = ftruncate(descriptor, 0);
        }
    }

    [[noreturn]] void failForRoom() const
    {
        throw OutputError(
            fmt::format("the workbook does not fit {}. Set TMPDIR to a folder with room, or write CSV.", folder));
    }

    void check(lxw_error error) const
    {
        if (error != LXW_NO_ERROR)
            throw OutputError(fmt::format("cannot make the workbook in {}: {}", folder, library.errorText(error)));
    }

    const XlsxWriter library;
    const PlainNumbers numbers;
    std::string folder;
    int packed = -1;
    lxw_workbook *book = nullptr;
    lxw_worksheet *sheet = nullptr;
    std::vector<lxw_format *> formats;
    std::vector<int> sheetRows; // duplicates of the library's descriptors, which it closes when it likes
    std::uintmax_t rowBytes = 0;
    std::uintmax_t largestSheet = 0;
    std::string spelled;
};

XlsxFile::XlsxFile() : m_parts(std::make_unique<Parts>())
{
    m_parts->openPacked();
    lxw_workbook_options options{.constant_memory = LXW_TRUE, .tmpdir = m_parts->folder.data()};
    m_parts->book = m_parts->library.create(fmt::format("/proc/self/fd/{}", m_parts->packed).c_str(), &options);
    if (m_parts->book == nullptr)
        throw std::bad_alloc();
}

XlsxFile::~XlsxFile() = default;

XlsxFile::StyleId XlsxFile::addStyle(const Style &style)
{
    const XlsxWriter &library = m_parts->library;
    lxw_format *format = library.addFormat(m_parts->book);
    if (format == nullptr)
        throw std::bad_alloc();
    if (!style.numbers.empty())
        library.setNumbers(format, style.numbers.c_str());
    library.setIndent(format, style.indent);
    if (style.isHeader) {
        library.setBold(format);
        library.setBottom(format, LXW_BORDER_THIN);
    }
    if (style.isRightAligned)
        library.setAlign(format, LXW_ALIGN_RIGHT);
    if (style.wraps)
        library.setWrap(format);
    m_parts->formats.push_back(format);
    return m_parts->formats.size() - 1;
}

void XlsxFile::beginSheet(const std::string &name)
{
    m_parts->sheet = m_parts->library.addSheet(m_parts->book, name.c_str());
    if (m_parts->sheet == nullptr)
        m_parts->check(LXW_ERROR_CREATING_TMPFILE);
    m_parts->sheetRows.push_back(fcntl(fileno(m_parts->sheet->optimize_tmpfile), F_DUPFD_CLOEXEC, 0));
    m_parts->library.freeze(m_parts->sheet, 1, 0);
}

void XlsxFile::writeNumber(std::uint32_t row, std::size_t column, double number, StyleId style)
{
    m_parts->check(m_parts->library.writeNumber(m_parts->sheet, row, static_cast<lxw_col_t>(column), number,
                                                m_parts->formats[style]));
}

bool XlsxFile::writeText(std::uint32_t row, std::size_t column, std::string_view text, StyleId style)
{
    const bool isWhole = spellForCell(text, m_parts->spelled);
    m_parts->check(m_parts->library.writeString(m_parts->sheet, row, static_cast<lxw_col_t>(column),
                                                m_parts->spelled.c_str(), m_parts->formats[style]));
    return isWhole;
}

void XlsxFile::endSheet(std::uint32_t lastRow, std::span<const std::size_t> widths)
{
    Parts &parts = *m_parts;
    lxw_col_t column = 0;
    for (const std::size_t width : widths) {
        parts.check(parts.library.setColumn(parts.sheet, column, column, static_cast<double>(width), nullptr));
        ++column;
    }
    if (lastRow > 1 && column > 1)
        parts.check(parts.library.addFilter(parts.sheet, 0, 0, lastRow, column - 1));
    // The library does not look whether its writing has failed.
    FILE *rows = parts.sheet->optimize_tmpfile;
    if (fflush(rows) != 0 || ferror(rows) != 0)
        parts.failForRoom();
    const auto bytes = static_cast<std::uintmax_t>(ftell(rows));
    parts.rowBytes += bytes;
    parts.largestSheet = std::max(parts.largestSheet, bytes);
}

void XlsxFile::finish(absl::FunctionRef<void(std::string_view)> write, const std::stop_token &stop)
{
    constexpr std::size_t pieceBytes = std::size_t{1} << 20;
    Parts &parts = *m_parts;
    // Nor does it when it copies a sheet before packing it, and would pack what fitted.
    std::error_code unknown;
    if (std::filesystem::space(parts.folder, unknown).available <
        parts.largestSheet + (parts.rowBytes / 4) + pieceBytes)
        parts.failForRoom();
    parts.book->options.use_zip64 = parts.rowBytes > std::numeric_limits<std::int32_t>::max();

    std::future<lxw_error> packing = std::async(std::launch::async, [&parts] {
        const PlainNumbers numbers;
        return parts.library.close(std::exchange(parts.book, nullptr));
    });
    while (packing.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
        if (stop.stop_requested())
            parts.dropRows();
    }
    parts.check(packing.get());

    std::string piece(pieceBytes, '\0');
    for (ssize_t size = 0; (size = read(parts.packed, piece.data(), piece.size())) != 0;) {
        throwIfStopped(stop);
        if (size < 0)
            parts.check(LXW_ERROR_READING_TMPFILE);
        write({piece.data(), static_cast<std::size_t>(size)});
    }
}

} // namespace wideshot
