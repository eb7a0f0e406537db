#include "reference/tflite/remap.h"

#include <algorithm>

namespace weir::reference {
namespace {

/// Stays negative whatever is added to it, and several can be summed.
constexpr std::int64_t outsideOffset = -(std::int64_t{1} << 56);

} // namespace

Remap::Remap(BlobView bytes, Shape shape, DataType type)
    : m_bytes(bytes), m_shape(std::move(shape)), m_elementBytes(bitsOf(type) / 8)
{
    require(m_elementBytes > 0, "Weir has no kernel that moves {} values", nameOf(type));
}

Remap& Remap::add(int sourceAxis, const std::vector<int>& positions)
{
    const std::int64_t stride = m_elementBytes * elementsOf({m_shape.begin() + sourceAxis + 1, m_shape.end()});
    std::vector<std::int64_t>& offsets = m_offsets.emplace_back();
    for (const int position : positions) {
        offsets.push_back(position >= 0 && position < m_shape[sourceAxis] ? position * stride : outsideOffset);
    }
    const auto isGap = [&](std::int64_t one, std::int64_t next) { return one < 0 || next != one + m_elementBytes; };
    m_endsInRun = offsets.size() > 1 && std::adjacent_find(offsets.begin(), offsets.end(), isGap) == offsets.end();
    return *this;
}

Remap& Remap::add(int sourceAxis, SliceAxis range)
{
    std::vector<int> positions(range.count);
    for (int i = 0; i < range.count; ++i) {
        positions[i] = range.begin + i * range.step;
    }
    return add(sourceAxis, positions);
}

Blob Remap::run(BlobView fill) const
{
    if (m_offsets.empty()) {
        return {m_bytes.begin(), m_bytes.end()};
    }
    std::size_t size = m_elementBytes;
    for (const auto& offsets : m_offsets) {
        size *= offsets.size();
    }
    Blob result(size);
    std::uint8_t* out = result.data();
    copyAxis(0, 0, fill, out);
    return result;
}

void Remap::copyAxis(std::size_t axis, std::int64_t offset, BlobView fill, std::uint8_t*& out) const
{
    if (axis + 1 == m_offsets.size() && m_endsInRun && offset >= 0) {
        out = std::copy_n(m_bytes.data() + offset + m_offsets[axis].front(), m_offsets[axis].size() * m_elementBytes,
                          out);
        return;
    }
    for (const std::int64_t step : m_offsets[axis]) {
        if (axis + 1 < m_offsets.size()) {
            copyAxis(axis + 1, offset + step, fill, out);
            continue;
        }
        const std::uint8_t* source = offset + step < 0 ? fill.data() : m_bytes.data() + offset + step;
        if (m_elementBytes == 1) {
            *out++ = *source;
        } else {
            out = std::copy_n(source, m_elementBytes, out);
        }
    }
}

Blob transposed(BlobView bytes, const Shape& shape, DataType type, const std::vector<int>& order)
{
    Remap remap(bytes, shape, type);
    for (const int given : order) {
        const int axis = Operands::resolveAxis(given, shape.size());
        remap.add(axis, SliceAxis{0, shape[axis], 1});
    }
    return remap.run();
}

Blob broadcast(BlobView bytes, Shape shape, DataType type, const Shape& target)
{
    if (elementsOf(shape) == elementsOf(target)) {
        return {bytes.begin(), bytes.end()};
    }
    shape.insert(shape.begin(), target.size() - shape.size(), 1);
    Remap remap(bytes, shape, type);
    for (int axis = 0; axis < std::ssize(target); ++axis) {
        remap.add(axis, SliceAxis{0, target[axis], shape[axis] == 1 ? 0 : 1});
    }
    return remap.run();
}

Blob broadcastInput(const Operands& op, int position)
{
    return broadcast(op.bytes(position), op.shape(position), op.input(position).type, op.output().shape);
}

} // namespace weir::reference
