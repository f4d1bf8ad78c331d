#include "loaders/chrome_json/chrome_json_format.h"

#include "loaders/chrome_json/document_reader.h"
#include "loaders/chrome_json/layout.h"
#include "loaders/chrome_json/repair.h"
#include "loaders/input/chunks.h"

#include <deque>
#include <vector>

namespace wideshot {
namespace {

using namespace chrome;

constexpr PairingRules pairingRules{PairingRules::Leave::ClosesOwn, PairingRules::Unfinished::EndsWithSource,
                                    PairingRules::Order::Time};

constexpr ProblemKind laterVersion{
    "later_version",
    "A later Wideshot wrote the file. Only its standard fields were read, so ranks, sizes and kinds may be missing."};

// Each chunk is read ahead on the guess that it begins between two events, which is checked in its turn.
class JsonChunkDecoder final : public ChunkDecoder
{
public:
    JsonChunkDecoder(TraceBuilder &builder, std::deque<DocumentReader> &documents,
                     const std::vector<bool> &areConverted)
        : m_events(builder, areConverted), m_documents(documents)
    {
    }

    void decode(const Chunk &chunk) override
    {
        m_guess.reset();
        if (!chunk.isFirst && chunk.text().starts_with('{'))
            m_guess = m_events.read(chunk, 0, Start::Hopeful);
    }

    void commit(const Chunk &chunk) override { m_documents[chunk.file].take(chunk, m_guess, m_events); }

private:
    EventReader m_events;
    std::optional<EventsEnd> m_guess;
    std::deque<DocumentReader> &m_documents;
};

// What the file's first object is, be it in an array or not. An empty one or a title before it does not count.
ObjectKind kindOfFirstObject(std::string_view head)
{
    std::size_t position = skipSpace(head, 0);
    if (head.substr(position).starts_with('['))
        ++position;
    Probe probe{ObjectKind::Other, position};
    for (int tries = 0; tries < 4 && probe.kind == ObjectKind::Other; ++tries) {
        position = skipSeparators(head, probe.end);
        if (!head.substr(position).starts_with('{'))
            break;
        probe = probeObject(head, position);
    }
    return probe.kind;
}

bool isTrace(std::string_view head)
{
    const ObjectKind kind = kindOfFirstObject(head);
    if (kind == ObjectKind::Damaged)
        return head.find("\"traceEvents\"") != std::string_view::npos || head.find("\"ph\":") != std::string_view::npos;
    return kind == ObjectKind::Event || kind == ObjectKind::Document;
}

bool recognises(std::string_view head, const std::filesystem::path &path)
{
    const bool isNamedJson = path.filename().native().find(".json") != std::string::npos;
    return isTrace(head.substr(isNamedJson ? bannerSize(head) : 0));
}

bool mightBe(std::string_view head)
{
    head.remove_prefix(bannerSize(head));
    return isTrace(head) || kindOfFirstObject(head) == ObjectKind::Undecided;
}

// Other JSON is passed over, unless it ends before that is certain.
void reportProblems(const TraceFile &file, TraceBuilder &builder)
{
    if (!file.facts.isTrace && !file.facts.faults.has(Fault::Cut))
        return;
    file.facts.faults.report(builder, file.source());
    if (!file.hasEvents() && file.source().extent().isEmpty())
        builder.report(unusableFile, {.source = &file.source(), .note = "it holds no event"});
}

void load(std::span<const InputFile> files, LoadContext &context)
{
    loadChromeJson(files, context, ChunkRules().size);
}

} // namespace

void loadChromeJson(std::span<const InputFile> files, LoadContext &context, std::size_t chunkSize)
{
    TraceBuilder &builder = context.builder;
    std::vector<SourceWriter *> sources;
    std::deque<TraceFile> traceFiles;
    std::deque<DocumentReader> documents;
    std::vector<bool> areConverted;
    for (const InputFile &file : files) {
        const std::optional<int> version = convertedVersionOf(file.headIfReadable(context.stop));
        areConverted.push_back(version == knownConvertedVersion);
        sources.push_back(&builder.addSource({file.name(), std::string(chromeJsonFormat.id)},
                                             areConverted.back() ? PairingRules() : pairingRules));
        documents.emplace_back(traceFiles.emplace_back(builder, *sources.back()));
        if (areConverted.back())
            traceFiles.back().converted.emplace(builder, *sources.back());
        else if (version)
            builder.report(laterVersion, {.source = sources.back()});
    }
    const auto makeDecoder = [&] { return std::make_unique<JsonChunkDecoder>(builder, documents, areConverted); };
    readChunks(files, sources, {.lastCut = lastEventStart, .makeDecoder = makeDecoder, .size = chunkSize}, context);

    std::vector<TraceFile *> used;
    for (TraceFile &file : traceFiles) {
        file.source().base = file.facts.base;
        reportProblems(file, builder);
        if (file.hasEvents() && !file.converted)
            used.push_back(&file);
    }
    layOut(used, builder);
}

const Format chromeJsonFormat{.id = "chrome-json", .recognises = recognises, .load = load, .mightBe = mightBe};

} // namespace wideshot
