#pragma once

#include "collectors/kernel/plan.h"
#include "collectors/kernel/probe_definitions.h"
#include "collectors/kernel/probe_files.h"
#include "collectors/symbols/elf_file.h"

#include <map>

namespace wideshot::tracing {

// A place in the kernel or in a file, and what it means that a thread has reached it.
struct ProbeSite
{
    enum class Role : std::uint8_t {
        None,
        RoutineBegin,
        RoutineEnd,
        Leaves,   // the calls at this place on the stack and deeper ones: a function's exit, or a catch
        Returned, // the same, once the return address has been taken off the stack
        SetJump,
        LongJump
    };

    Role role = Role::None;
    std::vector<std::size_t> probes; // that begin here, or the routine that ends
    std::string request;             // for messages
};

// What --probe asks for.
class Probes
{
public:
    struct Probe
    {
        wsrec::NameKind kind = wsrec::NameKind::UserProbe;
        std::string name;
    };

    // Adds their events to the plan. Throws RecordError.
    Probes(const Target &target, const KernelOptions &options, Plan &plan);

    // Without the system calls, which are the plan's.
    [[nodiscard]] const std::vector<Probe> &probes() const { return m_probes; }
    [[nodiscard]] const std::vector<ProbeSite> &sites() const { return m_sites; }
    // The probes that leave out the time of a function which they end by jumping to.
    [[nodiscard]] const std::vector<std::string> &cutShort() const { return m_cutShort; }
    [[nodiscard]] std::array<const ProbeDefinitions *, 2> definitions() const { return {&m_uprobes, &m_kprobes}; }

private:
    struct File
    {
        UniqueDescriptor descriptor;
        std::unique_ptr<ElfFile> elf;
    };

    void addRoutine(const std::string &request);
    void addFunction(const std::string &request, std::size_t colon);
    void addEnds(File &file, const ElfFile::Function &function, const std::string &request);
    void addUnwindingSites();
    [[nodiscard]] std::optional<std::size_t> addProbe(wsrec::NameKind kind, const std::string &name);
    [[nodiscard]] File *fileAt(const std::string &path);
    ProbeSite &siteAt(const std::string &place, bool isAtReturn, const std::string &request);
    ProbeSite &siteAt(const File &file, std::uint64_t address, bool isAtReturn, const std::string &request);
    void define(Plan &plan);

    ProbeFiles m_finder;
    std::map<std::pair<dev_t, ino_t>, File> m_files;
    std::vector<Probe> m_probes;
    std::vector<ProbeSite> m_sites;
    std::map<std::pair<std::string, bool>, std::size_t> m_siteNumbers; // by place, and whether at its return
    std::vector<std::string> m_cutShort;
    ProbeDefinitions m_uprobes{"uprobe_events"};
    ProbeDefinitions m_kprobes{"kprobe_events"};
};

} // namespace wideshot::tracing
