#pragma once

#include "app/commands/request.h"

#include <functional>
#include <string_view>

namespace wideshot {

// Where a command declares its options. What is given here must live as long as the request does.
class Options
{
public:
    virtual ~Options() = default;

    // The heading in --help of those that follow.
    virtual void beginGroup(const std::string &title) = 0;
    // A runtime_error from `take` is reported as wrong usage of the option.
    virtual void addValue(const std::string &name, const std::string &placeholder, const std::string &help,
                          std::function<void(const std::string &)> take) = 0;
    // The same for an option that may be repeated.
    virtual void addValues(const std::string &name, const std::string &placeholder, const std::string &help,
                           std::function<void(const std::string &)> take) = 0;
    virtual void addFlag(const std::string &name, const std::string &help, bool &isGiven) = 0;
    // Called once all options are read, and before any run is. It throws UsageError, or completes the request.
    virtual void addCheck(std::function<void()> check) = 0;
    [[nodiscard]] virtual bool isGiven(const std::string &name) const = 0;

    // The words are in the order of the values of `choice`.
    template <typename Choice>
    void addChoice(const std::string &name, const std::vector<std::string_view> &words, const std::string &help,
                   Choice &choice)
    {
        addWords(name, words, help, [&choice](std::size_t word) { choice = static_cast<Choice>(word); });
    }
    void addWords(const std::string &name, const std::vector<std::string_view> &words, const std::string &help,
                  std::function<void(std::size_t)> take);

    void addOutput(Request &request, const std::string &help);
    // -o and --format.
    void addTableFormat(Request &request);
    // Those, --skip and --limit.
    void addTableOutput(Request &request);
    // --size, --theme, --title and their like.
    void addPictureLook(Request &request);
    void addNamePattern(Request &request);
    void addMetric(Request &request);
    void addInterval(Request &request, const std::string &help);
};

} // namespace wideshot
