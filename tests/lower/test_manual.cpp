#include "base/files.h"
#include "lower/lower.h"
#include "lower/tflite/rule.h"
#include "support/case_rows.h"
#include "support/runner.h"

using namespace weir;

class TestManual : public QObject {
    Q_OBJECT

private slots:
    /// WEIR_REFRESH=1 writes the page anew.
    void pageIsCurrent()
    {
        const auto path = test::sourceDirectory() / "docs/operators.md";
        const std::string text = lower::operatorManual();
        const Blob bytes(text.begin(), text.end());
        if (qEnvironmentVariableIsSet("WEIR_REFRESH")) {
            QVERIFY(writeFile(path, bytes));
        }
        QVERIFY2(test::bytesAt(path) == bytes, "docs/operators.md is stale: run this test with WEIR_REFRESH=1");
    }

    void eachOperatorHasOneRule()
    {
        std::set<OpCode> codes;
        for (const lower::tflite::RuleGroup& group : lower::tflite::ruleGroups()) {
            for (const lower::tflite::OperatorRule& rule : group.rules) {
                for (const OpCode code : rule.codes) {
                    QVERIFY2(codes.insert(code).second, nameOf(code).c_str());
                    QCOMPARE(lower::tflite::ruleFor(code), &rule);
                }
            }
        }
    }
};

WEIR_TEST(TestManual)
#include "test_manual.moc"
