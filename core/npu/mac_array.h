#pragma once

namespace weir::npu {

/// How much of one axis of the MAC array has work.
struct Occupied {
    int used = 1;
    int available = 1;

    [[nodiscard]] double share() const { return static_cast<double>(used) / available; }
};

/// Why a kernel with weights leaves MACs idle, however fast the memory is. The shares multiply.
struct MacArrayUse {
    Occupied inputLanes;
    Occupied outputLanes;
    Occupied taps;
    Occupied pixels; ///< Of a whole block, against those that the array works on while weights are decoded.
    int cyclesPerProduct = 1;
};

} // namespace weir::npu
