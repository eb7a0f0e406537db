#pragma once

#include "npu/bus.h"
#include "npu/u85/chip_spec.h"

namespace weir::npu::u85 {

/// A target's two ports, and the chip behind them.
class Hardware : public Buses {
public:
    explicit Hardware(const Target& target) : Buses(target), m_spec(&chipSpecOf(target.accelerator)) {}

    [[nodiscard]] const ChipSpec& spec() const { return *m_spec; }

    /// A read from a region, slowed to what a reader with a buffer of this size can ask for within the latency.
    [[nodiscard]] Transfer throughBuffer(Transfer read, int region, Bytes buffer) const
    {
        read.time = std::max(read.time, read.bytes * reads(region).latency() / static_cast<double>(buffer));
        return read;
    }

private:
    const ChipSpec* m_spec;
};

} // namespace weir::npu::u85
