#include "loaders/wsrec/file_list.h"

#include "model/text.h"

#include <oneapi/tbb/parallel_for_each.h>

namespace wideshot::wsrec {

namespace {

bool hasOpened(const NewFile &each)
{
    return each.opening.start && (each.opening.host || each.file->header.kind != FileKind::Collector);
}

} // namespace

void FileList::examineNew(bool isThorough)
{
    std::vector<std::string> paths;
    for (FolderWatch &watch : m_watches)
        std::ranges::move(watch.newFiles(isThorough), std::back_inserter(paths));
    std::ranges::sort(paths, naturalLess);
    for (std::string &path : paths)
        m_new.push_back({&m_files.emplace_back(RecordFile{std::move(path)})});
    const auto isKnown = [](const NewFile &each) { return each.file->header.magic == magic; };
    std::vector<RecordFile *> unknown;
    for (const NewFile &each : m_new) {
        if (!isKnown(each))
            unknown.push_back(each.file);
    }
    tbb::parallel_for_each(m_new, [&](NewFile &each) {
        if (!isKnown(each))
            each.file->look();
        if (each.file->fault.empty() && !hasOpened(each))
            each.opening = openingOf(*each.file);
        each.looks += hasOpened(each) ? 1 : 0;
    });
    std::ranges::copy_if(unknown, std::back_inserter(m_live), &RecordFile::isLive);
    for (const RecordFile *file : unknown) {
        if (file->header.halt == Halt::Stopped)
            m_stopped.insert(file->header.collector);
    }
}

// A thread uses ids that its Program file got a moment before, so the users of ids are measured first.
void FileList::lookAtLive()
{
    std::ranges::stable_sort(m_live, std::greater(), [](const RecordFile *file) { return file->header.kind; });
    absl::flat_hash_set<std::uint64_t> collecting;
    for (RecordFile *file : m_live) {
        file->look();
        if (file->header.halt == Halt::Stopped)
            m_stopped.insert(file->header.collector);
        if (file->isLive && file->header.kind == FileKind::Collector)
            collecting.insert(file->header.collector);
    }
    // A program that runs on after a stop keeps its files locked.
    for (RecordFile *file : m_live) {
        if (isStopped(file->header.collector) && !collecting.contains(file->header.collector))
            file->isLive = false;
    }
    std::erase_if(m_live, [](const RecordFile *file) { return !file->isLive; });
}

void FileList::look()
{
    examineNew(false);
    const bool wasGrowing = m_isGrowing || !m_live.empty();
    lookAtLive();
    // The last writer may have started another since the folder was read.
    if (m_live.empty() && wasGrowing) {
        examineNew(true);
        lookAtLive();
    }
    m_isGrowing = !m_live.empty();
}

bool FileList::isReady(const NewFile &each) const
{
    if (each.file->header.magic != magic)
        return !m_isGrowing;
    return hasOpened(each) || !each.file->isLive || each.file->header.halt != Halt::None;
}

void FileList::offer(absl::FunctionRef<bool(const NewFile &)> take)
{
    std::ranges::stable_sort(m_new, {}, [](const NewFile &each) { return each.file->header.kind; });
    std::vector<NewFile> left;
    for (NewFile &each : m_new) {
        // It may have got its first records, and ended, during the last look.
        if (!each.file->isLive && each.file->fault.empty() && !hasOpened(each))
            each.opening = openingOf(*each.file);
        if (!isReady(each) || !take(each))
            left.push_back(std::move(each));
    }
    m_new = std::move(left);
}

} // namespace wideshot::wsrec
