#pragma once

#include "board/measurement.h"
#include "compiler/compilation.h"

#include <nlohmann/json.hpp>

/// What the JSON reports share. It is slow to compile, so include it in few files.
namespace weir::report {

using Json = nlohmann::ordered_json;

/// An object that starts with the format's name and version.
[[nodiscard]] Json startDocument(std::string_view format);

/// Stray bytes in a model's names become U+FFFD.
[[nodiscard]] std::string finishDocument(const Json& document);

[[nodiscard]] Json targetJson(const Target& target);
[[nodiscard]] Json totalsJson(const Compilation& compilation);

/// Null unless a compiled file was given its source.
[[nodiscard]] Json matchJson(const Compilation& compilation);

/// Null unless it is an ExecuTorch program.
[[nodiscard]] Json executorchJson(const Compilation& compilation);
[[nodiscard]] Json needsJson(const FirmwareNeeds& needs);
[[nodiscard]] Json shortfallsJson(const std::vector<Shortfall>& shortfalls);
[[nodiscard]] Json deploymentJson(const Compilation& compilation);
[[nodiscard]] Json pointJson(const FrontierPoint& point, const Target& target);

/// Adds the key "measured", if there is a measurement.
void addMeasurement(Json& report, const board::Measurement* measurement);

/// Null for an index that refers to nothing.
template <TypedId Id>
[[nodiscard]] Json idJson(Id id)
{
    return exists(id) ? Json(indexOf(id)) : Json();
}

/// What `convert` makes of each item.
template <typename Items, typename Convert>
[[nodiscard]] Json arrayOf(const Items& items, const Convert& convert)
{
    Json array = Json::array();
    for (const auto& item : items) {
        array.push_back(convert(item));
    }
    return array;
}

} // namespace weir::report
