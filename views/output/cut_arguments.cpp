#include "views/output/cut_arguments.h"

#include "model/progress.h"

#include <simdjson.h>
#include <zstd.h>

namespace wideshot {
namespace {

constexpr std::size_t smallBlockSize = 4096;

std::vector<bool> argumentsUsedBy(const Cut &cut, std::size_t idCount, const std::stop_token &stop)
{
    const Trace &trace = cut.trace();
    std::vector<bool> isUsed(idCount);
    const auto use = [&](ArgumentsId id) { isUsed[id < idCount ? id : noArguments] = true; };
    for (const LaneId lane : cut.lanes()) {
        throwIfStopped(stop);
        const Instants &instants = trace.lanes[lane].instants;
        const Cut::Rows rows = cut.rowsOf(instants.times);
        instants.arguments.forEach(rows.first, rows.last, [&](std::size_t, ArgumentsId id) { use(id); });
        for (const StackId stack : trace.lanes[lane].stacks()) {
            cut.forEachEdge(stack, [&](const Cut::Edge &edge) {
                if (edge.isLeave)
                    CutArguments::forEachAnnotation(trace.stacks[stack], edge.enter, use);
                else
                    use(CutArguments::ofEnter(trace, trace.stacks[stack], edge.enter));
            });
        }
    }
    return isUsed;
}

std::string objectOfStrings(const std::vector<Argument> &arguments)
{
    std::string json = "{";
    for (const Argument &argument : arguments) {
        json += json.size() > 1 ? "," : "";
        appendJsonString(json, argument.key);
        json += ':';
        appendJsonString(json, argument.value);
    }
    return json + '}';
}

} // namespace

class CutArguments::Codec
{
public:
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> packer{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacker{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

CutArguments::CutArguments(const Cut &cut, const std::stop_token &stop) : m_codec(std::make_shared<Codec>())
{
    const ArgumentStore &store = cut.trace().arguments;
    if (store.isEmpty())
        return;
    const std::vector<bool> isUsed = argumentsUsedBy(cut, store.idLimit(), stop);
    simdjson::dom::parser parser;
    const auto take = [&](ArgumentsId id, std::string_view json) {
        if (!isUsed[id])
            return;
        if (parser.parse(json.data(), json.size()).is_object())
            add(id, json);
        else
            add(id, objectOfStrings(store.decode(id)));
    };
    store.forEach(take, stop);
    seal();
}

void CutArguments::add(ArgumentsId id, std::string_view json)
{
    if (m_text.empty())
        m_blocks.push_back({id});
    m_text.append(reinterpret_cast<const char *>(&id), sizeof id).append(json).push_back('\0');
    if (m_text.size() >= smallBlockSize)
        seal();
}

void CutArguments::seal()
{
    if (m_text.empty())
        return;
    std::string bytes(ZSTD_compressBound(m_text.size()), '\0');
    const std::size_t size =
        ZSTD_compressCCtx(m_codec->packer.get(), bytes.data(), bytes.size(), m_text.data(), m_text.size(), -1);
    if (ZSTD_isError(size) != 0)
        throw std::bad_alloc();
    m_blocks.back().size = m_text.size();
    m_blocks.back().bytes = bytes.substr(0, size);
    m_text.clear();
}

void CutArguments::unpack(const Packed &block)
{
    m_text.resize(block.size);
    if (ZSTD_decompressDCtx(m_codec->unpacker.get(), m_text.data(), m_text.size(), block.bytes.data(),
                            block.bytes.size()) != block.size)
        throw std::bad_alloc();
    m_entries.clear();
    for (std::size_t position = 0; position < m_text.size(); position += m_entries.back().second.size() + 1) {
        ArgumentsId id = noArguments;
        std::memcpy(&id, &m_text[position], sizeof id);
        position += sizeof id;
        m_entries.emplace_back(id, &m_text[position]);
    }
    m_unpacked = &block;
}

std::string_view CutArguments::text(ArgumentsId id)
{
    if (m_blocks.empty() || id < m_blocks.front().first)
        return {};
    const Packed &block = *std::prev(std::ranges::upper_bound(m_blocks, id, {}, &Packed::first));
    if (&block != m_unpacked)
        unpack(block);
    const auto found = std::ranges::lower_bound(m_entries, id, {}, [](const auto &entry) { return entry.first; });
    return found != m_entries.end() && found->first == id ? found->second : std::string_view();
}

ArgumentsId CutArguments::ofEnter(const Trace &trace, const Stack &stack, std::size_t enter)
{
    return static_cast<ArgumentsId>(stack.arguments[entersBefore(trace, stack, enter)]);
}

void CutArguments::forEachAnnotation(const Stack &stack, std::size_t enter, absl::FunctionRef<void(ArgumentsId)> visit)
{
    const Column &enters = stack.annotatedEnters;
    for (std::size_t row = enters.lowerBound(static_cast<std::int64_t>(enter));
         row < enters.size() && std::cmp_equal(enters[row], enter); ++row)
        visit(static_cast<ArgumentsId>(stack.annotations[row]));
}

} // namespace wideshot
