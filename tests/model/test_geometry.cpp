#include "model/slice.h"
#include "model/window.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

namespace {

/// Such as "2+3*1 = 3" for three positions from 2, and the output's shape.
std::string sliceText(const Shape& shape, const std::vector<int>& begins, const std::vector<int>& ends,
                      const std::vector<int>& steps, const Options& options = {})
{
    ModelBuilder net;
    const Model model = net.finish(
        {net.apply(OpCode::StridedSlice,
                   {net.input(shape), net.integers(begins), net.integers(ends), net.integers(steps)}, options)});
    const ResolvedSlice slice = resolveSlice({model, model.operators.front()}).value();
    std::string text;
    for (const SliceAxis axis : slice.axes) {
        text += fmt::format("{}+{}*{} ", axis.begin, axis.count, axis.step);
    }
    return text + "= " + formatShape(slice.shape);
}

} // namespace

class TestGeometry : public QObject {
    Q_OBJECT

private slots:
    void padding()
    {
        const auto pads = [](int inputs, AxisWindow window, PaddingMode mode) {
            const AxisPadding result = padAxis(inputs, window, mode);
            return std::vector{result.outputs, result.before, result.after};
        };
        QCOMPARE(pads(8, {3, 2}, PaddingMode::Same), (std::vector{4, 0, 1}));
        QCOMPARE(pads(7, {3, 1, 2}, PaddingMode::Same), (std::vector{7, 2, 2}));
        QCOMPARE(pads(9, {1, 4}, PaddingMode::Same), (std::vector{3, 0, 0}));
        QCOMPARE(pads(9, {2, 3}, PaddingMode::Valid), (std::vector{3, 0, 0}));
        QCOMPARE(pads(2, {5}, PaddingMode::Valid), (std::vector{0, 0, 0}));
    }

    void slices()
    {
        QCOMPARE(sliceText({9}, {-7}, {100}, {3}), "2+3*3 = 3");
        QCOMPARE(sliceText({9}, {0}, {0}, {-2}, {.beginMask = 1, .endMask = 1}), "8+5*-2 = 5");
        QCOMPARE(sliceText({9}, {2}, {3}, {1}, {.endIsOffset = true}), "2+3*1 = 3");
        QCOMPARE(sliceText({4, 5}, {-1}, {0}, {1}, {.shrinkAxisMask = 1}), "3+1*1 0+5*1 = 5");
        QCOMPARE(sliceText({2, 3, 4}, {0, 0, 1}, {0, 0, 3}, {1, 1, 1}, {.ellipsisMask = 1, .newAxisMask = 2}),
                 "0+2*1 0+3*1 1+2*1 = 2x3x1x2");
    }

    void packedIntegers()
    {
        const std::vector<std::int64_t> values = {-8, 7, -1};
        QCOMPARE(bytesOf(values, DataType::Int4), (Blob{0x78, 0x0F}));
        QCOMPARE(integersOf(Blob{0x78, 0x0F}, DataType::Int4, 3), values);
    }
};

WEIR_TEST(TestGeometry)
#include "test_geometry.moc"
