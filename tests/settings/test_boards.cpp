#include "base/files.h"
#include "base/invariant.h"
#include "messages.h"
#include "settings/overrides.h"
#include "settings/setting_table.h"
#include "settings/target_choice.h"
#include "settings/text.h"
#include "support/runner.h"

#include <QStringEncoder>
#include <QTemporaryDir>
#include <QTest>

using namespace weir;

namespace {

constexpr const char* cameraBoard = "[Board.camera]\n"
                                    "inherit=Board.alif-e7-he\n"
                                    "system_config=Slow\n"
                                    "sram_budget=300K\n"
                                    "flash_budget=none\n"
                                    "time_budget=33ms\n"
                                    "[System_Config.Slow]\n"
                                    "inherit=System_Config.Alif_HE_MRAM\n"
                                    "core_clock=80e6\n";

Project overProject(const std::vector<FlagValue>& flags, Project project = {})
{
    Overrides overrides;
    for (const auto& [flag, text] : flags) {
        ensure(overrides.add(flag, text).has_value(), "the value suits its flag");
    }
    return overrides.over(std::move(project));
}

Settings settingsGivenBy(const Project& project)
{
    return applyProject(project, Model()).value().settings;
}

Target targetOf(const TargetChoice& choice)
{
    return resolveTarget(choice).value().target;
}

Result<ResolvedTarget> boardDescribedBy(const std::string& keys)
{
    return Configuration::parse("[Board.b]\n" + keys, "b.ini").value().resolve({.board = "b"});
}

std::vector<std::string> otherModeNames(const TargetChoice& choice)
{
    std::vector<std::string> names;
    for (const TargetChoice& other : otherMemoryModes(choice, targetOf(choice))) {
        const Target target = targetOf(other);
        names.push_back(target.board.value().name + ' ' + target.memoryModeName);
    }
    return names;
}

} // namespace

class TestBoards : public QObject {
    Q_OBJECT

    using Names = std::vector<std::string>;

private slots:
    void everyBoardIsCompleteAndHasItsSource()
    {
        const auto file = Configuration::load({test::sourceDirectory() / "resources/boards/built-in.ini"});
        QCOMPARE(file.value().warnings(), Names());
        const Names names = Configuration::builtIn().boards();
        QCOMPARE_GE(names.size(), 12U);
        for (const std::string& name : names) {
            const BoardDescription board = boardOf({.board = name}).value();
            QVERIFY2(!board.source.empty() && board.title != name && board.budgets.sramBytes, name.c_str());
            QCOMPARE(resolveTarget({.board = name}).value().warnings, Names());
        }
    }

    void aBoardSetsTheTargetTheCpuAndTheBudgets()
    {
        const Settings we2 = settingsGivenBy(overProject({{"--board", "Himax-WE2"}}));
        QCOMPARE(we2.target.board->name, "himax-we2");
        QCOMPARE(we2.target.accelerator, Accelerator::U55x64);
        QCOMPARE(we2.target.mode(), MemoryMode::SharedSram);
        QCOMPARE(bandwidthOf(we2.target, we2.target.ports[1]), 50e6);
        QCOMPARE(we2.effectiveBudgets(), (Budgets{2 << 20, 16 << 20}));
        QCOMPARE(Settings(targetOf({.board = "renesas-ra8p1"})).effectiveCpu(), (CpuSpec{CpuCore::CortexM85, 1e9}));
        QVERIFY(!Settings(targetOf({.board = "nxp-imx93"})).effectiveCpu().core);
    }

    void theSystemsAreTheVendors()
    {
        WEIR_REQUIRE_CORPUS();
        for (const auto& [board, file, system] : std::initializer_list<std::array<const char*, 3>>{
                 {"himax-we2", "himax_we2.ini", "My_Sys_Cfg"},
                 {"alif-e7-hp", "openmv_alif_ensemble.ini", "RTSS_HP_SRAM_MRAM"},
                 {"alif-e7-he", "openmv_alif_ensemble.ini", "RTSS_HE_SRAM_MRAM"},
                 {"openmv-ae3-hp", "openmv_alif_ensemble.ini", "RTSS_HP_SRAM_OSPI"},
                 {"nuvoton-m55m1", "nuvoton_m55m1.ini", "Ethos_U55_High_End_Embedded"},
                 {"synaptics-sr110", "synaptics_sr100.ini", "sr100_npu_400MHz_tensor_vmem_weights_flash100MHz"},
                 {"nxp-imx93", "nxp_imx.ini", "Ethos_U65_High_End"},
                 {"corstone-300", "arm_evaluation_kit.ini", "Ethos_U55_High_End_Embedded"},
                 {"corstone-320", "arm_corstone_320.ini", "Corstone_320"},
                 {"corstone-315", "arm_evaluation_kit.ini", "Ethos_U65_High_End"}}) {
            const Target ours = targetOf({.board = board});
            const Target theirs =
                targetOf({ours.accelerator, {*test::corpusDirectory() / "configs" / file}, system, "Shared_Sram"});
            QVERIFY2(ours.clockHz == theirs.clockHz && ours.ports == theirs.ports, board);
        }
    }

