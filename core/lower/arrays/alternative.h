#pragma once

#include <cstdint>
#include <set>

namespace weir::lower {

/// An exact way of lowering that beats the usual one only with some memories, or under some limits. Lowering knows
/// neither, so the scheduler is given both graphs.
enum class Alternative : std::uint8_t {
    /// Dilations, transposed convolutions and resizes are not cut into columns, whose short runs are slow in DRAM.
    WholeRows,
    /// Nor into rows, so the weights are read once. More zeros are multiplied.
    OneKernel,
    /// A transposed convolution is cut into columns after all, since merged ones take more taps.
    ColumnsApart,
    /// A wide stride is a narrower one whose spare outputs are dropped, and not a kernel for each row.
    SpareOutputs,
    /// A large reduction is one window, which is slower than two but needs no SRAM between them.
    NoPartialResults,
    /// The output stage transposes, where shuffles or crossed strides would read or write short runs.
    TransposedStores,
    /// Convolutions transpose tiles, which needs weights and often a copy, but no burst for each element.
    TiledTransposes,
    /// A lone pixel is repeated by a resize, which writes short runs, and not added to zeros that are read from flash.
    RepeatingResize,
    /// Shallow pixels are not merged into ones too deep to be written as whole rows.
    ShallowPixels,
};

using Alternatives = std::set<Alternative>;

} // namespace weir::lower
