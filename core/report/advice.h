#pragma once

#include "advise/advice.h"

namespace weir::report {

/// A phrase: "Use integer inputs and outputs, and put the channels last".
[[nodiscard]] std::string titleOf(const advise::Option& option);

/// What the user must then do, in sentences. Empty if nothing.
[[nodiscard]] std::string asksOf(const advise::Option& option);

/// A phrase for a shell: "add --integer-io", or "drop --pin end-cascade:3".
[[nodiscard]] std::string flagChangesPhrase(const advise::Option& present, const advise::Option& option);

/// The ranked list.
[[nodiscard]] std::string adviceText(const advise::Advice& advice);
[[nodiscard]] std::string adviceJson(const advise::Advice& advice, std::string_view modelName);

/// The one or two best options that fit, to end "The model does not fit" with.
[[nodiscard]] std::string bestAdviceText(const advise::Advice& advice);

} // namespace weir::report
