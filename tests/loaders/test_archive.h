#pragma once

#include <QTemporaryDir>
#include <otf2/otf2.h>

#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace wideshot {

// An OTF2 archive that a test writes with libotf2, in a folder of its own. Rank r is the location group r, and its
// master thread the location r; two ranks share a host. A tick is a nanosecond unless the test says otherwise.
class TestArchive
{
public:
    static constexpr OTF2_CommRef world = 0;
    static constexpr std::uint64_t chunkSize = OTF2_CHUNK_SIZE_MIN;

    explicit TestArchive(std::uint32_t ranks, std::uint64_t ticksPerSecond = 1'000'000'000, std::uint64_t firstTick = 0)
        : m_archive(OTF2_Archive_Open(folder().c_str(), "run", OTF2_FILEMODE_WRITE, chunkSize, chunkSize,
                                      OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE))
    {
        static constexpr OTF2_FlushCallbacks flush{
            [](void *, OTF2_FileType, OTF2_LocationRef, void *, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
            nullptr};
        OTF2_Archive_SetFlushCallbacks(m_archive, &flush, nullptr);
        OTF2_Archive_SetSerialCollectiveCallbacks(m_archive);
        OTF2_Archive_OpenEvtFiles(m_archive);
        OTF2_Archive_OpenDefFiles(m_archive);
        OTF2_GlobalDefWriter_WriteClockProperties(definitions(), ticksPerSecond, firstTick, 0, 0);
        addRanks(ranks);
    }
    ~TestArchive()
    {
        close();
        OTF2_AttributeList_Delete(attributes);
    }
    Q_DISABLE_COPY_MOVE(TestArchive)

    [[nodiscard]] std::filesystem::path folder() const { return m_folder.path().toStdString(); }
    [[nodiscard]] std::filesystem::path anchor() const { return folder() / "run.otf2"; }

    OTF2_GlobalDefWriter *definitions() { return OTF2_Archive_GetGlobalDefWriter(m_archive); }
    OTF2_DefWriter *localDefinitions(OTF2_LocationRef location)
    {
        return OTF2_Archive_GetDefWriter(m_archive, location);
    }
    OTF2_EvtWriter *events(OTF2_LocationRef location) { return OTF2_Archive_GetEvtWriter(m_archive, location); }

    OTF2_StringRef string(const std::string &text)
    {
        const auto [entry, isNew] = m_strings.try_emplace(text, m_strings.size());
        if (isNew)
            OTF2_GlobalDefWriter_WriteString(definitions(), entry->second, text.c_str());
        return entry->second;
    }

    OTF2_RegionRef region(const std::string &name, OTF2_RegionRole role = OTF2_REGION_ROLE_FUNCTION,
                          OTF2_Paradigm paradigm = OTF2_PARADIGM_USER, const std::string &file = {},
                          std::uint32_t line = 0)
    {
        const auto [entry, isNew] = m_regions.try_emplace(name, m_regions.size());
        if (isNew) {
            OTF2_GlobalDefWriter_WriteRegion(definitions(), entry->second, string(name), string("_Z" + name),
                                             string(""), role, paradigm, OTF2_REGION_FLAG_NONE, string(file), line,
                                             line);
        }
        return entry->second;
    }

    void addLocation(OTF2_LocationRef id, const std::string &name, OTF2_LocationType type, OTF2_LocationGroupRef group)
    {
        OTF2_GlobalDefWriter_WriteLocation(definitions(), id, string(name), type, 2, group);
        m_locations.push_back(id);
    }

    void addGroup(OTF2_GroupRef id, OTF2_GroupType type, const std::vector<std::uint64_t> &members,
                  OTF2_GroupFlag flags = OTF2_GROUP_FLAG_NONE)
    {
        OTF2_GlobalDefWriter_WriteGroup(definitions(), id, string(""), type, OTF2_PARADIGM_MPI, flags, members.size(),
                                        members.data());
    }

    // With a group of the same id.
    void addCommunicator(OTF2_CommRef id, const std::string &name, const std::vector<std::uint64_t> &members,
                         OTF2_GroupType type = OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GroupFlag flags = OTF2_GROUP_FLAG_NONE)
    {
        addGroup(id, type, members, flags);
        OTF2_GlobalDefWriter_WriteComm(definitions(), id, string(name), id, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }

    // These take whatever is in `attributes`.
    void enter(OTF2_LocationRef location, OTF2_TimeStamp time, const std::string &name)
    {
        OTF2_EvtWriter_Enter(events(location), attributes, time, region(name));
    }
    void leave(OTF2_LocationRef location, OTF2_TimeStamp time, const std::string &name)
    {
        OTF2_EvtWriter_Leave(events(location), attributes, time, region(name));
    }
    void state(OTF2_LocationRef location, OTF2_TimeStamp begin, OTF2_TimeStamp end, const std::string &name)
    {
        enter(location, begin, name);
        leave(location, end, name);
    }

    // Gives the anchor.
    std::filesystem::path close()
    {
        if (m_archive) {
            for (const OTF2_LocationRef location : m_locations) {
                OTF2_Archive_CloseEvtWriter(m_archive, events(location));
                OTF2_Archive_CloseDefWriter(m_archive, localDefinitions(location));
            }
            OTF2_Archive_Close(std::exchange(m_archive, nullptr));
        }
        return anchor();
    }

    OTF2_AttributeList *const attributes = OTF2_AttributeList_New();

private:
    void addRanks(std::uint32_t ranks)
    {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions(), 0, string("cluster"), string("machine"),
                                                 OTF2_UNDEFINED_SYSTEM_TREE_NODE);
        for (std::uint32_t rank = 0; rank < ranks; ++rank) {
            const OTF2_SystemTreeNodeRef node = 1 + rank / 2;
            if (rank % 2 == 0) {
                OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions(), node, string("node" + std::to_string(node)),
                                                         string("node"), 0);
            }
            OTF2_GlobalDefWriter_WriteLocationGroup(definitions(), rank, string("MPI Rank " + std::to_string(rank)),
                                                    OTF2_LOCATION_GROUP_TYPE_PROCESS, node,
                                                    OTF2_UNDEFINED_LOCATION_GROUP);
            addLocation(rank, "Master thread", OTF2_LOCATION_TYPE_CPU_THREAD, rank);
        }
        std::vector<std::uint64_t> all(ranks);
        std::iota(all.begin(), all.end(), 0);
        addGroup(world, OTF2_GROUP_TYPE_COMM_LOCATIONS, all); // under the id of the world's group, as EZTrace does
        addCommunicator(world, "MPI_COMM_WORLD", all);
    }

    QTemporaryDir m_folder;
    OTF2_Archive *m_archive;
    std::map<std::string, OTF2_StringRef> m_strings;
    std::map<std::string, OTF2_RegionRef> m_regions;
    std::vector<OTF2_LocationRef> m_locations;
};

} // namespace wideshot
