#include "corpus.h"
#include "support/runner.h"

using namespace weir;

class TestOps : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addCaseRows({"ops"}); }
    void exactAndLegal() { WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase())); }
};

WEIR_TEST(TestOps)
#include "test_ops.moc"
