#pragma once

#include "app/options/console.h"
#include "app/options/usage.h"

#include <functional>
#include <memory>
#include <optional>

namespace weir::app {

/// Declares options and parses them. A long option may be cut to any unique prefix, or to one that was unique in a
/// release (released_flags.h), and takes its value after a blank or '='. `--help` and `--version` are built in. What
/// the options write to must outlive the call to parse().
class CommandLine {
public:
    /// Called for each use of an option, in order. An error is one of usage.
    using Handler = std::function<Result<>(const std::string& value)>;

    /// `name` is as the user types it, such as "weirc sweep". `footer` ends the help.
    CommandLine(const std::string& name, const std::string& description, const std::string& footer = {});
    ~CommandLine();

    /// The heading in the help for the options that follow. Under an empty one they are hidden.
    void startGroup(std::string heading);

    void addArgument(const std::string& name, const std::string& help, std::string& value, bool isRequired = true);

    /// `names` is "--long" or "-s,--long".
    void addFlag(const std::string& names, const std::string& help, std::function<void()> handle);
    void addFlag(const std::string& names, const std::string& help, bool& value);
    void addOption(const std::string& names, const std::string& valueName, const std::string& help, Handler handle);
    void addOption(const std::string& names, const std::string& valueName, const std::string& help, std::string& value);

    /// Each use may hold several values, with commas between them.
    void addList(const std::string& names, const std::string& valueName, const std::string& help, Handler handle);

    /// What a shell offers as the value of the option that was added last. FILE and FOLDER need no such call.
    void suggest(Suggestions suggestions);
    void suggestWords(std::vector<std::string> words);

    /// Makes a prefix mean one option, although it fits others too.
    void reservePrefix(const std::string& prefix, const std::string& option);

    /// Called once all is parsed. An error is one of usage.
    void addCheck(std::function<Result<>()> check);

    /// `arguments` lack the program's name. After printing help, the version or an error, returns the exit status.
    [[nodiscard]] std::optional<int> parse(std::vector<std::string> arguments);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// A handler that assigns what `parse` makes of the value.
template <typename Field, typename Parse>
[[nodiscard]] CommandLine::Handler assignTo(Field& field, Parse&& parse)
{
    return [&field, parse = std::forward<Parse>(parse)](const std::string& text) {
        return parse(text).map([&](const auto& value) { field = value; });
    };
}

/// A handler that adds it to a vector or a set.
template <typename List, typename Parse>
[[nodiscard]] CommandLine::Handler addTo(List& list, Parse&& parse)
{
    return [&list, parse = std::forward<Parse>(parse)](const std::string& text) {
        return parse(text).map([&](const auto& value) { list.insert(list.end(), value); });
    };
}

/// For help: the names on new lines, a few to each.
[[nodiscard]] std::string wrappedList(const std::vector<std::string>& names);

/// Parsers for assignTo() and addTo().
[[nodiscard]] Result<std::string> nonEmptyText(const std::string& text);
[[nodiscard]] std::function<Result<int>(const std::string&)> numberBetween(int least, int most);
[[nodiscard]] std::function<Result<std::string>(const std::string&)> oneOf(std::string what,
                                                                           std::vector<std::string> names);

} // namespace weir::app
