#pragma once

#include "verify/rules/constant_copies.h"

namespace weir::verify::u55 {

/// Names the settings of one stream that no known stream confirms: those that docs/hardware marks R, and the
/// combinations of its arithmetic.md, section 9.
class UnconfirmedSettings {
public:
    UnconfirmedSettings(const CommandStream& stream, FindingsLog& log) : m_stream(stream), m_log(log), m_copies(stream)
    {
    }

    /// Kernels and DMAs must be within bounds, and come in the stream's order.
    void note(const program::Kernel& kernel);
    void note(const program::Dma& dma);
    void note(program::Wait wait);

    /// As of the newest command.
    [[nodiscard]] const ConstantCopies& copies() const { return m_copies; }

private:
    const CommandStream& m_stream;
    FindingsLog& m_log;
    ConstantCopies m_copies;
};

} // namespace weir::verify::u55
