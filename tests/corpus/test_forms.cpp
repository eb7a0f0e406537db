#include "corpus.h"
#include "support/runner.h"

using namespace weir;

class TestForms : public QObject {
    Q_OBJECT

private slots:
    void exactAndLegal_data() { test::addCaseRows({"forms"}); }
    void exactAndLegal() { WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase())); }
};

WEIR_TEST(TestForms)
#include "test_forms.moc"
