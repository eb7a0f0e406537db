#include "base/files.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <weir/weir.h>

#include <QTemporaryDir>

using namespace weir;

namespace {

constexpr std::array keptSettings = {R"("conservative": true)", R"("prefetch")", R"("COP2")"};
constexpr const char* projectStart = R"({"format": "weir-project", "version": 1, "optimise": "Size", "colour": 1, )"
                                     R"("accelerator_config": "ethos-u55-32", "model": )";

} // namespace

class TestCompile : public QObject {
    Q_OBJECT

    static std::string modelPath()
    {
        return absolute(test::caseNamed("nets/cascade_separable").folder / "model.tflite").string();
    }

    static std::string refusalOf(const api::Options& options, const Blob& model = test::bytesAt(modelPath()))
    {
        try {
            return api::compile(model, options).summary;
        } catch (const api::Error& error) {
            return std::string("refused: ") + error.what();
        }
    }

private slots:
    void optionsReachTheCompiler()
    {
        const api::CompiledModel small = api::compileFile(modelPath(), {.optimise = "size", .cName = "My net"});
        QCOMPARE_LT(small.sramBytes, api::compileFile(modelPath()).sramBytes);
        QCOMPARE(small.cHeader.name, "my_net_model.h");
        QVERIFY(api::compile(test::bytesAt(modelPath()), {.optimise = "Size"}).tflite == small.tflite);

        const api::CompiledModel other = api::compileFile(modelPath(), {.acceleratorConfig = "u65-256",
                                                                        .systemConfig = "Ethos_U65_Mid_End",
                                                                        .memoryMode = "Shared_Sram",
                                                                        .conservative = true,
                                                                        .pins = {"keep-on-cpu:1"},
                                                                        .disable = {"prefetch"},
                                                                        .copFormat = "COP2",
                                                                        .cpuTensorAlignment = 64});
        QCOMPARE(other.cpuOperators, 1);
        WEIR_VERIFY_HOLDS(other.summary, "U65-256, Ethos_U65_Mid_End, Shared_Sram");
        WEIR_VERIFY_HOLDS(other.cHeader.text, "_ALIGNMENT 64\n");
        for (const char* part : keptSettings) {
            WEIR_VERIFY_HOLDS(other.reportJson, part);
        }
    }

    void aBoardGivesTheTargetAndTheBudgets()
    {
        const api::CompiledModel model =
            api::compileFile(modelPath(), {.memoryMode = "Sram_Only", .board = "himax-we2"});
        WEIR_VERIFY_HOLDS(model.summary, "himax-we2, U55-64, Himax_WE2, Sram_Only");
        WEIR_VERIFY_HOLDS(model.reportJson, R"("sram_budget_bytes": 2097152)");
        WEIR_VERIFY_HOLDS(refusalOf({.board = "himax-we3"}), "did you mean himax-we2?");
        const api::BoardInfo first = api::listBoards().at(0);
        QCOMPARE(first.name + ' ' + first.acceleratorConfig, "alif-e1 ethos-u55-128");
        QCOMPARE(first.sramBudget, 2560 * 1024);
    }

    void aMissingKernelIsAWarning()
    {
        const api::CompiledModel model = api::compile(*test::caseNamed("faults/no_kernel_topk").model()->file);
        WEIR_VERIFY_HOLDS(model.warnings.at(0), "TFLite Micro has no kernel for TOPK_V2");
    }

    void theLimitIsHard()
    {
        const api::CompiledModel over = api::compileFile(modelPath(), {.arenaCacheSize = 100, .allowOverflow = true});
        QVERIFY(!over.fits);
        try {
            QFAIL(api::compileFile(modelPath(), {.arenaCacheSize = 100}).summary.c_str());
        } catch (const api::DoesNotFit& error) {
            QCOMPARE(error.neededBytes(), over.sramBytes);
        }
    }

    void optionsOverrideAProject()
    {
        const QTemporaryDir folder;
        const std::string path = folder.filePath("p.weir").toStdString();
        QVERIFY(writeFile(path, fmt::format("{}\"{}\"}}", projectStart, modelPath())));
        const api::CompiledModel model = api::compileFile(path, {.acceleratorConfig = "ethos-u55-64"});
        QVERIFY(model.tflite ==
                api::compileFile(modelPath(), {.acceleratorConfig = "ethos-u55-64", .optimise = "Size"}).tflite);
        WEIR_VERIFY_HOLDS(model.warnings.at(0), "unknown key 'colour'");
    }

    void anySettingCanBeGivenByItsFlag()
    {
        const api::Options byFlag{.settings = {{"--accelerator-config", "ethos-u55-64"}, {"--conservative", "true"}}};
        QCOMPARE(api::compileFile(modelPath(), byFlag).reportJson,
                 api::compileFile(modelPath(), {.acceleratorConfig = "ethos-u55-64", .conservative = true}).reportJson);
        WEIR_VERIFY_HOLDS(refusalOf({.settings = {{"--optimize", "Size"}}}), "did you mean --optimise?");
    }

    void adviceCanBeFollowed()
    {
        const std::string path = (test::caseNamed("nets/float_interface").folder / "model.tflite").string();
        const api::Options tight{.settings = {{"--sram-budget", "6K"}}};
        WEIR_VERIFY_HOLDS(refusalOf(tight, test::bytesAt(path)), "add --integer-io");
        const api::AdviceOption first = api::adviseFile(path, tight).at(0);
        const api::CompiledModel model = api::compileFile(path, {.settings = first.settings});
        QVERIFY(first.fits && model.totalSramBytes <= 6144);
        QCOMPARE(model.totalSramBytes, first.totalSramBytes);
        QCOMPARE(model.flashBytes, first.flashBytes);
        QCOMPARE(model.inferenceSeconds, first.inferenceSeconds);
        WEIR_VERIFY_HOLDS(model.editNotes.at(0), "Input 0 is now int8");
    }

    void badInputIsAnError()
    {
        WEIR_VERIFY_HOLDS(refusalOf({}, {1, 2, 3}), "refused: ");
        WEIR_VERIFY_HOLDS(refusalOf({.optimise = "Sise"}), "did you mean Size?");
        WEIR_VERIFY_HOLDS(refusalOf({.config = {"absent.ini"}}), "refused: absent.ini");
        WEIR_VERIFY_HOLDS(refusalOf({.arenaCacheSize = -1}), "refused: arenaCacheSize");
        WEIR_VERIFY_HOLDS(refusalOf({.ignoreOps = {"MAEN"}}), "refused: ignoreOps");
        WEIR_VERIFY_HOLDS(refusalOf({.cpuTensorAlignment = 0}), "refused: cpuTensorAlignment");
    }
};

WEIR_TEST(TestCompile)
#include "test_compile.moc"
