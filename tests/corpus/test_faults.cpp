#include "corpus.h"
#include "formats/formats.h"
#include "support/profiles.h"
#include "support/runner.h"
#include "verify/verification.h"

using namespace weir;

class TestFaults : public QObject {
    Q_OBJECT

private slots:
    void exactWithFewCpuOperators_data()
    {
        QTest::addColumn<QString>("onCpu");
        for (const char* name :
             {"dynamic_dilated", "dynamic_dense", "no_kernel_mul_u8", "two_signatures", "coarse_logistic_i16",
              "table_through_reshape", "stride4_audio", "stride4_pool", "long_stream_softmax"}) {
            QTest::addRow("faults/%s", name) << "";
        }
        QTest::newRow("faults/while_body") << "WHILE LESS";
    }

    void exactWithFewCpuOperators()
    {
        QFETCH(QString, onCpu);
        WEIR_VERIFY_EMPTY(test::faultsOf(test::currentCase()));
        const auto source = test::currentCase().model();
        const SharedCompilation compilation = Compiler(source).compile(test::profileNamed("u55-128-size")).value();
        const Model compiled = formats::readModel(compilation->file).value();
        QStringList types;
        for (const Operator& op : compiled.operators) {
            if (!isNpuOperator(op)) {
                types << QString::fromStdString(op.typeName());
            }
        }
        QCOMPARE(types.join(' '), onCpu);
        QCOMPARE(compilation->analysis.totals.cpuOperators, types.size());
        QCOMPARE(verify::keyOf(verify::verifyModel(compiled, {.source = source})->verdict), "exact");
    }
};

WEIR_TEST(TestFaults)
#include "test_faults.moc"
