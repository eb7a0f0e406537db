#pragma once

#include "settings/configuration.h"
#include "settings/settings.h"

namespace weir::board {

/// A remedy that is one of Weir's own settings.
struct Change {
    std::string title; ///< "Avoid wrapped-nhwc"
    Behaviours avoided;
    std::optional<Accelerator> accelerator;
    std::optional<MemoryMode> memoryMode;
    std::optional<Bytes> limit;
    bool conservative = false;
    std::set<Technique> disabled;
    std::optional<Pin> pin;

    friend bool operator==(const Change&, const Change&) = default;
};

struct ChangedSettings {
    TargetChoice target;
    Settings settings; ///< Its target is what `target` resolves to.
};

/// Fails if there is no such target.
[[nodiscard]] Result<ChangedSettings> withChange(TargetChoice target, Settings settings, const Change& change);

} // namespace weir::board
