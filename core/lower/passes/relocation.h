#pragma once

#include "lower/arrays/working_graph.h"

namespace weir::lower {

/// Where a move puts each byte of its source, and what that makes of other operations that use those bytes.
class Relocation {
public:
    /// Nothing unless the move takes every byte of its source exactly once.
    [[nodiscard]] static std::optional<Relocation> of(const Move& move, Bytes sourceBytes);

    /// The operation with the move's destination in place of its source, if strides can say that.
    [[nodiscard]] std::optional<WorkingOperation> applyTo(WorkingOperation operation,
                                                          const Capabilities& capabilities) const;

private:
    struct RelocatedAxes {
        Bytes offset = 0;
        std::vector<Axes> axes; ///< What became of each given axis.
    };

    [[nodiscard]] std::optional<RelocatedAxes> place(Bytes offset, Axes axes) const;
    /// With `channels`, the view's channels may change places. It then lists them in their new order.
    [[nodiscard]] bool update(View& view, std::vector<int>* channels = nullptr) const;
    [[nodiscard]] bool update(Move& move, OperandRole role) const;
    /// For an output, whose channels may come to lie apart if its rows or columns then lie side by side.
    [[nodiscard]] bool transpose(View& view) const;

    ValueId m_source = none<ValueId>;
    ValueId m_destination = none<ValueId>;
    Bytes m_offset = 0;
    LoopNest m_levels; ///< The digits of an offset into the source, down to single bytes.
};

} // namespace weir::lower
