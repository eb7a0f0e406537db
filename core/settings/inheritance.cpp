#include "settings/inheritance.h"

#include "base/text.h"
#include "settings/text.h"

#include <algorithm>
#include <set>

namespace weir::config {
namespace {

/// The section, its parent, and so on.
Result<std::vector<const IniSection*>> ancestryOf(const IniSection& section, const std::vector<IniSection>& sections)
{
    constexpr std::size_t mostAncestors = 100;
    std::vector<const IniSection*> ancestry = {&section};
    while (const IniEntry* inherit = ancestry.back()->find("inherit")) {
        const IniSection* parent = findSection(sections, inherit->value);
        if (parent == nullptr) {
            std::vector<std::string> names;
            names.reserve(sections.size());
            for (const IniSection& other : sections) {
                names.push_back(other.name);
            }
            return fail("{}: inherit: {}", inherit->origin.text(),
                        chooseName("section", inherit->value, names).error().message);
        }
        if (std::find(ancestry.begin(), ancestry.end(), parent) != ancestry.end()) {
            return fail("{}: inherit makes a cycle: {} inherits from itself", inherit->origin.text(),
                        inQuotes(parent->name));
        }
        if (ancestry.size() > mostAncestors) {
            return fail("{}: inherit may go at most {} sections deep", inherit->origin.text(), mostAncestors);
        }
        ancestry.push_back(parent);
    }
    return ancestry;
}

Result<std::string> interpolated(const IniEntry& entry, const IniSection& section)
{
    constexpr int mostReplacements = 10;
    constexpr std::size_t longestResult = 1'000;
    std::string value = entry.value;
    for (int replaced = 0;; ++replaced) {
        const std::size_t open = value.find("%(");
        const std::size_t close = value.find(")s", open);
        if (close == std::string::npos) {
            return value;
        }
        const std::string key = value.substr(open + 2, close - open - 2);
        const IniEntry* source = section.find(key);
        if (source == nullptr || replaced == mostReplacements) {
            return fail("{}: {} refers to {}, which {}", entry.origin.text(), inQuotes(entry.key), inQuotes(key),
                        source == nullptr ? "is not set" : "never leads to a value");
        }
        if (value.replace(open, close + 2 - open, source->value).size() > longestResult) {
            return fail("{}: with {} filled in, {} has more than {} characters", entry.origin.text(), inQuotes(key),
                        inQuotes(entry.key), formatCount(longestResult));
        }
    }
}

} // namespace

const IniSection* findSection(const std::vector<IniSection>& sections, std::string_view name)
{
    auto found = std::find_if(sections.begin(), sections.end(), [&](const auto& one) { return one.name == name; });
    if (found == sections.end()) {
        const std::string wanted = lowerCased(name);
        found = std::find_if(sections.begin(), sections.end(),
                             [&](const auto& one) { return lowerCased(one.name) == wanted; });
    }
    return found == sections.end() ? nullptr : &*found;
}

Result<IniSection> flatten(const IniSection& section, const std::vector<IniSection>& sections)
{
    auto ancestry = ancestryOf(section, sections);
    if (!ancestry) {
        return fail(ancestry.error());
    }
    // [DEFAULT] shows through in the section itself, and so comes before what that inherits.
    if (const IniSection* defaults = findSection(sections, "DEFAULT")) {
        ancestry->insert(ancestry->begin() + 1, defaults);
    }
    IniSection raw{.name = section.name, .origin = section.origin};
    std::set<std::string> seen;
    for (const IniSection* source : *ancestry) {
        std::copy_if(source->entries.begin(), source->entries.end(), std::back_inserter(raw.entries),
                     [&](const IniEntry& entry) { return seen.insert(lowerCased(entry.key)).second; });
    }
    IniSection flat = raw;
    for (IniEntry& entry : flat.entries) {
        auto value = interpolated(entry, raw);
        if (!value) {
            return fail(value.error());
        }
        entry.value = std::move(*value);
    }
    return flat;
}

} // namespace weir::config
