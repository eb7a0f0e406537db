#pragma once

#include "settings/names.h"
#include "settings/setting_table.h"
#include "settings/text.h"

/// Makes the SettingField of a row of the table. `place` is a pointer to a member of Project, or a function from a
/// project to a part of it. `parse` takes text and returns a Result. For this folder only.
namespace weir::setting_fields {

/// An enumeration is known by its nameOf().
template <typename T>
[[nodiscard]] SettingValue settingValueOf(const T& value)
{
    if constexpr (std::is_enum_v<T>) {
        return std::string(nameOf(value));
    } else {
        return value;
    }
}

template <typename T>
[[nodiscard]] SettingValue settingValueOf(const std::optional<T>& value)
{
    return value ? settingValueOf(*value) : SettingValue();
}

[[nodiscard]] inline Result<std::string> anyText(std::string_view text)
{
    return std::string(text);
}

template <typename Place, typename Parse>
[[nodiscard]] SettingField singleField(ValueKind kind, Place place, Parse parse)
{
    const auto set = [place, parse](Project& project, std::string_view text) {
        return parse(text).map([&](const auto& value) { std::invoke(place, project) = value; });
    };
    const auto get = [place](const Project& project) { return settingValueOf(std::invoke(place, project)); };
    return {.kind = kind, .set = set, .get = get};
}

/// Of an optional value that is held as text with a unit, which `spell` writes.
template <typename Place, typename Parse, typename Spell>
[[nodiscard]] SettingField speltField(Place place, Parse parse, Spell spell)
{
    const auto set = [place, parse](Project& project, std::string_view text) {
        return parse(text).map([&](const auto& value) { std::invoke(place, project) = value; });
    };
    const auto get = [place, spell](const Project& project) {
        const auto& value = std::invoke(place, project);
        return value ? SettingValue(spell(*value)) : SettingValue();
    };
    return {.set = set, .get = get};
}

template <typename Place>
[[nodiscard]] SettingField switchField(Place place)
{
    return singleField(ValueKind::Switch, place, [](std::string_view text) {
        return chooseName("value", text, {"false", "true"}).map([](std::size_t position) { return position == 1; });
    });
}

/// Of a vector or a set.
template <typename Place, typename Parse>
[[nodiscard]] SettingField listField(ValueKind kind, Place place, Parse parse)
{
    const auto set = [place, parse](Project& project, std::string_view text) {
        auto& list = std::invoke(place, project);
        return parse(text).map([&](const auto& value) { list.insert(list.end(), value); });
    };
    const auto get = [place](const Project& project) -> SettingValue {
        const auto& list = std::invoke(place, project);
        std::vector<std::string> texts;
        texts.reserve(list.size());
        for (const auto& item : list) {
            texts.push_back(textsOf(settingValueOf(item)).front());
        }
        return texts;
    };
    return {.kind = kind, .isList = true, .set = set, .get = get};
}

/// The groups of rows that have files of their own.
[[nodiscard]] std::vector<Setting> targetSettings();
[[nodiscard]] std::vector<Setting> firmwareSettings();
[[nodiscard]] std::vector<Setting> editSettings();

} // namespace weir::setting_fields
