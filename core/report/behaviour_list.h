#pragma once

#include "board/measurement.h"

namespace weir::report {

/// What is known of one behaviour on the board. Every text is plain.
struct ListedBehaviour {
    enum class Standing { Refuted, Unconfirmed, Confirmed };

    Standing standing = Standing::Unconfirmed;
    std::string name;
    std::string reading; ///< What Weir takes the NPU to do. Empty if this NPU has no such behaviour.
    std::string use;     ///< "relied on", "avoided", or empty.
    bool isOnlyInLog = false;
};

/// Those of the settings' profile and of `found`, which overrules it, and those that the export is seen to rely on.
/// In the order of their standings, and then with those that are relied on first.
[[nodiscard]] std::vector<ListedBehaviour> listBehaviours(const Compilation& compilation,
                                                          const BehaviourProfile& found);

} // namespace weir::report
