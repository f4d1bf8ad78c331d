#pragma once

#include "model/trace.h"

#include <absl/container/flat_hash_map.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wideshot::tau {

// The metadata of one lane, as it differs from the model's.
struct LaneMetadata
{
    std::vector<bool> isShared; // by attribute of the model
    std::vector<Fact> own;
};

// The metadata of one lane, which that of thousands of others mostly repeats.
class MetadataModel
{
public:
    MetadataModel() = default;
    explicit MetadataModel(std::span<const Fact> facts);
    // From what a text profile has between <metadata> and </metadata>.
    explicit MetadataModel(std::string_view xml);

    [[nodiscard]] std::string_view valueOf(std::string_view name) const;
    void add(std::string_view name, std::string_view value, LaneMetadata &lane) const;
    // Passes over what it cannot read.
    void read(std::string_view xml, LaneMetadata &lane) const;

    // Gives the facts on which no lanes disagree, and leaves all others in the `own` of the lanes that have them.
    [[nodiscard]] std::vector<Fact> separate(std::span<LaneMetadata *const> lanes) const;

private:
    struct Attribute
    {
        Fact fact;
        std::string xml; // as the file spells it
    };

    void append(std::string_view name, std::string_view value, std::string_view xml);
    void share(std::size_t attribute, LaneMetadata &lane) const;

    std::vector<Attribute> m_attributes;
    absl::flat_hash_map<std::string, std::size_t> m_places;
};

} // namespace wideshot::tau
