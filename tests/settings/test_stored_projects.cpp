#include "messages.h"
#include "settings/project.h"
#include "support/cases.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

/// Files as each version of the format was first written. They are never renewed.
class TestStoredProjects : public QObject {
    Q_OBJECT

    static std::string pathOf(const char* name) { return test::dataDirectory() / "projects" / name; }

    static Settings settingsOf(const char* name)
    {
        const LoadedProject loaded = loadProject(pathOf(name)).value();
        const AppliedProject applied = applyProject(loaded.project, *test::modelAt(loaded.project.modelPath)).value();
        if (!loaded.warnings.empty() || !applied.warnings.empty()) {
            throw std::runtime_error("a stored project gives a warning");
        }
        return applied.settings;
    }

private slots:
    void eachIsWrittenBackByteForByte()
    {
        for (const char* name : {"version-1.weir", "version-2.weir"}) {
            const Blob stored = test::bytesAt(pathOf(name));
            QCOMPARE(formatProject(loadProject(pathOf(name)).value().project, pathOf(name)).value(),
                     std::string(stored.begin(), stored.end()));
        }
    }

    void version1KeepsItsMeaning()
    {
        Settings expected(builtInTarget(Accelerator::U55x128, "Ethos_U55_Deep_Embedded", "Sram_Only"),
                          Strategy::Balanced, 65536);
        expected.conservative = true;
        expected.disabled = {Technique::Prefetch};
        expected.ignoredOps = {OpCode::Mean};
        expected.pins = {{PinKind::EndCascade, OperatorId{1}}};
        expected.runtimeAllowance = 4096;
        QCOMPARE(settingsOf("version-1.weir"), expected);
    }

    void version2KeepsItsMeaning()
    {
        const Settings settings = settingsOf("version-2.weir");
        QCOMPARE(settings.target.board.value().name, "himax-we2");
        QCOMPARE(settings.target.accelerator, Accelerator::U55x64);
        QCOMPARE(settings.target.clockHz, 200e6);
        QCOMPARE(bandwidthOf(settings.target, settings.target.ports[1]), 100e6);
        QCOMPARE(settings.effectiveBudgets(), (Budgets{196608, 1048576, 0.033}));
        QCOMPARE(settings.effectiveCpu(), (CpuSpec{CpuCore::CortexM85, 300e6}));
    }
};

WEIR_TEST(TestStoredProjects)
#include "test_stored_projects.moc"
