#pragma once

#include "base/blob.h"
#include "base/geometry.h"
#include "base/units.h"
#include "weights/records.h"

namespace weir::weights {

/// A filter's weight streams, in a form that gives the exact size of any depth slice at no cost.
class Encoding {
public:
    virtual ~Encoding() = default;

    /// There is a stream for each core, or for each decoder.
    [[nodiscard]] virtual int cores() const = 0;
    /// With several (program/phases.h), each granule is a kernel's own, and has a list of records and each phase's
    /// streams. Those are numbered phase by phase.
    [[nodiscard]] virtual int phases() const { return 1; }
    [[nodiscard]] virtual const RecordFormat& recordFormat() const = 0;

    /// A depth slice begins at a multiple of this many channels, and ends at one or at the filter's last.
    /// It is a multiple of 16 and, where the block depth affects the order, of that.
    [[nodiscard]] virtual int granule() const = 0;

    /// A multiple of 16; 0 for a core that gets no weights.
    [[nodiscard]] virtual Bytes streamBytes(Range channels, int core) const = 0;
    virtual void appendStream(Range channels, int core, Blob& out) const = 0;

    /// The records and streams of a depth slice, for all cores, as one DMA fetches them.
    [[nodiscard]] virtual Bytes sliceBytes(Range channels) const = 0;
};

using SharedEncoding = std::shared_ptr<const Encoding>;

} // namespace weir::weights
