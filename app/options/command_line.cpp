#include "app/options/command_line.h"

#include "base/text.h"
#include "base/version.h"
#include "settings/text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace weir::app {
namespace {

/// Shows an option as its names and its value's, without CLI11's marks for repeated and required ones.
class PlainFormatter : public CLI::Formatter {
public:
    /// CLI11 leaves two blank lines between groups.
    std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override
    {
        std::string text = CLI::Formatter::make_help(app, name, mode);
        for (std::size_t at = 0; (at = text.find("\n\n\n", at)) != std::string::npos;) {
            text.erase(at, 1);
        }
        return text;
    }

    std::string make_option_opts(const CLI::Option* option) const override
    {
        return option->get_option_text().empty() ? "" : " " + option->get_option_text();
    }
};

} // namespace

struct CommandLine::State {
    explicit State(Usage blank) : usage(std::move(blank)), app(usage.description, usage.name) {}

    void declare(CLI::Option& option)
    {
        option.group(group);
        usage.options.push_back({.name = "--" + option.get_lnames().front(),
                                 .shortName = option.get_snames().empty() ? "" : '-' + option.get_snames().front(),
                                 .valueName = option.get_option_text(),
                                 .help = option.get_description(),
                                 .group = group});
    }

    [[nodiscard]] Result<const OptionUsage*> find(const std::string& given) const
    {
        const std::vector<const OptionUsage*> matches =
            usage.optionsCalled(reserved.contains(given) ? reserved.at(given) : given);
        if (matches.size() == 1) {
            return matches.front();
        }
        std::vector<std::string> names;
        for (const OptionUsage* option : matches.empty() ? usage.optionsCalled("--") : matches) {
            names.push_back(option->name);
        }
        if (!matches.empty()) {
            return fail("{} could mean {}", given, listOfChoices(names));
        }
        if (const auto nearest = nearestName(given, names)) {
            return fail("unknown option {}; did you mean {}?", inQuotes(given), *nearest);
        }
        return fail("unknown option {}; '{} --help' lists the options", inQuotes(given), usage.name);
    }

    /// CLI11 knows no prefixes, and would take the next option for a value that was left out.
    [[nodiscard]] Result<> spellOut(std::vector<std::string>& arguments) const
    {
        for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
            std::string& argument = arguments[i];
            if (!argument.starts_with("--")) {
                continue;
            }
            const std::size_t length = std::min(argument.find('='), argument.size());
            const Result<const OptionUsage*> option = find(argument.substr(0, length));
            if (!option) {
                return fail(option.error());
            }
            const bool takesValue = !(*option)->valueName.empty();
            const bool isFollowedByValue = i + 1 < arguments.size() && !arguments[i + 1].starts_with("--");
            const bool hasValue = length < argument.size() ? length + 1 < argument.size() : isFollowedByValue;
            if (takesValue ? !hasValue : length < argument.size()) {
                return fail("{} {}", (*option)->name, takesValue ? "needs a value" : "takes no value");
            }
            argument.replace(0, length, (*option)->name);
        }
        return {};
    }

    Usage usage;
    CLI::App app;
    std::string group = "Options";
    std::map<std::string, std::string> reserved;
    std::vector<std::function<Result<>()>> checks;
};

CommandLine::CommandLine(const std::string& name, const std::string& description, const std::string& footer)
    : m_state(std::make_unique<State>(Usage{name, description, footer}))
{
    constexpr int helpColumn = 32;
    CLI::App& app = m_state->app;
    app.formatter(std::make_shared<PlainFormatter>());
    app.get_formatter()->column_width(helpColumn);
    app.get_formatter()->label("Positionals", "Arguments");
    app.footer(footer);
    app.allow_extras();
    m_state->declare(*app.set_help_flag("-h,--help", "Print this help"));
    m_state->declare(*app.set_version_flag("--version", std::string(version()), "Print the version"));
}

CommandLine::~CommandLine() = default;

void CommandLine::startGroup(std::string heading)
{
    m_state->group = std::move(heading);
}

void CommandLine::addArgument(const std::string& name, const std::string& help, std::string& value, bool isRequired)
{
    const auto assign = [&value](const CLI::results_t& results) {
        value = results.front();
        return true;
    };
    m_state->app.add_option(name, assign, help)->required(isRequired);
    m_state->usage.arguments.push_back({.name = name, .help = help, .isRequired = isRequired});
}

void CommandLine::addFlag(const std::string& names, const std::string& help, std::function<void()> handle)
{
    m_state->declare(*m_state->app.add_flag_callback(names, std::move(handle), help));
}

