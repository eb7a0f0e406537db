#include "corpus.h"
#include "support/runner.h"

using namespace weir;

class TestNets : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addJudgedCases({"nets"}, test::faultsOf); }
    void exactAndLegal() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestNets)
#include "test_nets.moc"
