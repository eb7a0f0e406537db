#include "support/runner.h"
#include "workbench.h"

#include <QTest>

using namespace weir::test;

class TestFailedExportCheck : public QObject {
    Q_OBJECT

private slots:
    void writesNothingAndSaysWhatToReport()
    {
        const Workbench bench;
        bench.write("out.tflite", "old");
        const Outcome outcome = bench.shell("'" FAULTY_WEIRC_PATH "' m.tflite -o out.tflite --optimise Size");
        QCOMPARE(outcome.status, 70);
        WEIR_VERIFY_HAS(outcome.err, "internal error: the compiled file breaks the rule blockdep at word");
        WEIR_VERIFY_HAS(outcome.err, "Please report it with this message, the model");
        QCOMPARE(outcome.out, "");
        QCOMPARE(bench.read("out.tflite"), "old");
        QCOMPARE(bench.files(), (QStringList{"m.tflite", "out.tflite"}));
    }
};

WEIR_TEST(TestFailedExportCheck)
#include "test_export_check.moc"
