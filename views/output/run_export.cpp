#include "views/output/run_export.h"

#include "model/progress.h"
#include "views/output/chrome_json_writer.h"
#include "views/output/output_file.h"

#include <absl/strings/ascii.h>
#include <isa-l/igzip_lib.h>

namespace wideshot {
namespace {

class GzipStream
{
public:
    explicit GzipStream(OutputFile &file) : m_file(file)
    {
        isal_deflate_init(m_stream.get());
        m_stream->gzip_flag = IGZIP_GZIP;
        m_stream->level = 2;
        m_stream->level_buf = m_workspace.data();
        m_stream->level_buf_size = static_cast<std::uint32_t>(m_workspace.size());
    }

    void write(std::string_view text, bool isLast)
    {
        // ISA-L only reads it.
        m_stream->next_in = reinterpret_cast<std::uint8_t *>(const_cast<char *>(text.data()));
        m_stream->avail_in = static_cast<std::uint32_t>(text.size());
        m_stream->end_of_stream = isLast ? 1 : 0;
        while (m_stream->avail_in > 0 || (isLast && m_stream->internal_state.state != ZSTATE_END)) {
            m_stream->next_out = reinterpret_cast<std::uint8_t *>(m_packed.data());
            m_stream->avail_out = static_cast<std::uint32_t>(m_packed.size());
            if (isal_deflate(m_stream.get()) != COMP_OK)
                throw OutputError("The output could not be compressed. Write it as .json.");
            m_file.write({m_packed.data(), m_packed.size() - m_stream->avail_out});
        }
    }

private:
    OutputFile &m_file;
    std::unique_ptr<isal_zstream> m_stream = std::make_unique<isal_zstream>();
    std::vector<std::uint8_t> m_workspace = std::vector<std::uint8_t>(ISAL_DEF_LVL2_DEFAULT);
    std::vector<char> m_packed = std::vector<char>(std::size_t{1} << 18);
};

} // namespace

bool canExportRun(const Trace &trace)
{
    return !trace.storedProfile && !trace.storedBreakdown;
}

std::optional<RunFormat> runFormatOf(const std::filesystem::path &path)
{
    const std::string name = absl::AsciiStrToLower(path.filename().native());
    if (name.ends_with(".json"))
        return RunFormat::Json;
    return name.ends_with(".json.gz") ? std::optional(RunFormat::GzippedJson) : std::nullopt;
}

std::vector<std::string> exportRun(const Cut &cut, RunFormat format, const std::filesystem::path &path,
                                   const std::stop_token &stop, Progress &progress)
{
    refuseToReplace(path, cut.trace());
    if (cut.isEmpty())
        throw OutputError(path.string() +
                          " was not written: that part of the run holds no events. Choose a wider one.");
    OutputFile file(path);
    std::optional<GzipStream> gzip;
    if (format == RunFormat::GzippedJson)
        gzip.emplace(file);
    const auto write = [&](std::string_view text) { gzip ? gzip->write(text, false) : file.write(text); };
    std::vector<std::string> losses = cut.losses();
    std::ranges::move(writeChromeJson(cut, write, stop, progress), std::back_inserter(losses));
    if (gzip)
        gzip->write("", true);
    throwIfStopped(stop);
    file.commit();
    return losses;
}

} // namespace wideshot
