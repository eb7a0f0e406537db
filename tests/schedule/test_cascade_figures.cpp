#include "compiled.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::test;

/// What a cascade is said to cost, beside the timing model's figures for the programs with and without it.
class TestCascadeFigures : public QObject {
    Q_OBJECT

private slots:
    void cyclesAddedAreThoseOfTheRealPrograms_data()
    {
        QTest::addColumn<QString>("profile");
        QTest::addColumn<int>("window");
        QTest::addColumn<bool>("spares");
        QTest::newRow("whole tensors would spill") << "u65-512-ded" << 1 << true;
        QTest::newRow("they would spill from a smaller cache") << "u65-256-ded" << 1 << true;
        QTest::newRow("each stripe reads large weights again") << "u55-128-size" << 5 << false;
    }

    void cyclesAddedAreThoseOfTheRealPrograms()
    {
        QFETCH(const QString, profile);
        QFETCH(const int, window);
        ModelBuilder net;
        const TensorId wide = net.conv(net.input({1, 96, 96, 16}), 96);
        Compiler compiler(loadBuilt(net.finish({net.conv(net.depthwise(wide), 16, {.kernel = window})})));
        Settings settings = profileNamed(profile.toStdString());
        const SharedCompilation striped = compiler.compile(settings).value();
        settings.disabled = {Technique::Cascades, Technique::Overlay};
        const Cycles whole = cyclesOf(*compiler.compile(settings).value());
        Cycles stated = 0;
        for (const program::CascadeNote& cascade : striped->program.notes->cascades) {
            stated += cascade.cyclesAdded;
        }
        const Cycles measured = cyclesOf(*striped) - whole;
        QTEST(measured < 0, "spares");
        QTEST(stated < 0, "spares");
        QCOMPARE_LT(std::abs(stated - measured), 0.1 * whole);
    }

    void aResultInDramIsNotSaidToFitInSram()
    {
        ModelBuilder net;
        TensorId x = net.input({1, 33, 33, 384});
        for (int layer = 0; layer < 4; ++layer) {
            x = net.conv(net.depthwise(x), 384);
        }
        Settings settings = profileNamed("u65-512-ded");
        settings.limit = 256 * 1024;
        const SharedCompilation result = Compiler(loadBuilt(net.finish({x}))).compile(settings).value();
        const std::string& reason = result->program.notes->cascades.at(0).endReason;
        QVERIFY2(reason.starts_with("Its result (408.4 KiB) goes to DRAM"), reason.c_str());
    }
};

WEIR_TEST(TestCascadeFigures)
#include "test_cascade_figures.moc"
