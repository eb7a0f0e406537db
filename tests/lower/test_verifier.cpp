#include "graph/verifier.h"
#include "lower/lowered.h"
#include "support/runner.h"

using namespace weir;
using graph::Compute;

namespace {

/// What the verifier says of a convolution and a pool, once the convolution has been damaged.
std::string faultAfter(void (*damage)(Compute&), bool conservative = false)
{
    ModelBuilder net;
    test::Lowered lowered(
        net.finish({net.maxPool(net.conv(net.input({1, 8, 8, 8}), 8, {.kernel = 3}), {.kernel = 2})}));
    damage(std::get<Compute>(lowered.graph.operations.front().work));
    const auto fault = graph::kernelFaultOf(lowered.graph, *lowered.settings.capabilities, conservative);
    return fault ? *fault : graph::dataflowFaultOf(lowered.graph).value_or("");
}

} // namespace

class TestVerifier : public QObject {
    Q_OBJECT

private slots:
    void findsPlantedFaults()
    {
        WEIR_VERIFY_EMPTY(faultAfter([](Compute&) {}));
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.output.offset = 1; }), "inside its value");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.window.x.stride = 4; }), "stride");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.window.y.padAfter = 2; }), "padding");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.records.pop_back(); }), "records");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.arithmetic.wideAccumulators = true; }), "accumulators");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.arithmetic.activation.maximum = 200; }), "clamp");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.output.strideY /= 2; }), "writes a byte again");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.input().value = c.output.value; }), "not yet written");
        WEIR_VERIFY_HOLDS(faultAfter([](Compute& c) { c.inputs.resize(3, c.input()); }), "that many inputs");
    }

    void anOutputsOrderOfAxesMustBeOneThatTheNpuHas()
    {
        ModelBuilder net;
        test::Lowered lowered(net.finish({net.conv(net.input({1, 4, 6, 8}), 16)}));
        Compute& kernel = std::get<Compute>(lowered.graph.operations.front().work);
        kernel.output.strideC = 4 * 6;
        kernel.output.strideY = 6;
        kernel.output.strideX = 1;
        npu::Capabilities capabilities = *lowered.settings.capabilities;
        const auto fault = [&] { return graph::kernelFaultOf(lowered.graph, capabilities, false).value_or(""); };
        WEIR_VERIFY_HOLDS(fault(), "order of axes");

        capabilities.outputOrders.insert(program::AxisOrder::Chw);
        WEIR_VERIFY_EMPTY(fault());
        WEIR_VERIFY_EMPTY(graph::dataflowFaultOf(lowered.graph).value_or(""));
    }

    void untestedCombinationNeedsLeave()
    {
        const auto readUnsigned = [](Compute& c) {
            c.input().type = program::ElementType::UInt8;
            c.input().zeroPoint += 128;
        };
        WEIR_VERIFY_EMPTY(faultAfter(readUnsigned));
        WEIR_VERIFY_HOLDS(faultAfter(readUnsigned, true), "pair of types");
    }
};

WEIR_TEST(TestVerifier)
#include "test_verifier.moc"
