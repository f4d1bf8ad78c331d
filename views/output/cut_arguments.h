#pragma once

#include "views/output/cut.h"

#include <stop_token>

namespace wideshot {

// The arguments of a cut's events as valid JSON objects. The trace's blocks mix lanes and are too large to unpack for
// each event, so these are packed again in small ones.
class CutArguments
{
public:
    // Throws Cancelled.
    CutArguments(const Cut &cut, const std::stop_token &stop);

    // Empty for none. It lasts until the next call.
    [[nodiscard]] std::string_view text(ArgumentsId id);

    // Of the state entered at that position: those of its enter, and those that later records added.
    [[nodiscard]] static ArgumentsId ofEnter(const Trace &trace, const Stack &stack, std::size_t enter);
    static void forEachAnnotation(const Stack &stack, std::size_t enter, absl::FunctionRef<void(ArgumentsId)> visit);

private:
    struct Packed
    {
        ArgumentsId first = 0;
        std::size_t size = 0; // unpacked
        std::string bytes;
    };
    class Codec;

    void add(ArgumentsId id, std::string_view json);
    void seal();
    void unpack(const Packed &block);

    std::shared_ptr<Codec> m_codec;
    std::vector<Packed> m_blocks;
    std::string m_text; // of one block: each entry's id, its text and a zero byte
    const Packed *m_unpacked = nullptr;
    std::vector<std::pair<ArgumentsId, std::string_view>> m_entries; // in m_text
};

} // namespace wideshot
