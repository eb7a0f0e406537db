#pragma once

#include "npu/bus.h"
#include "npu/u55/chip_spec.h"

namespace weir::npu::u55 {

/// A target's two ports, and the chip behind them.
class Hardware : public Buses {
public:
    explicit Hardware(const Target& target) : Buses(target), m_spec(&chipSpecOf(target.accelerator)) {}

    [[nodiscard]] const ChipSpec& spec() const { return *m_spec; }

private:
    const ChipSpec* m_spec;
};

} // namespace weir::npu::u55
