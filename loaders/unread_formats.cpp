#include "loaders/unread_formats.h"

#include "loaders/chrome_json/syntax.h"
#include "model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace wideshot {
namespace {

struct UnreadFormat
{
    std::string_view name;
    std::string_view way;

    [[nodiscard]] std::string cause() const { return fmt::format("it is {}, which is not read. {}", name, way); }
};

constexpr std::string_view traceGpuAgain = "For GPU kernels, export a Chrome trace from PyTorch's profiler, or trace "
                                           "with Score-P and SCOREP_ENABLE_TRACING=true";

constexpr UnreadFormat perfData{
    "a perf.data file",
    "Fold its stacks with FlameGraph, 'perf script | stackcollapse-perf.pl > run.folded', and open that"};
constexpr UnreadFormat paraver{"a Paraver trace", "Run the program again under 'wideshot record', or with Score-P and "
                                                  "SCOREP_ENABLE_TRACING=true for OTF2"};
constexpr UnreadFormat nsightReport{
    "an Nsight Systems report",
    "Export it with 'nsys export --type sqlite', and turn that into Chrome JSON with a script such as nsys2json"};
constexpr UnreadFormat nsightExport{"an SQLite export of Nsight Systems",
                                    "Turn it into Chrome JSON with a script such as nsys2json"};
constexpr UnreadFormat nsightCompute{"an Nsight Compute report", traceGpuAgain};
constexpr UnreadFormat nvprof{"a profile from nvprof", traceGpuAgain};
constexpr UnreadFormat sqlite{"an SQLite database",
                              "Have the tool that wrote it write Chrome JSON, a Perfetto trace or OTF2"};
constexpr UnreadFormat hpcToolkit{"HPCToolkit's data",
                                  "Run the program again under 'wideshot record', or with Score-P or TAU"};
constexpr UnreadFormat otf1{"an OTF 1 trace", "Trace again with Score-P, VampirTrace's successor, which writes OTF2"};
constexpr UnreadFormat slog1{"an SLOG 1 log",
                             "Open the CLOG file that it was made from, or log with MPE_LOG_FORMAT=CLOG"};
constexpr UnreadFormat cube3{"a CUBE 3 profile", "Convert it with 'cube3to4', and open the .cubex file"};
constexpr UnreadFormat xplane{"an XPlane profile of TensorFlow or JAX",
                              "Open the trace.json.gz beside it, which JAX writes with create_perfetto_trace=True"};
constexpr UnreadFormat pprof{
    "a pprof profile",
    "Fold its stacks with FlameGraph, 'go tool pprof -raw FILE | stackcollapse-go.pl > run.folded', and open that"};
constexpr UnreadFormat traceCmd{"a trace-cmd recording", "Record the kernel's work with 'wideshot record --kernel'"};

bool holds(std::string_view head, std::string_view part)
{
    return head.find(part) != std::string_view::npos;
}

const UnreadFormat *formatOfHead(std::string_view head)
{
    using namespace std::string_view_literals;
    static constexpr auto signatures = std::to_array<std::pair<std::string_view, const UnreadFormat *>>({
        {"PERFILE2", &perfData},
        {"2ELIFREP", &perfData},
        {"PERFFILE", &perfData},
        {"#Paraver", &paraver},
        {"NVIDIA Tegra Profiler Report", &nsightReport},
        {"NVR\0"sv, &nsightCompute},
        {"HPCTOOLKIT", &hpcToolkit},
        {"HPCRUN-", &hpcToolkit},
        {"HPCPROF-", &hpcToolkit},
        {"\x17\x08\x44tracing", &traceCmd},
    });
    for (const auto &[signature, format] : signatures) {
        if (head.starts_with(signature))
            return format;
    }
    if (head.starts_with("SQLite format 3\0"sv)) {
        if (holds(head, "StringIds") || holds(head, "TARGET_INFO_"))
            return &nsightExport;
        return holds(head, "CUPTI_ACTIVITY_KIND") ? &nvprof : &sqlite;
    }
    if (head.starts_with("<?xml") && holds(head, "<HPCToolkitExperiment"))
        return &hpcToolkit;
    return head.starts_with("<?xml") && holds(head, "<cube version=\"3") ? &cube3 : nullptr;
}

} // namespace

bool beginsLikeSavedView(std::string_view head)
{
    constexpr std::size_t mostRead = 4096;
    head = head.substr(0, mostRead).substr(chrome::skipSpace(head.substr(0, mostRead), 0));
    const std::size_t key =
        head.starts_with('{') ? head.find(fmt::format("\"{}\"", savedViewKey)) : std::string_view::npos;
    // A tool may have sorted the keys, but in a trace this would be an event's name.
    return key != std::string_view::npos && !holds(head.substr(0, key), "\"traceEvents\"") && !holds(head, "\"ph\":");
}

std::optional<std::string> unreadByContent(std::string_view head)
{
    if (beginsLikeSavedView(head))
        return "it is a saved view, which opens only from a file that is named, and not packed";
    const UnreadFormat *format = formatOfHead(head);
    return format != nullptr ? std::optional(format->cause()) : std::nullopt;
}

std::optional<std::string> unreadByName(const std::filesystem::path &path, std::string_view head)
{
    static constexpr auto endings = std::to_array<std::pair<std::string_view, const UnreadFormat *>>({
        {".nsys-rep", &nsightReport},
        {".qdrep", &nsightReport},
        {".qdstrm", &nsightReport},
        {".prv", &paraver},
        {".pcf", &paraver},
        {".mpit", &paraver},
        {".mpits", &paraver},
        {".otf", &otf1},
        {".slog", &slog1},
        {".xplane.pb", &xplane},
        {".pprof", &pprof},
    });
    // A font is NAME.otf too.
    if (head.empty() || head.starts_with("OTTO"))
        return std::nullopt;
    const std::string name = path.extension() == ".gz" ? path.stem() : path.filename();
    for (const auto &[ending, format] : endings) {
        if (name.ends_with(ending))
            return format->cause();
    }
    // Its table of strings names what was sampled, and the unit.
    if (holds(head, "\x32\x07samples\x32\x05\x63ount") || holds(head, "\x32\x03\x63pu\x32\x0bnanoseconds"))
        return pprof.cause();
    return std::nullopt;
}

std::string whyUnknown(std::string_view text)
{
    constexpr std::size_t longestQuote = 40;
    if (text.empty())
        return "it is empty";
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        return "it is UTF-16 text, which must be saved as UTF-8 first";
    if (text.starts_with("7z\xbc\xaf") || text.starts_with("Rar!\x1a"))
        return "it is an archive, but neither tar nor zip, and must be unpacked first";
    if (chrome::startsLikeJson(text))
        return R"(it is JSON, but has neither "traceEvents" nor events with a "ph")";
    if (holds(text, {"\0", 1}))
        return "it is binary, and of no known format";
    const std::string_view line = text.substr(0, std::min(text.find_first_of("\r\n"), longestQuote));
    return fmt::format("it begins with \"{}\", as no known format does", validUtf8(line));
}

} // namespace wideshot
