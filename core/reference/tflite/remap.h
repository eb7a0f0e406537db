#pragma once

#include "model/slice.h"

namespace weir::reference {

/// Builds a tensor whose every axis is a list of positions along one axis of another. Slices, transposes, pads,
/// tiles and broadcasts are all of this kind.
class Remap {
public:
    Remap(BlobView bytes, Shape shape, DataType type);

    /// Appends an output axis that visits these positions of a source axis. One outside it takes the fill value.
    Remap& add(int sourceAxis, const std::vector<int>& positions);
    Remap& add(int sourceAxis, SliceAxis range);

    /// `fill` is one element.
    [[nodiscard]] Blob run(BlobView fill = {}) const;

private:
    void copyAxis(std::size_t axis, std::int64_t offset, BlobView fill, std::uint8_t*& out) const;

    BlobView m_bytes;
    Shape m_shape;
    int m_elementBytes;
    std::vector<std::vector<std::int64_t>> m_offsets; ///< For each output axis, in bytes; very negative if outside.
    bool m_endsInRun = false;                         ///< The last axis visits elements that follow each other.
};

[[nodiscard]] Blob transposed(BlobView bytes, const Shape& shape, DataType type, const std::vector<int>& order);
[[nodiscard]] Blob broadcast(BlobView bytes, Shape shape, DataType type, const Shape& target);

/// An input, broadcast to the shape of the operator's output.
[[nodiscard]] Blob broadcastInput(const Operands& op, int position);

} // namespace weir::reference
