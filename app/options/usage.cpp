#include "app/options/usage.h"

#include "app/options/released_flags.h"
#include "base/text.h"
#include "base/version.h"
#include "settings/text.h"

#include <algorithm>

namespace weir::app {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to)
{
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

/// Lines that roff takes literally, even if they begin with a dot or a quote.
std::string roff(const std::string& text)
{
    const std::string escaped = replaced(replaced(replaced(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
    return replaced('\n' + escaped, "\n.", "\n\\&.").substr(1);
}

std::string manualEntry(const OptionUsage& option)
{
    return fmt::format(".TP\n{}\\fB{}\\fR{}\n{}\n",
                       option.shortName.empty() ? "" : "\\fB" + roff(option.shortName) + "\\fR, ", roff(option.name),
                       option.valueName.empty() ? "" : " \\fI" + option.valueName + "\\fR", roff(option.help));
}

std::string manualSections(const std::string& footer)
{
    std::string text;
    for (std::size_t begin = 0; begin < footer.size();) {
        const std::string paragraph = footer.substr(begin, footer.find("\n\n", begin) - begin);
        begin += paragraph.size() + 2;
        std::string heading = paragraph.substr(0, paragraph.find('\n'));
        if (!heading.ends_with(':')) {
            text += fmt::format(".SH NOTES\n{}\n", roff(paragraph));
            continue;
        }
        const std::string lines = replaced(paragraph.substr(heading.size()), "\n  ", "\n").substr(1);
        heading.pop_back();
        std::transform(heading.begin(), heading.end(), heading.begin(),
                       [](char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; });
        text += fmt::format(".SH {}\n.EX\n{}\n.EE\n", heading, roff(lines));
    }
    return text;
}

std::string kindOfPath(const OptionUsage& option)
{
    if (!option.suggestions.extensions.empty()) {
        return "files " + option.suggestions.extensions;
    }
    return option.valueName == "FILE" ? "files" : (option.valueName == "FOLDER" ? "folders" : "none");
}

std::string completeValue(const OptionUsage& option, const std::string& typed)
{
    const std::size_t item = option.valueName.ends_with(",...") ? typed.rfind(',') + 1 : 0;
    std::string text = kindOfPath(option) + '\n';
    for (const std::string& word : option.suggestions.words ? option.suggestions.words() : std::vector<std::string>()) {
        if (lowerCased(word).starts_with(lowerCased(typed.substr(item)))) {
            text += typed.substr(0, item) + printable(word) + '\n';
        }
    }
    return text;
}

/// Hidden options are offered only where no other fits.
std::string completeOption(const Usage& usage, const std::string& typed)
{
    std::string shown;
    std::string hidden;
    for (const OptionUsage& option : usage.options) {
        if (option.name.starts_with(typed)) {
            const std::string firstLine = option.help.substr(0, option.help.find('\n'));
            (option.group.empty() ? hidden : shown) += fmt::format("{}\t{}\n", option.name, firstLine);
        }
    }
    return "none\n" + (shown.empty() ? hidden : shown);
}

} // namespace

std::vector<const OptionUsage*> Usage::optionsCalled(const std::string& given) const
{
    std::vector<const OptionUsage*> matches;
    for (const OptionUsage& option : options) {
        if (option.name == given || (option.shortName == given && !given.empty())) {
            return {&option};
        }
        if (given.starts_with("--") && option.name.starts_with(given)) {
            matches.push_back(&option);
        }
    }
    const auto isReleased = [&](const OptionUsage* option) { return isReleasedFlag(name, option->name); };
    if (std::ranges::count_if(matches, isReleased) == 1) {
        return {*std::ranges::find_if(matches, isReleased)};
    }
    std::sort(matches.begin(), matches.end(), [](const auto* a, const auto* b) { return a->name < b->name; });
    return matches;
}

std::string manualPage(const Usage& usage)
{
    const std::string title = replaced(usage.name, " ", "-");
    const std::string description = replaced(usage.description, "\n", " ");
    const std::string firstSentence = description.substr(0, std::min(description.find(". "), description.size() - 1));
    std::string text = fmt::format(".TH {} 1 \"\" \"Weir {}\" \"Weir manual\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n"
                                   ".SH SYNOPSIS\n\\fB{}\\fR [\\fIOPTIONS\\fR]",
                                   roff(title), version(), roff(title), roff(firstSentence), usage.name);
    std::string entries;
    for (const OptionUsage& argument : usage.arguments) {
        text += fmt::format(" {}\\fI{}\\fR{}", argument.isRequired ? "" : "[", argument.name,
                            argument.isRequired ? "" : "]");
        entries += manualEntry(argument);
    }
    text += fmt::format("\n.SH DESCRIPTION\n{}\n{}.SH OPTIONS\nAn option may be cut to a unique prefix, and takes its "
                        "value after a blank or \\(aq=\\(aq.\n",
                        roff(description), entries);
    std::string group = "Options";
    for (const OptionUsage& option : usage.options) {
        if (!option.group.empty()) {
            text += (option.group == group ? "" : ".SS " + option.group + '\n') + manualEntry(option);
            group = option.group;
        }
    }
    return fmt::format("{}{}.SH SEE ALSO\n.BR {} (1),\nand the manual in \\fIshare/doc/weir\\fR.\n", text,
                       manualSections(usage.footer), usage.name == "weirc" ? "weir" : "weirc");
}

std::string completions(const Usage& usage, const std::vector<std::string>& words)
{
    const std::string typed = words.empty() ? "" : words.back();
    const auto before = usage.optionsCalled(words.size() > 1 ? words[words.size() - 2] : "");
    if (before.size() == 1 && !before.front()->valueName.empty()) {
        return completeValue(*before.front(), typed);
    }
    return typed.starts_with('-') ? completeOption(usage, typed) : "files tflite|tosa|pte|weir\n";
}

} // namespace weir::app
