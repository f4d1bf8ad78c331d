#include "collectors/kernel/probes.h"

#include "collectors/kernel/function_exits.h"
#include "collectors/tracefs/tracefs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

namespace wideshot::tracing {

namespace {

using Role = ProbeSite::Role;

[[noreturn]] void refuseProbe(std::string_view request, std::string_view reason)
{
    throw RecordError(fmt::format("cannot probe '{}': {}", request, reason));
}

// A comma among a function's parameters or a template's arguments parts nothing.
std::vector<std::string> probeRequestsIn(const std::vector<std::string> &lists)
{
    std::vector<std::string> requests;
    for (const std::string &list : lists) {
        int depth = 0;
        std::string request;
        for (const char letter : list + ',') {
            if (letter == ',' && depth <= 0) {
                request.erase(request.find_last_not_of(' ') + 1);
                requests.push_back(std::exchange(request, {}));
                depth = 0;
            } else if (letter != ' ' || !request.empty()) {
                const bool isOperator = request.ends_with("operator") || request.ends_with("operator<");
                depth += int{letter == '(' || (letter == '<' && !isOperator)} - int{letter == ')' || letter == '>'};
                request += letter;
            }
        }
        if (!request.empty())
            refuseProbe(list, "a bracket is not closed; close it");
    }
    std::erase(requests, "");
    if (requests.empty() && !lists.empty())
        refuseProbe(lists.front(), "it names nothing; give a system call, a kernel routine or FILE:function");
    return requests;
}

// The one of FILE:function, which is no half of a `::`.
std::size_t colonOfRequest(const std::string &request)
{
    const std::size_t colon = request.find(':');
    return colon == request.find("::") ? std::string::npos : colon;
}

std::string explainUndefinedProbe(int error, bool isInKernel, bool hasList)
{
    if (error == EACCES || error == EPERM)
        return "only root may set probes; run it with sudo";
    if (error == EROFS)
        return "tracefs is mounted read-only; record where it is writable";
    if (!hasList && isInKernel)
        return "it is no system call, and this kernel has no kprobes for its other routines; use a kernel with "
               "CONFIG_KPROBE_EVENTS, or write FILE:function for a function of a program";
    if (!hasList)
        return "this kernel has no uprobes; use one with CONFIG_UPROBE_EVENTS";
    if (isInKernel)
        return "the kernel has no such routine that may be probed; choose one from /proc/kallsyms, or write "
               "FILE:function for a function of a program";
    return fmt::format("the kernel does not take it ({}); use Linux 5.4 or later", std::strerror(error));
}

} // namespace

Probes::Probes(const Target &target, const KernelOptions &options, Plan &plan) : m_finder(target, options.program)
{
    for (const std::string &request : probeRequestsIn(options.probes)) {
        if (const std::size_t colon = colonOfRequest(request); colon != std::string::npos)
            addFunction(request, colon);
        else if (!addSystemCallProbe(plan, request.substr(request.starts_with("sys_") ? 4 : 0)))
            addRoutine(request);
        if (!tracefs::obstacle().empty())
            refuseProbe(request, tracefs::obstacle());
    }
    if (!m_files.empty())
        addUnwindingSites();
    if (!options.probes.empty() && target.kind == Target::Kind::Command)
        addOwnCallMarks(plan);
    define(plan);
    m_files.clear();
}

std::optional<std::size_t> Probes::addProbe(wsrec::NameKind kind, const std::string &name)
{
    if (std::ranges::find(m_probes, name, &Probe::name) != m_probes.end())
        return std::nullopt;
    m_probes.push_back({kind, name});
    return m_probes.size() - 1;
}

void Probes::addRoutine(const std::string &request)
{
    const auto isOfSymbol = [](unsigned char letter) { return std::isalnum(letter) || letter == '_' || letter == '.'; };
    if (!std::ranges::all_of(request, isOfSymbol) || std::isdigit(static_cast<unsigned char>(request.front())))
        refuseProbe(request, "it is no routine of the kernel's; write FILE:function for a function of a program");
    if (const auto probe = addProbe(wsrec::NameKind::KernelProbe, "kernel:" + request)) {
        siteAt(request, false, request) = {Role::RoutineBegin, {*probe}, request};
        siteAt(request, true, request) = {Role::RoutineEnd, {*probe}, request};
    }
}

void Probes::addFunction(const std::string &request, std::size_t colon)
{
    const std::string fileName = request.substr(0, colon);
    const std::string name = request.substr(colon + 1);
    const std::string path = m_finder.find(fileName);
    if (path.empty())
        refuseProbe(request, fmt::format("the file '{}' is not found; give its path", fileName));
    File *file = fileAt(path);
    if (file == nullptr)
        refuseProbe(request, fmt::format("{} is no program or library that can be read; name one that is", path));
    const std::vector<ElfFile::Function> functions = file->elf->functionsNamed(name);
    if (functions.empty()) {
        refuseProbe(request, fmt::format("{} has no such function, or it was inlined or stripped; choose one that "
                                         "`nm -C` or `nm -CD` lists",
                                         path));
    }
    if (std::ranges::any_of(functions, &ElfFile::Function::isIndirect)) {
        refuseProbe(request, "it only chooses among versions for different processors (IFUNC); name the version that "
                             "--sample shows, with the file's debug symbols installed");
    }
    const auto probe = addProbe(wsrec::NameKind::UserProbe, request.substr(fileName.rfind('/') + 1));
    for (const ElfFile::Function &function : probe ? functions : std::vector<ElfFile::Function>()) {
        siteAt(*file, function.address, false, request).probes.push_back(*probe);
        addEnds(*file, function, request);
    }
}

void Probes::addEnds(File &file, const ElfFile::Function &function, const std::string &request)
{
    const File *program = fileAt(m_finder.program());
    const bool mayBeUnwound = mayUnwind(*file.elf) || (program != nullptr && mayUnwind(*program->elf));
    const std::optional<std::vector<FunctionExit>> exits = exitsOf(*file.elf, function);
    if (!exits && mayBeUnwound) {
        refuseProbe(request, "its code cannot be decoded here, and a return probe would end the program if an "
                             "exception passed through; use --sample or -finstrument-functions");
    }
    for (const FunctionExit &exit :
         exits.value_or(std::vector{FunctionExit{function.address, FunctionExit::Kind::JumpToC}})) {
        const bool isJump = exit.kind != FunctionExit::Kind::Return;
        // At a jump that ends a function the stack is as at its entry, so a return probe may be set there.
        const bool awaitsReturn = exit.kind == FunctionExit::Kind::JumpToC || (isJump && !mayBeUnwound);
        siteAt(file, exit.address, awaitsReturn, request).role = awaitsReturn ? Role::Returned : Role::Leaves;
        if (isJump && !awaitsReturn && std::ranges::count(m_cutShort, request) == 0)
            m_cutShort.push_back(request);
    }
}

// Calls also end by an exception or by longjmp.
void Probes::addUnwindingSites()
{
    constexpr std::pair<const char *, Role> witnesses[] = {{"__cxa_begin_catch", Role::Leaves},
                                                           {"__sigsetjmp", Role::SetJump},
                                                           {"siglongjmp", Role::LongJump},
                                                           {"__longjmp_chk", Role::LongJump}};
    for (const char *library : {"libc.so.6", "libstdc++.so.6", "libc++abi.so.1"})
        std::ignore = fileAt(m_finder.find(library));
    for (const auto &[identity, file] : m_files) {
        for (const auto &[symbol, role] : witnesses) {
            for (const ElfFile::Function &function : file.elf->functionsNamed(symbol))
                siteAt(file, function.address, false, symbol).role = role;
        }
    }
}

Probes::File *Probes::fileAt(const std::string &path)
{
    UniqueDescriptor descriptor(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat status{};
    if (!descriptor || fstat(descriptor.get(), &status) != 0)
        return nullptr;
    const std::pair identity(status.st_dev, status.st_ino);
    if (!m_files.contains(identity)) {
        std::unique_ptr<ElfFile> elf = ElfFile::open(path);
        if (!elf)
            return nullptr;
        m_files[identity] = {std::move(descriptor), std::move(elf)};
    }
    return &m_files[identity];
}

ProbeSite &Probes::siteAt(const std::string &place, bool isAtReturn, const std::string &request)
{
    const auto [entry, isNew] = m_siteNumbers.try_emplace({place, isAtReturn}, m_sites.size());
    if (isNew)
        m_sites.push_back({.request = request});
    return m_sites[entry->second];
}

// A definition cannot hold a path with spaces, but may name the file by a descriptor.
ProbeSite &Probes::siteAt(const File &file, std::uint64_t address, bool isAtReturn, const std::string &request)
{
    const std::optional<std::uint64_t> offset = file.elf->offsetOfAddress(address);
    if (!offset)
        refuseProbe(request, "the file does not hold its code; name the program itself, and not its debug file");
    return siteAt(fmt::format("/proc/self/fd/{}:{:#x}", file.descriptor.get(), *offset), isAtReturn, request);
}

void Probes::define(Plan &plan)
{
    for (const auto &[where, number] : m_siteNumbers) {
        const bool isInKernel = !where.first.starts_with('/');
        ProbeDefinitions &definitions = isInKernel ? m_kprobes : m_uprobes;
        if (const int error = definitions.add(where.first, where.second, number); error != 0)
            refuseProbe(m_sites[number].request,
                        explainUndefinedProbe(error, isInKernel, definitions.descriptor() >= 0));
    }
    Part part{.what = "the probes"};
    for (const ProbeDefinitions *list : definitions()) {
        for (const std::string &tracepoint : list->tracepoints())
            addTracepoint(part, Source::Probe, tracepoint, {"site", "stack", "argument"});
    }
    plan.parts.push_back(part);
}

} // namespace wideshot::tracing
