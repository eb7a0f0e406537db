#include "corpus.h"
#include "support/runner.h"

using namespace weir;

class TestNets : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addCaseRows({"nets"}); }
    void exactAndLegal() { WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase())); }
};

WEIR_TEST(TestNets)
#include "test_nets.moc"
