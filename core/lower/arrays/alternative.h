#pragma once

#include <cstdint>
#include <set>

namespace weir::lower {

/// An exact way of lowering that beats the usual one only with some memories, or under some limits. Lowering knows
/// neither, so the scheduler is given both graphs.
enum class Alternative : std::uint8_t {
    /// Dilations, transposed convolutions and resizes are not cut into columns, whose short runs are slow in DRAM. Nor
    /// do their neighbours take narrow rows from them.
    WholeRows,
    /// Nor into rows, so the weights are read once. More zeros are multiplied.
    OneKernel,
    /// A transposed convolution is cut into columns after all, since merged ones take more taps.
    ColumnsApart,
    /// A wide stride is a narrower one whose spare outputs are dropped, and not a kernel for each row.
    SpareOutputs,
    /// The same for columns alone, where the stride of the rows is wide too.
    SpareColumns,
    /// A wide stride of the columns is run in phases, and not a kernel for each column.
    ColumnPhases,
    /// A small product of two variables takes a kernel for each row of the taller, and so holds fewer products.
    FewerProducts,
    /// A rescale between elementwise kernels is a multiplication, which need not wait for the buffers to drain.
    ElementwiseRescale,
    /// A large reduction or a wide pool is one window, which is mostly slower than two but needs no SRAM between them.
    NoPartialResults,
    /// The output stage transposes, where shuffles or crossed strides would read or write short runs.
    TransposedStores,
    /// Convolutions transpose tiles, which needs weights and often a copy, but no burst for each element.
    TiledTransposes,
    /// A lone pixel is repeated by a resize, which writes short runs, and not added to zeros that are read from flash.
    RepeatingResize,
    /// A few repeats are each a copy, and not added to zeros that are read from flash.
    RepeatedCopies,
    /// A shallow input's columns are not unfolded, where dilation would keep the unfolded rows from rolling.
    FoldedColumns,
    /// The first step of an input's maximum takes a whole row as one pixel, which is fetched in longer runs.
    RowAsPixel,
    /// Shallow pixels are merged into ones no deeper than are written as whole rows; an input's even across rows.
    ShallowPixels,
    /// A softmax that makes an output keeps its exponentials, so that its last kernels are one chain, which hides their
    /// slow writes to DRAM. It finds its maxima in a transposed copy. Both take more SRAM.
    LastSoftmax,

    // The rest save about a kernel's fixed cost, so only a small network is worth another search for them.

    /// Kernels keep their operator's kind and their input's shape, which takes fewer kernels or fewer words.
    AsStated,
    /// Kernels without a window see a dense tensor in the shape that suits the NPU, whatever its own rows are.
    FlatGrids,
    /// A table is a kernel of its own, so the convolution before it need not wait for it to be loaded.
    UnfusedTables,
    /// A part of a concatenation that others read too is copied there, so that they read it in long runs.
    CopiedParts,
    /// Even a small reduction is first taken along one axis.
    PartialResults,
    /// A gather with constant indices is one indexed DMA, and not a copy for each evenly spaced run.
    IndexedGather,
    /// The first step of a maximum keeps the columns apart, where the NPU would take several at once.
    SeparateColumns,
    /// A small constant matrix is an operand of the NPU's own product, and not a filter with padding and records.
    ConstantProduct,
};

[[nodiscard]] constexpr bool isForSmallNetworks(Alternative alternative)
{
    return alternative >= Alternative::AsStated;
}

using Alternatives = std::set<Alternative>;

} // namespace weir::lower
