#pragma once

#include "collectors/collect/child.h"
#include "collectors/collect/preload.h"
#include "collectors/collect/shared_settings.h"
#include "collectors/collect/size_limit.h"
#include "collectors/control/protocol.h"

namespace wideshot::collect {

// This collector's part of a recording.
class Recorder
{
public:
    // Checks all that was asked for before it makes any file, and leaves none if it throws RecordError.
    Recorder(const Options &options, const Target &target, Preload preload, const std::string &runtimeFolder);

    // What a command needs in its environment.
    [[nodiscard]] std::vector<std::string> variables() const { return m_preload.variables(m_settings.path()); }
    [[nodiscard]] const RecordingFolder &folder() const { return *m_folder; }
    [[nodiscard]] bool isRecording() const { return m_writer.isOpen(); }

    // Does what is due, and gives the time when it wants to be called again.
    [[nodiscard]] std::uint64_t work();
    // For the control socket. Throws RecordError.
    [[nodiscard]] control::Message answer(std::string_view request, const std::string &argument);

    // These three end it. The first is for a command, and the second lets the target run on unrecorded.
    void finish(const Ending &ending);
    void stop(std::string_view reason);
    void discard();

private:
    void begin(const Options &options, const Target &target, const std::string &runtimeFolder);
    void shareSettings(const std::string &runtimeFolder);
    void writeFacts(const Options &options);
    void tryToSampleHost();
    void mark(const std::string &label);
    void close(std::string_view fact, std::string_view value, bool isStopped);
    void tellLosses();

    Preload m_preload;
    SharedSettings m_settings;
    std::optional<RecordingFolder> m_folder;
    std::optional<SizeLimit> m_limit;
    wsrec::RecordWriter m_writer;
    wsrec::RecordWriter m_kernelWriter;
    std::optional<CounterSampler> m_sampler;
    std::optional<KernelRecorder> m_kernel;
    control::CollectorStatus m_status;
    std::uint64_t m_interval = 0;
    std::uint64_t m_nextSample = 0;
    std::uint64_t m_nextHostClaim = 0;
    std::uint32_t m_markCount = 0;
    bool m_samplesHost = false;
};

} // namespace wideshot::collect
