#include "corpus.h"
#include "support/runner.h"

using namespace weir;

/// Keras's layers, exported with a batch of None.
class TestLayers : public QObject {
    Q_OBJECT

private slots:
    void exactAndWhollyOnTheNpu_data() { test::addCaseRows({"layers"}); }
    void exactAndWhollyOnTheNpu() { WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase())); }
};

WEIR_TEST(TestLayers)
#include "test_layers.moc"
