#include "lower/kernels/matrix_product.h"

#include <numeric>

namespace weir::lower {

Array withLastTwoSwapped(Builder& builder, const Array& array)
{
    std::vector<int> order(array.rank());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[array.rank() - 1], order[array.rank() - 2]);
    return transposed(builder.separable(array), order);
}

void multiplyVariables(Builder& builder, const KernelSpec& sum, Array left, Array right, Array output)
{
    const int rows = output.rank() - 2;
    if (output.shape[rows] < output.shape[rows + 1]) {
        std::swap(left, right);
        output = withLastTwoSwapped(builder, output);
    }
    Shape shape = output.shape;
    shape.back() = left.shape.back();
    left = builder.addressable(broadcast(builder.separable(left), shape));
    right = builder.addressable(right);
    for (int column = 0; column < output.shape.back(); ++column) {
        const Array products = builder.allocate(shape, plainInt32);
        applyInto(builder, KernelSpec(program::KernelKind::Mul), left, sliced(right, right.rank() - 2, {column}),
                  products);
        applyPerPixel(builder, sum.kernel(plainInt32, output.format), products, sliced(output, rows + 1, {column}));
    }
}

} // namespace weir::lower
