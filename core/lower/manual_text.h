#pragma once

#include "lower/form.h"

/// Words any dialect's rules for docs/operators.md. Whatever holds for one family of NPUs alone begins with its name.
namespace weir::lower {

struct ConditionWords {
    Sentence rule;
    std::string remedy;
    Needs needs;
};

struct FormWords {
    Sentence description;
    std::vector<ConditionWords> conditions;
    Needs needs;
};

struct RuleWords {
    std::vector<std::string> names;
    std::string remark; ///< Follows its description.
    std::vector<ConditionWords> conditions;
    std::vector<FormWords> forms;
};

template <typename Context>
[[nodiscard]] std::vector<ConditionWords> wordsOf(const std::vector<BasicCondition<Context>>& conditions)
{
    std::vector<ConditionWords> words;
    words.reserve(conditions.size());
    for (const auto& condition : conditions) {
        words.push_back({condition.rule, condition.remedy, condition.needs});
    }
    return words;
}

template <typename Context, typename Emitter>
[[nodiscard]] std::vector<FormWords> wordsOfForms(const std::vector<BasicForm<Context, Emitter>>& forms)
{
    std::vector<FormWords> words;
    words.reserve(forms.size());
    for (const auto& form : forms) {
        words.push_back({form.description, wordsOf(form.conditions), form.needs});
    }
    return words;
}

[[nodiscard]] std::string tableOf(const std::vector<ConditionWords>& conditions,
                                  const std::vector<npu::Family>& families);

/// Empty if none of the families has any of its forms.
[[nodiscard]] std::string sectionOf(const RuleWords& rule, const std::vector<npu::Family>& families);

} // namespace weir::lower