    void otherFlagsOverrideABoardInAnyOrder()
    {
        std::vector<FlagValue> flags = {{"--accelerator-config", "ethos-u55-256"},
                                        {"--board", "himax-we2"},
                                        {"--cpu-core", "cortex-m33"},
                                        {"--memory-mode", "Sram_Only"},
                                        {"--sram-budget", "1K"}};
        do {
            const Settings settings = settingsGivenBy(overProject(flags));
            QCOMPARE(settings.target.accelerator, Accelerator::U55x256);
            QCOMPARE(settings.target.systemName + ' ' + settings.target.memoryModeName, "Himax_WE2 Sram_Only");
            QCOMPARE(settings.effectiveCpu(), (CpuSpec{CpuCore::CortexM33, 400e6}));
            QCOMPARE(settings.effectiveBudgets(), (Budgets{1024, 16 << 20}));
        } while (std::next_permutation(flags.begin(), flags.end()));
    }

    void aBoardReplacesAProjectsHardwareButNotItsBudgets()
    {
        const Project stored = overProject({{"--accelerator-config", "u65-512"},
                                            {"--system-config", "Ethos_U65_Mid_End"},
                                            {"--memory-mode", "Dedicated_Sram"},
                                            {"--npu-clock", "100MHz"},
                                            {"--cpu-core", "cortex-m33"},
                                            {"--sram-budget", "200K"}});
        QCOMPARE(overProject({{"--board", "himax-we2"}}, stored),
                 overProject({{"--board", "himax-we2"}, {"--sram-budget", "200K"}}));
    }

    void theFlagsOfABoardAreShortAndExact()
    {
        for (const std::string& name : Configuration::builtIn().boards()) {
            const TargetChoice bare = {.board = name};
            QCOMPARE(flagsOf(bare, targetOf(bare)), (Names{"--board", name, "--optimise", "Performance"}));

            TargetChoice tried = {.accelerator = defaultAccelerator, .board = name, .overrides = {1e9 / 7, 1e9 / 3}};
            std::vector<TargetChoice> choices = otherMemoryModes(tried, targetOf(tried));
            choices.push_back(tried);
            for (const TargetChoice& choice : choices) {
                const Settings settings = targetOf(choice);
                QVERIFY2(settingsGivenBy(overProject(flagValuesOf(choice, settings))) == settings, name.c_str());
            }
        }
    }

    void aProjectWithABoardIsVersion2AndNeedsNoAccelerator()
    {
        const std::string text =
            formatProject(overProject({{"--board", "himax-we2"}}, {.modelPath = "/m.tflite"}), "/p.weir").value();
        QVERIFY2(text.find(R"("version": 2)") != std::string::npos && text.find("accel") == std::string::npos,
                 text.c_str());
        QCOMPARE(acceleratorOf(parseProject(text, "/p.weir").value().project.target), Accelerator::U55x64);
        WEIR_VERIFY_ERROR(parseProject(R"({"format": "weir-project", "version": 2, "model": "m"})", "/p.weir"),
                          "\"accelerator_config\" is missing");
    }

    void anUnknownBoardGetsTheNearestName()
    {
        WEIR_VERIFY_ERROR(resolveTarget({.board = "himax_we"}), "no board 'himax_we'; did you mean himax-we2?");
        WEIR_VERIFY_ERROR(resolveTarget({.board = "Grove"}), "did you mean himax-we2?");
        WEIR_VERIFY_ERROR(resolveTarget({.board = "alif-e7"}), "did you mean alif-e7-hp or alif-e7-he?");
        WEIR_VERIFY_ERROR(resolveTarget({.board = "stm32n6"}), "'stm32n6'; 'weirc --list-boards' lists them");
    }

    void aUsersBoardSurvivesEditors()
    {
        const QTemporaryDir scratch;
        const TargetChoice choice = {.configFiles = {scratch.filePath("b.ini").toStdString()}, .board = "camera"};
        for (const auto encoding : {QStringConverter::Utf8, QStringConverter::Utf16LE}) {
            const QByteArray saved = QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(
                QString(cameraBoard).replace("\n", " \r\n").replace("=", " = "));
            QVERIFY(writeFile(choice.configFiles[0], saved.toStdString()));
            const ResolvedTarget resolved = resolveTarget(choice).value();
            QCOMPARE(resolved.warnings, Names());
            QCOMPARE(resolved.target.accelerator, Accelerator::U55x128);
            QCOMPARE(resolved.target.clockHz, 80e6);
            QCOMPARE(resolved.target.board,
                     (Board{"camera",
                            "camera",
                            {CpuCore::CortexM55, 160e6},
                            {307200, std::nullopt, 0.033},
                            Accelerator::U55x128,
                            {MemoryMode::SramOnly, MemoryMode::SharedSram, MemoryMode::DedicatedSram}}));
            QVERIFY(otherNpus(choice).empty());
        }
    }

