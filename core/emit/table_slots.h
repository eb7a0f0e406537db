#pragma once

#include "base/blob.h"
#include "program/command.h"

namespace weir::emit {

/// Which tables SHRAM holds as a stream goes on (docs/hardware/legality.md, section 8).
class TableSlots {
public:
    struct Use {
        int slot = 0;
        bool needsLoad = false;
        int freeSince = 0; ///< For a load: the position after the last command that needed those slots.
    };

    /// For the kernel at this position of the stream. A new table replaces whatever was used longest ago.
    [[nodiscard]] Use use(const Blob& table, int position);

    /// The kernel at this position uses the table banks as working memory.
    void clobber(int position) { m_slots.fill({nullptr, position + 1}); }

private:
    struct Slot {
        const Blob* table = nullptr;
        int neededUntil = 0;
    };

    std::array<Slot, program::tableSlots> m_slots;
};

} // namespace weir::emit
