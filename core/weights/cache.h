#pragma once

#include "base/blob.h"
#include "base/geometry.h"
#include "base/task.h"
#include "base/units.h"
#include "settings/accelerator.h"
#include "weights/filter.h"

namespace weir::weights {

enum class Order : std::uint8_t { DepthFirst, PartKernelFirst, Depthwise };

/// All that decides a stream, besides the weights and the channels (docs/hardware/weights.md, section 5).
struct Format {
    Accelerator accelerator = Accelerator::U55x256;
    Order order = Order::DepthFirst;
    int ifmBits = 8;
    int dilationY = 1;
    int dilationX = 1;
    int blockDepth = 16;       ///< Over both cores.
    bool conservative = false; ///< Use only the parameters of the bitstream that Vela's own streams show.

    friend constexpr auto operator<=>(const Format&, const Format&) = default;
};

/// A filter compressed as pieces that join bit to bit, so that any depth slice has an exact size at no cost.
class Encoding {
public:
    virtual ~Encoding() = default;

    /// A depth slice begins at a multiple of this many channels, and ends at one or at the filter's last.
    /// It is a multiple of 16 and, where the block depth affects the order, of that.
    [[nodiscard]] virtual int granule() const = 0;

    /// A multiple of 16; 0 for a core that gets no channel.
    [[nodiscard]] virtual Bytes streamBytes(Range channels, int core) const = 0;
    virtual void appendStream(Range channels, int core, Blob& out) const = 0;
};

/// Encodes each filter once for each format. Formats that give the same stream give the same object. Thread-safe.
/// It forgets the encodings of a filter that no longer exists.
class Cache {
public:
    Cache();
    ~Cache();

    [[nodiscard]] std::shared_ptr<const Encoding> encoding(const SharedFilter& filter, const Format& format,
                                                           const Task& task = {});

    /// How many encodings have been made, as opposed to found.
    [[nodiscard]] int encodingsMade() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace weir::weights
