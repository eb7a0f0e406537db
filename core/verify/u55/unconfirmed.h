#pragma once

#include "verify/common/compiled_file.h"

namespace weir::verify::u55 {

/// Names the settings of one stream that no known stream confirms: those that docs/hardware marks R, and the
/// combinations of its arithmetic.md, section 9.
class UnconfirmedSettings {
public:
    UnconfirmedSettings(const CommandStream& stream, FindingsLog& log) : m_stream(stream), m_log(log) {}

    /// Kernels and DMAs must be within bounds, and come in the stream's order.
    void note(const program::Kernel& kernel);
    void note(const program::Dma& dma);
    void note(program::Wait wait);

    /// The constants that a core of the newest kernel reads as weights. Empty if it reads none, or other bytes.
    [[nodiscard]] BlobView weightsOf(const program::Kernel& kernel, int core) const;

private:
    struct ConstantCopy {
        Bytes source;
        Bytes length;
    };

    /// The constants that these bytes are, or were copied from. Empty if they are neither.
    [[nodiscard]] BlobView constantsAt(int region, ByteRange bytes) const;
    void noteWeights(const program::Kernel& kernel);

    const CommandStream& m_stream;
    FindingsLog& m_log;
    std::map<std::pair<AddressSpace, Bytes>, ConstantCopy>
        m_copies; ///< From the constants, by destination. None overlap.
};

} // namespace weir::verify::u55
