#pragma once

#include "verify/common/compiled_file.h"

namespace weir::verify {

/// Follows one stream's DMAs from the constants, so that weights and scale records can be read wherever they were
/// copied to. Commands must be within bounds, and come in the stream's order.
class ConstantCopies {
public:
    using WeightStreams = std::array<BlobView, program::mostWeightStreams>;

    explicit ConstantCopies(const CommandStream& stream) : m_stream(stream) {}

    void follow(const program::Dma& dma);

    /// The constants that each core or decoder reads as weights. Empty if it reads none, or other bytes.
    [[nodiscard]] WeightStreams weightsOf(const program::Kernel& kernel) const;

    /// Names `computed-weights` and `int16-double-rounding`. A record's shift is its byte `shiftByte`.
    void noteWeights(const program::Kernel& kernel, std::size_t shiftByte, FindingsLog& log) const;

private:
    struct ConstantCopy {
        Bytes source;
        Bytes length;
    };

    /// The constants that these bytes are, or were copied from, in any number of parts. Empty if they are neither.
    [[nodiscard]] BlobView constantsAt(int region, ByteRange bytes) const;

    const CommandStream& m_stream;
    std::map<std::pair<AddressSpace, Bytes>, ConstantCopy> m_copies; ///< By destination. None overlap.
};

} // namespace weir::verify
