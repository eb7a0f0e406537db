#include "graph/verifier.h"
#include "lower/graph_runner.h"
#include "lower/lower.h"
#include "support/case_rows.h"
#include "support/runner.h"

using namespace weir;

class TestCases : public QObject {
    Q_OBJECT

private slots:
    void giveTensorFlowsOutputs_data() { test::addCaseRows({"ops", "nets", "forms"}); }

    void giveTensorFlowsOutputs()
    {
        const auto model = test::currentCase().model();
        for (const bool conservative : {false, true}) {
            const graph::Graph graph = lower::lowerModel(*model, {.conservative = conservative});
            WEIR_VERIFY_EMPTY(graph::dataflowFaultOf(graph).value_or(""));
            const test::DataSet set = test::currentCase().dataSets().at(0);
            const test::Values outputs = test::runGraph(*model, graph, {set.inputs}).front();
            WEIR_VERIFY_EMPTY(test::differenceOf(*model, outputs, set.outputs, test::toleranceOf(*model)));
        }
    }
};

WEIR_TEST(TestCases)
#include "test_cases.moc"
