#include "loaders/wsrec/record_file.h"

#include "loaders/input/raw_reader.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

namespace wideshot::wsrec {

namespace {

template <typename Object>
std::size_t readObject(const Descriptor &descriptor, std::uint64_t position, Object &object)
{
    return descriptor.readAt(position, {reinterpret_cast<char *>(&object), sizeof object});
}

std::string faultOfHeader(const FileHeader &header, std::size_t size)
{
    if (size < sizeof header)
        return size == 0 ? "it is empty" : "it ends within its header";
    if (header.magic == magic && header.version > version)
        return fmt::format("it is of version {} of the format, and this Wideshot reads version {}", header.version,
                           version);
    const bool isSound = header.magic == magic && header.version != 0 && header.kind >= FileKind::Collector &&
                         header.kind <= FileKind::Thread;
    return isSound ? "" : "its header is damaged";
}

void lookThrough(const Descriptor &descriptor, RecordFile &file)
{
    FileHeader first;
    const std::size_t size = readObject(descriptor, 0, first);
    // A writer has its lock before it writes the magic, so trying it cannot get in the way.
    file.isLive = first.magic == magic && first.isClosed == 0 && flock(descriptor.number(), LOCK_SH | LOCK_NB) != 0 &&
                  errno == EWOULDBLOCK;
    // Only what is read after the lock is final.
    file.header = first;
    if (first.magic == magic && first.isClosed == 0)
        readObject(descriptor, 0, file.header);
    file.fault = faultOfHeader(file.header, size);
    if (!file.fault.empty())
        return;

    const auto end = static_cast<std::uint64_t>(std::max<off_t>(lseek(descriptor.number(), 0, SEEK_END), 0));
    // A length that changes while it is copied may come out too great.
    std::uint64_t length = file.isLive ? std::min(first.length, file.header.length) : file.header.length;
    // A closed file ends with its records, so more of them mean that the length is damaged.
    if (std::uint8_t next = 0; first.isClosed != 0 && length < end && readObject(descriptor, end - 1, next) == 1) {
        std::array<std::uint8_t, maxNumberSize> following{};
        readObject(descriptor, length, following);
        if (next != 0 || following != decltype(following){})
            length = end;
    }
    file.isCut = !file.isLive && length > end;
    file.limit = std::max(file.limit, std::min(length, end));
}

} // namespace

bool isNameOfRecordFile(std::string_view name)
{
    static const RE2 pattern(R"((?s).*[-.][0-9]+\.(?:collector|kernel|program|thread))", RE2::Latin1);
    return RE2::FullMatch({name.data(), name.size()}, pattern);
}

bool startsWithMagic(std::string_view head)
{
    return head.starts_with(std::string_view(magic.data(), magic.size()));
}

void RecordFile::look()
{
    try {
        lookThrough(Descriptor(path), *this);
    } catch (const ReadFault &cause) {
        isLive = false;
        fault = fmt::format("it cannot be read ({})", cause.what());
    }
}

std::size_t RecordFile::read(std::uint64_t position, std::span<std::uint8_t> bytes) const
{
    return Descriptor(path).readAt(position, {reinterpret_cast<char *>(bytes.data()), bytes.size()});
}

} // namespace wideshot::wsrec
