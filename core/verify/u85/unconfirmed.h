#pragma once

#include "verify/rules/constant_copies.h"

namespace weir::verify::u85 {

/// Names the settings of one stream that no known stream confirms (docs/hardware/u85/README.md).
class UnconfirmedSettings {
public:
    UnconfirmedSettings(const CommandStream& stream, FindingsLog& log) : m_log(log), m_copies(stream) {}

    /// Kernels and DMAs must be executable, and come in the stream's order.
    void note(const program::Kernel& kernel);
    void note(const program::Dma& dma);
    void note(program::Wait wait);

    /// As of the newest command.
    [[nodiscard]] const ConstantCopies& copies() const { return m_copies; }

private:
    void noteWeights(const program::Kernel& kernel);

    FindingsLog& m_log;
    ConstantCopies m_copies;
};

} // namespace weir::verify::u85