    void aBadBoardIsExplained()
    {
        const std::string start = "accelerator_config=u55-32\n";
        WEIR_VERIFY_ERROR(boardDescribedBy("title=B"), "b.ini:1: 'b' does not set accelerator_config");
        WEIR_VERIFY_ERROR(boardDescribedBy(start + "sram_budget=lots"), "b.ini:3: sram_budget: 'lots' is not a size");
        WEIR_VERIFY_ERROR(boardDescribedBy(start + "cpu_core=cortex-a55"), "or write other");
        WEIR_VERIFY_ERROR(boardDescribedBy(start + "arrangements=Sram_Only, Shared"), "no arrangement 'Shared'");
        WEIR_VERIFY_ERROR(boardDescribedBy(start + "system_config=X"), "b.ini:1: board 'b': there is no system 'X'");
        QCOMPARE(boardDescribedBy(start + "sram_buget=1K").value().warnings,
                 Names{"b.ini:3: unknown key 'sram_buget' is ignored; did you mean sram_budget?"});
    }

    void aVendorsFileLeavesABoardAlone()
    {
        const Configuration vendors =
            Configuration::parse("[System_Config.Ethos_U55_High_End_Embedded]\ncore_clock=1e6", "v.ini").value();
        const ResolvedTarget resolved = vendors.resolve({.board = "corstone-300"}).value();
        QCOMPARE(resolved.target, targetOf({.board = "corstone-300"}));
        QVERIFY(resolved.warnings.at(0).ends_with("--system-config chooses it"));
    }

    void onlyModesThatABoardCanHaveAreOffered()
    {
        QCOMPARE(otherModeNames({.board = "himax-we2"}), Names{"himax-we2 Sram_Only"});
        QCOMPARE(otherModeNames({.board = "nxp-imx93"}), Names());
        QCOMPARE(otherModeNames({.memoryMode = "Sram_Only", .board = "corstone-315"}),
                 (Names{"corstone-315 Dedicated_Sram_384KB", "corstone-315 Shared_Sram"}));
        QCOMPARE(resolveTarget({.memoryMode = "Shared_Sram", .board = "nxp-imx93"}).value().warnings.size(), 1U);
    }

    void changingAPartKeepsTheBoardWhereThatMakesSense()
    {
        const TargetChoice he = {.board = "alif-e7-he", .overrides = {.clockHz = 80e6}};
        QCOMPARE(otherNpus(he).size(), 1U);
        QCOMPARE(otherNpus(he).at(0).name, "alif-e7-hp");
        QVERIFY(otherNpus({.board = "himax-we2"}).empty() && otherNpus({}).empty());

        Target larger = targetOf(he);
        larger.accelerator = Accelerator::U55x256;
        QCOMPARE(targetOf(withAccelerator(he, Accelerator::U55x256)), larger);
        QCOMPARE(targetOf(withAccelerator(he, Accelerator::U65x256)), defaultTarget(Accelerator::U65x256));
        QCOMPARE(targetOf(withAccelerator({.board = "nxp-imx93"}, Accelerator::U65x512)).systemName, "Arm_Kit_U65");
        QCOMPARE(targetOf(withoutBoard(he)), defaultTarget(Accelerator::U55x128));
        QCOMPARE(targetOf(withSystem(he, "Ethos_U55_Deep_Embedded")).clockHz, 200e6);
        QCOMPARE(systemsFor(he), (Names{"Alif_HE_MRAM", "Ethos_U55_Deep_Embedded", "Ethos_U55_High_End_Embedded"}));
    }

    void flashKeepsItsSpeedAtAnotherClock()
    {
        const Target slow = targetOf({.board = "himax-we2", .overrides = {.clockHz = 100e6}});
        QCOMPARE(bandwidthOf(slow, slow.ports[0]), 800e6);
        QCOMPARE(slow.ports[0].readLatency, 16);
        QCOMPARE(bandwidthOf(slow, slow.ports[1]), 50e6);
        QCOMPARE(slow.ports[1].readLatency, 64 / 4);
        QCOMPARE(targetOf({.board = "himax-we2", .overrides = {.clockHz = 400e6}}), targetOf({.board = "himax-we2"}));
    }

    void aBandwidthThatCannotHoldIsSaidSo()
    {
        const ResolvedTarget resolved =
            resolveTarget({.board = "himax-we2", .overrides = {.flashBandwidth = 9e9, .dramBandwidth = 1e9}}).value();
        QCOMPARE(resolved.target.ports[1].clockScale, 1.0);
        QCOMPARE(resolved.warnings,
                 (Names{"--flash-bandwidth is cut to 3200MB/s, which is all that the NPU's bus carries at its clock",
                        "--dram-bandwidth is ignored: system 'Himax_WE2' has no DRAM"}));
        QCOMPARE(parseBandwidth("0.1 GB/s").value(), 100e6);
        WEIR_VERIFY_ERROR(parseBandwidth("400Mb/s"), "is in bits");
        for (const char* text : {"100", "0MB/s", "-1MB/s", "fast"}) {
            WEIR_VERIFY_ERROR(parseBandwidth(text), "is not a bandwidth");
        }
    }
};

WEIR_TEST(TestBoards)
#include "test_boards.moc"
