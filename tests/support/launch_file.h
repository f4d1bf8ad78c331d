#pragma once

#include <fmt/format.h>

#include <fstream>
#include <string>

namespace wideshot {

// Writes one rank's file as PyTorch's profiler does. Times are in microseconds, and launches have no flows.
class LaunchFile
{
public:
    void host(std::string_view cat, std::string_view name, int begin, int end, int thread = 1)
    {
        state(cat, name, 50, thread, {begin, end}, 0);
    }
    void launch(int correlation, int begin, int end, int thread = 1, std::string_view name = "cudaLaunchKernel")
    {
        state("cuda_runtime", name, 50, thread, {begin, end}, correlation);
    }
    void kernel(int correlation, std::string_view name, int begin, int end, int stream = 7)
    {
        state("kernel", name, 0, stream, {begin, end}, correlation);
    }
    void copyOnStream(std::string_view name, int begin, int end)
    {
        state("gpu_user_annotation", name, 0, 7, {begin, end}, 0);
    }
    void memory(int time, int deviceType, int device, std::string_view amounts)
    {
        m_events += fmt::format(R"(,{{"ph":"i","s":"t","name":"[memory]","pid":50,"tid":1,"ts":{},)"
                                R"("args":{{"Device Type":{},"Device Id":{},{}}}}})",
                                time, deviceType, device, amounts);
    }

    void write(const std::string &path) const
    {
        std::ofstream(path) << R"({"schemaVersion":1,"traceEvents":[)" << m_events.substr(1) << "]}";
    }

private:
    void state(std::string_view cat, std::string_view name, int pid, int tid, std::pair<int, int> range,
               int correlation)
    {
        m_events += fmt::format(R"(,{{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{}{}}})", cat,
                                name, pid, tid, range.first, range.second - range.first,
                                correlation == 0 ? "" : fmt::format(R"(,"args":{{"correlation":{}}})", correlation));
    }

    std::string m_events;
};

} // namespace wideshot
