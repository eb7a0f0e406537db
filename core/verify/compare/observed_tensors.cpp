#include "verify/compare/observed_tensors.h"

#include <algorithm>
#include <cstring>
#include <utility>

// A compiled file does not say where its layers' results lie, and most are never whole in memory, so they are found by
// content. Each operand of a kernel is tried as a box of each of the source's tensors, at every row and at the likely
// columns and channels. A tensor is reproduced once matches have covered all of it.

namespace weir::verify {
namespace {

Blob storedBytesOf(const DenseTensor& tensor, int elementBytes)
{
    Blob bytes(tensor.values.size() * elementBytes);
    for (std::size_t i = 0; i < tensor.values.size(); ++i) {
        const std::int64_t value = tensor.values[i];
        std::memcpy(&bytes[i * elementBytes], &value, elementBytes);
    }
    return bytes;
}

/// Where a part of `size` is likely to begin on an axis: at multiples of `step`, or so that it ends with the axis.
std::vector<int> likelyStarts(int size, int axis, int step)
{
    std::vector<int> starts;
    for (int start = 0; start + size < axis; start += step) {
        starts.push_back(start);
    }
    starts.push_back(axis - size);
    return starts;
}

} // namespace

ObservedTensors::ObservedTensors(const Model& source, const SimulatedRuntime& expected)
{
    for (const TensorId id : source.tensors.ids()) {
        const Tensor& tensor = source.tensors[id];
        const int elementBytes = bitsOf(tensor.type) / 8;
        if (tensor.isConstant() || elementBytes == 0 || expected.valueOf(id).empty()) {
            continue;
        }
        const auto fromEnd = [&](std::size_t axis) {
            return axis <= tensor.shape.size() ? tensor.shape[tensor.shape.size() - axis] : 1;
        };
        m_positions[id] = m_sought.size();
        m_sought.push_back(
            {id, expected.valueOf(id), elementBytes, fromEnd(2), fromEnd(1), std::vector<bool>(tensor.elements())});
    }
}

/// Compares a box with the tensor from element `first` on, the tensor being taken as `width` by `depth`.
bool ObservedTensors::matchesAt(SoughtTensor& tensor, BlobView box, Extent size, std::int64_t first, int width,
                                int depth)
{
    const std::size_t run = std::size_t{1} * size.depth * tensor.elementBytes;
    const auto forEachPixel = [&](auto holds) {
        const std::uint8_t* pixel = box.data();
        for (std::int64_t y = 0; y < size.height; ++y) {
            for (int x = 0; x < size.width; ++x, pixel += run) {
                m_effortLeft -= 4 + size.depth / 16;
                if (!holds(first + (y * width + x) * depth, pixel)) {
                    return false;
                }
            }
        }
        return true;
    };
    const auto isEqual = [&](std::int64_t element, const std::uint8_t* pixel) {
        return std::memcmp(&tensor.bytes[element * tensor.elementBytes], pixel, run) == 0;
    };
    return forEachPixel(isEqual) && forEachPixel([&](std::int64_t element, const std::uint8_t* /*pixel*/) {
               std::fill_n(tensor.isSeen.begin() + element, size.depth, true);
               return true;
           });
}

bool ObservedTensors::seek(SoughtTensor& tensor, BlobView box, Extent size, int width, int depth)
{
    const std::int64_t row = std::int64_t{width} * depth;
    const std::int64_t rows = std::ssize(tensor.isSeen) / row;
    if (size.height > rows || size.width > width || size.depth > depth || rows * row != std::ssize(tensor.isSeen)) {
        return false;
    }
    const bool isSlice = size.depth % program::brickDepth == 0;
    const std::vector<int> columns = likelyStarts(size.width, width, rows == 1 ? 1 : size.width);
    const std::vector<int> channels = likelyStarts(size.depth, depth, isSlice ? program::brickDepth : size.depth);
    bool isFound = false;
    for (std::int64_t y = 0; y + size.height <= rows && m_effortLeft > 0; ++y) {
        for (const int x : columns) {
            for (const int c : channels) {
                isFound |= matchesAt(tensor, box, size, y * row + std::int64_t{x} * depth + c, width, depth);
            }
        }
    }
    return isFound;
}

void ObservedTensors::observe(const KernelOperand& operand)
{
    const Extent size = operand.tensor.size;
    const int elementBytes = program::bytesOf(operand.type);
    const Blob box = storedBytesOf(operand.tensor, elementBytes);
    std::vector<TensorId> found;
    for (SoughtTensor& tensor : m_sought) {
        if (--m_effortLeft <= 0) {
            break;
        }
        // A kernel may see the tensor in its own shape, with its pixels in other rows, or in any shape at all.
        const bool sameWidth = size.width == tensor.width;
        if (tensor.elementBytes == elementBytes &&
            (seek(tensor, box, size, tensor.width, tensor.depth) ||
             (!sameWidth && seek(tensor, box, size, size.width, tensor.depth)) ||
             (size.depth != tensor.depth && seek(tensor, box, size, size.width, size.depth)))) {
            found.push_back(tensor.id);
        }
    }
    if (operand.isOutput) {
        m_kernels.push_back({operand.segment, operand.word, size, elementBytes, std::exchange(m_read, {}), found});
    } else {
        m_read.insert(m_read.end(), found.begin(), found.end());
    }
}

void ObservedTensors::observeWhole(BlobView bytes)
{
    for (SoughtTensor& tensor : m_sought) {
        if (std::equal(bytes.begin(), bytes.end(), tensor.bytes.begin(), tensor.bytes.end())) {
            tensor.isSeen.assign(tensor.isSeen.size(), true);
        }
    }
}

bool ObservedTensors::isReproduced(TensorId id) const
{
    const auto position = m_positions.find(id);
    if (position == m_positions.end()) {
        return false;
    }
    const std::vector<bool>& isSeen = m_sought[position->second].isSeen;
    return std::find(isSeen.begin(), isSeen.end(), false) == isSeen.end();
}

} // namespace weir::verify
