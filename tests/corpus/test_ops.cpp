#include "corpus.h"
#include "support/runner.h"

using namespace weir;

class TestOps : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addJudgedCases({"ops"}, test::faultsOf); }
    void exactAndLegal() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestOps)
#include "test_ops.moc"
