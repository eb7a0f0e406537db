#include "messages.h"
#include "settings/configuration.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

class TestVendorFiles : public QObject {
    Q_OBJECT

    static std::string pathOf(const char* name) { return *test::corpusDirectory() / "configs" / name; }

private slots:
    void initTestCase() { WEIR_REQUIRE_CORPUS(); }

    void everyPairResolvesUnlessItsArenaIsInFlash()
    {
        int resolved = 0;
        for (const auto& file : std::filesystem::directory_iterator(pathOf(""))) {
            if (file.path().extension() != ".ini") {
                continue;
            }
            const auto configuration = Configuration::load({file.path()});
            QCOMPARE(test::errorOf(configuration), "no error");
            for (const std::string& system : configuration->systems()) {
                for (const std::string& mode : configuration->memoryModes()) {
                    const auto target = configuration->resolve(Accelerator::U55x128, system, mode);
                    QVERIFY2(target || test::errorOf(target).contains("Flash, which the NPU cannot write"),
                             qPrintable(test::errorOf(target)));
                    resolved += target ? 1 : 0;
                }
            }
            QVERIFY(configuration->warnings().empty() || file.path().filename() == "arm_evaluation_kit_2021.ini");
        }
        QCOMPARE_GT(resolved, 100);
    }

    void quirksAreRead()
    {
        const auto target = [](const char* file, const char* system) {
            return resolveTarget({Accelerator::U55x256, {pathOf(file)}, system}).value().target;
        };
        QCOMPARE(target("himax_we2.ini", "").ports[1].clockScale, 0.015625);
        QCOMPARE(target("nuvoton_m55m1.ini", "").clockHz, 200e6);
        const Target inherited = target("synaptics_srw1500.ini", "srw1500_npu_200MHz_tensor_vmem_weights_flash48MHz");
        QCOMPARE(inherited.ports[0].clockScale, 0.5);
        QCOMPARE(inherited.ports[1].clockScale, 0.24);
        QVERIFY(Configuration::load({pathOf("arm_evaluation_kit_2021.ini")})
                    .value()
                    .warnings()
                    .at(0)
                    .ends_with("did you mean arena_cache_size?"));
    }
};

WEIR_TEST(TestVendorFiles)
#include "test_vendor_files.moc"
