// SPDX-License-Identifier: MIT
#include "collectors/probe/symbols_module/function_filter.h"

#include "collectors/symbols/elf_file.h"

#include <fnmatch.h>

#include <algorithm>

namespace wideshot::probe {

namespace {

bool matchesPattern(const std::string &name, const std::string &pattern)
{
    const auto fits = [](const std::string &glob, const std::string &text) {
        return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
    };
    const std::string plain = shortFormOf(name);
    return pattern == name || isShortFormOf(pattern, name) || fits(pattern, plain) || fits(pattern + "<*>", plain) ||
           fits(pattern + "\\[abi:*]", plain) || (pattern.find('(') != std::string::npos && fits(pattern, name));
}

} // namespace

bool matchesAnyPattern(const std::string &name, std::string_view patterns)
{
    while (!patterns.empty()) {
        const std::string pattern(patterns.substr(0, patterns.find('\n')));
        if (matchesPattern(name, pattern))
            return true;
        patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
    }
    return false;
}

} // namespace wideshot::probe
