#include "corpus.h"
#include "support/runner.h"

using namespace weir;

/// Keras's layers, exported with a batch of None.
class TestLayers : public QObject {
    Q_OBJECT

private slots:
    void exactAndWhollyOnTheNpu_data() { test::addJudgedCases({"layers"}, test::faultsOf); }
    void exactAndWhollyOnTheNpu() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestLayers)
#include "test_layers.moc"
