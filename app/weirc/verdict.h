#pragma once

#include "verify/run.h"
#include "verify/verification.h"

/// What the judges found, as text and as JSON.
namespace weir::app {

[[nodiscard]] std::string verificationText(const verify::Verification& verification);
[[nodiscard]] std::string verificationJson(const verify::Verification& verification, std::string_view name);

[[nodiscard]] std::string violationsText(const verify::Findings& findings);

/// Each output's name, type, shape and first values; the JSON has all its values.
[[nodiscard]] std::string outputsText(const Model& model, const verify::RunResult& result);
[[nodiscard]] std::string outputsJson(const Model& model, const verify::RunResult& result, std::string_view name);

} // namespace weir::app
