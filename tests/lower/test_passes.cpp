#include "graph/verifier.h"
#include "lower/passes/passes.h"
#include "lower/passes/to_graph.h"
#include "lower/tflite/translate.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <fmt/core.h>

using namespace weir;

namespace {

/// The verifiers know no moves, so they judge a copy in which those that are left have become kernels.
std::string faultAfter(std::string_view stage, lower::WorkingGraph working)
{
    const npu::Capabilities& capabilities = working.capabilities;
    const bool conservative = working.conservative;
    lower::movesToKernels(working, {});
    const graph::Graph graph = lower::toGraph(std::move(working));
    auto fault = graph::kernelFaultOf(graph, capabilities, conservative);
    fault = fault ? fault : graph::dataflowFaultOf(graph);
    return fault ? fmt::format("after '{}', {}", stage, *fault) : "";
}

} // namespace

class TestPasses : public QObject {
    Q_OBJECT

private slots:
    void eachLeavesASoundGraph_data() { test::addCaseRows({"ops", "nets", "forms"}); }

    void eachLeavesASoundGraph()
    {
        lower::Translation translation = lower::tflite::translate(*test::currentCase().model(), {}, {});
        WEIR_VERIFY_EMPTY(faultAfter("translate", translation.graph));
        for (const lower::Pass& pass : lower::passes()) {
            pass.run(translation.graph, {});
            WEIR_VERIFY_EMPTY(faultAfter(pass.name, translation.graph));
        }
    }
};

WEIR_TEST(TestPasses)
#include "test_passes.moc"
