#include "lower/manual_text.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

namespace weir::lower {
namespace {

constexpr const char* tableHeading = "\n| Condition | Remedy |\n|---|---|\n";

using Families = std::vector<npu::Family>;

/// A sentence once, if it is the same for all the families. Otherwise for each one that it is for, after its name.
std::string wordedFor(const Families& some, const Families& all, const Sentence& sentence, const Needs& needs = {})
{
    std::set<std::string> different;
    std::vector<std::string> named;
    for (const npu::Family& family : some) {
        if (!needs || needs(*family.capabilities)) {
            const std::string text = sentence.wordedFor(*family.capabilities);
            different.insert(text);
            named.push_back(fmt::format("**{}:** {}", family.name, text));
        }
    }
    return named.size() == all.size() && different.size() == 1 ? *different.begin()
                                                               : fmt::format("{}", fmt::join(named, " "));
}

/// Empty if the condition is for none of them.
std::string rowOf(const ConditionWords& condition, const Families& families)
{
    const std::string rule = wordedFor(families, families, condition.rule, condition.needs);
    return rule.empty() ? "" : fmt::format("{} | {} |\n", rule, condition.remedy);
}

std::string conditionRows(const std::vector<ConditionWords>& conditions, const Families& families)
{
    std::string rows;
    for (const ConditionWords& condition : conditions) {
        const std::string row = rowOf(condition, families);
        rows += row.empty() ? "" : "| " + row;
    }
    return rows;
}

/// A form, and the families that have it.
using AllowedForm = std::pair<const FormWords*, Families>;

/// A condition that only some of the forms have is marked with their numbers.
std::string formConditionRows(const std::vector<AllowedForm>& forms)
{
    std::vector<std::string> order;
    std::map<std::string, std::vector<std::size_t>> numbers;
    for (std::size_t index = 0; index < forms.size(); ++index) {
        for (const ConditionWords& condition : forms[index].first->conditions) {
            const std::string row = rowOf(condition, forms[index].second);
            if (!row.empty() && !numbers.contains(row)) {
                order.push_back(row);
            }
            numbers[row].push_back(index + 1);
        }
    }
    std::string rows;
    for (const std::string& row : order) {
        const std::vector<std::size_t>& own = numbers[row];
        rows += own.size() == forms.size() ? "| " + row : fmt::format("| Form {}: {}", fmt::join(own, ", "), row);
    }
    return rows;
}

std::vector<AllowedForm> allowedForms(const RuleWords& rule, const Families& families)
{
    std::vector<AllowedForm> forms;
    for (const FormWords& form : rule.forms) {
        Families some = families;
        std::erase_if(some, [&](const npu::Family& family) { return form.needs && !form.needs(*family.capabilities); });
        if (!some.empty()) {
            forms.emplace_back(&form, std::move(some));
        }
    }
    return forms;
}

} // namespace

std::string tableOf(const std::vector<ConditionWords>& conditions, const std::vector<npu::Family>& families)
{
    return tableHeading + conditionRows(conditions, families);
}

std::string sectionOf(const RuleWords& rule, const std::vector<npu::Family>& families)
{
    const std::vector<AllowedForm> forms = allowedForms(rule, families);
    if (forms.empty()) {
        return "";
    }
    const auto descriptionOf = [&](const AllowedForm& form) {
        return wordedFor(form.second, families, form.first->description);
    };
    const bool isList = forms.size() > 1;
    std::string text = fmt::format("\n### {}\n\n{}{}\n{}", fmt::join(rule.names, ", "),
                                   isList ? "The first of these forms that suits it." : descriptionOf(forms[0]),
                                   rule.remark, isList ? "\n" : "");
    for (std::size_t index = 0; isList && index < forms.size(); ++index) {
        text += fmt::format("{}. {}\n", index + 1, descriptionOf(forms[index]));
    }
    const std::string rows = conditionRows(rule.conditions, families) + formConditionRows(forms);
    return rows.empty() ? text : text + tableHeading + rows;
}

} // namespace weir::lower
