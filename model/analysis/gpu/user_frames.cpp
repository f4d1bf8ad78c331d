#include "model/analysis/gpu/user_frames.h"

#include "model/analysis/roles.h"
#include "model/collective_names.h"

#include <re2/re2.h>

namespace wideshot {

bool isPythonLibrary(std::string_view file)
{
    // The profiler writes a module of Python's library with no folder, just as it does the user's script.
    static const RE2 library(
        R"(^<|(^|/)torch/|(^|/)(threading|contextlib|runpy|queue|selectors|typing|functools)\.py$|)"
        R"((^|/)(multiprocessing|concurrent|asyncio)/)");
    return RE2::PartialMatch(file, library);
}

bool isUserFrame(const Name &name)
{
    if (name.group == "python_function")
        return !name.file.empty() && !isPythonLibrary(name.file);
    return name.group == "user_annotation" && !isProfilerStep(name.text) && !isOfCollectiveLibrary(name.text);
}

PathId userFrameAround(const Trace &trace, PathId path)
{
    while (path != rootPath && !isUserFrame(trace.nameOfPath(path)))
        path = trace.paths[path].parent;
    return path;
}

} // namespace wideshot