void CommandLine::addFlag(const std::string& names, const std::string& help, bool& value)
{
    addFlag(names, help, [&value] { value = true; });
}

void CommandLine::addOption(const std::string& names, const std::string& valueName, const std::string& help,
                            Handler handle)
{
    const auto handleAll = [name = names.substr(names.find("--")),
                            handle = std::move(handle)](const CLI::results_t& values) {
        for (const std::string& value : values) {
            if (const Result<> handled = handle(value); !handled) {
                throw CLI::ValidationError(name, handled.error().message);
            }
        }
        return true;
    };
    m_state->declare(*m_state->app.add_option(names, handleAll, help)->take_all()->option_text(valueName));
}

void CommandLine::addOption(const std::string& names, const std::string& valueName, const std::string& help,
                            std::string& value)
{
    addOption(names, valueName, help, assignTo(value, nonEmptyText));
}

void CommandLine::addList(const std::string& names, const std::string& valueName, const std::string& help,
                          Handler handle)
{
    addOption(names, valueName + ",...", help, [handle = std::move(handle)](const std::string& list) {
        Result<> handled;
        for (const std::string& item : CLI::detail::split(list, ',')) {
            handled = handled && !trimmed(item).empty() ? handle(std::string(trimmed(item))) : handled;
        }
        return handled;
    });
}

void CommandLine::suggest(Suggestions suggestions)
{
    m_state->usage.options.back().suggestions = std::move(suggestions);
}

void CommandLine::suggestWords(std::vector<std::string> words)
{
    suggest({.words = [words = std::move(words)] { return words; }});
}

void CommandLine::reservePrefix(const std::string& prefix, const std::string& option)
{
    m_state->reserved[prefix] = option;
}

void CommandLine::addCheck(std::function<Result<>()> check)
{
    m_state->checks.push_back(std::move(check));
}

std::optional<int> CommandLine::parse(std::vector<std::string> arguments)
{
    CLI::App& app = m_state->app;
    if (!arguments.empty() && (arguments.front() == manualRequest || arguments.front() == completionRequest)) {
        printResult(arguments.front() == manualRequest
                        ? manualPage(m_state->usage)
                        : completions(m_state->usage, {arguments.begin() + 1, arguments.end()}));
        return exit_status::done;
    }
    if (const Result<> spelt = m_state->spellOut(arguments); !spelt) {
        return refuse(spelt.error(), exit_status::usage);
    }
    const auto misuse = [&](const std::string& cause) {
        return refuse({fmt::format("{}; '{} --help' shows the usage", cause, app.get_name())}, exit_status::usage);
    };
    try {
        std::reverse(arguments.begin(), arguments.end());
        app.parse(arguments);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ValidationError& error) {
        return refuse({error.what()}, exit_status::usage);
    } catch (const CLI::ParseError& error) {
        return misuse(error.what());
    }
    for (const std::string& extra : app.remaining()) {
        if (extra != "--") {
            return misuse(fmt::format(
                "{} {}", extra.starts_with('-') ? "unknown option" : "one argument too many:", inQuotes(extra)));
        }
    }
    for (const auto& check : m_state->checks) {
        if (const Result<> checked = check(); !checked) {
            return refuse(checked.error(), exit_status::usage);
        }
    }
    return std::nullopt;
}

std::string wrappedList(const std::vector<std::string>& names)
{
    constexpr std::size_t width = 64;
    std::string text = "\n";
    for (const std::string& name : names) {
        const bool fits = text.size() - text.rfind('\n') + name.size() < width;
        text += (text.size() == 1 ? "" : (fits ? ", " : ",\n")) + name;
    }
    return text;
}

Result<std::string> nonEmptyText(const std::string& text)
{
    if (text.empty()) {
        return fail("the value is empty");
    }
    return text;
}

std::function<Result<int>(const std::string&)> numberBetween(int least, int most)
{
    return [=](const std::string& text) -> Result<int> {
        const auto number = parseInteger(text);
        if (!number || *number < least || *number > most) {
            return fail("{} is not a whole number from {} to {}", inQuotes(text), least, most);
        }
        return static_cast<int>(*number);
    };
}

std::function<Result<std::string>(const std::string&)> oneOf(std::string what, std::vector<std::string> names)
{
    return [what = std::move(what), names = std::move(names)](const std::string& text) {
        return chooseName(what, text, names).map([&](std::size_t position) { return names[position]; });
    };
}

} // namespace weir::app
