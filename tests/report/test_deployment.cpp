#include "report/deployment.h"

#include "formats/formats.h"
#include "hostile.h"
#include "report/deployment_checks.h"
#include "report/exports.h"
#include "report/headline.h"
#include "report/html_report.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

using namespace weir;
using report::CheckVerdict;
using report::RegionKind;

namespace {

Settings settingsOn(const TargetChoice& choice)
{
    return {resolveTarget(choice).value().target};
}

SharedCompilation chainWith(const Settings& settings)
{
    return test::compiled(test::caseNamed("nets/cascade_conv_chain").model(), settings);
}

SharedCompilation reopened(const Compilation& compilation, const Settings& settings)
{
    return test::orThrow(inspectCompiled(std::make_shared<Model>(formats::readModel(compilation.file).value()),
                                         settings.target, {}, settings));
}

/// Such as "passed", or "absent".
std::string verdictOn(const Compilation& compilation, std::string_view key, const std::optional<Board>& chosen = {})
{
    const std::vector<report::Check> checks = report::deploymentChecks(compilation, chosen);
    const auto check = std::ranges::find(checks, key, &report::Check::key);
    return std::string(check == checks.end() ? "absent" : report::nameOf(check->verdict));
}

std::string overallTitle(const Compilation& compilation)
{
    return report::overallVerdict(compilation, report::deploymentChecks(compilation)).title;
}

std::map<RegionKind, Bytes> regionSizes(const Compilation& compilation)
{
    std::map<RegionKind, Bytes> sizes;
    for (const report::MemoryRegion& region : report::requirementsOf(compilation).regions) {
        sizes[region.kind] = region.bytes;
    }
    return sizes;
}

} // namespace

class TestDeployment : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void regionsAgreeWithTheHeaderAndTheBudget_data()
    {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("profile");
        for (const char* model : {"nets/cascade_separable", "nets/float_interface", "nets/all_float", "nets/multi_io",
                                  "flow/while_convolutions", "faults/no_kernel_topk", "faults/arena_variable"}) {
            for (const char* profile : {"u55-128-size", "u55-256-sram", "u65-256-ded"}) {
                QTest::addRow("%s %s", model, profile) << model << profile;
            }
        }
    }

    void regionsAgreeWithTheHeaderAndTheBudget()
    {
        QFETCH(QString, model);
        QFETCH(QString, profile);
        const SharedCompilation result = test::compiled(model.toStdString(), profile.toStdString());
        const std::string header = report::cSources(*result, "n").header;
        Bytes inSram = 0;
        for (const report::MemoryRegion& region : report::requirementsOf(*result).regions) {
            Bytes sum = 0;
            for (const report::RegionPart& part : region.parts) {
                sum += part.bytes;
            }
            QCOMPARE(sum, region.kind == RegionKind::Cache ? 0 : region.bytes);
            inSram += region.memory == MemoryKind::Sram ? region.bytes : 0;
        }
        QCOMPARE(inSram, result->needs.sramBytes);
        std::map<RegionKind, Bytes> sizes = regionSizes(*result);
        QCOMPARE(sizes[RegionKind::Model], std::ssize(*result->file));
        WEIR_VERIFY_HOLDS(header, fmt::format("N_CACHE_BYTES {}\n", sizes[RegionKind::Cache]));
        WEIR_VERIFY_HOLDS(header, fmt::format("N_RUNTIME_BYTES {}\n",
                                              sizes[RegionKind::TensorArena] -
                                                  std::max(result->program.arenaBytes, result->program.cacheBytes)));
        for (const report::Check& check : report::deploymentChecks(*result)) {
            QCOMPARE(check.remedy.empty(), check.verdict == CheckVerdict::Passed);
        }
        if (result->analysis.totals.npuRegions > 0) {
            QVERIFY(regionSizes(*reopened(*result, result->settings)) == regionSizes(*result));
        }
    }

    void separateRegionsAreReadBackFromTheFile()
    {
        Settings settings = test::profileNamed("u55-128-size");
        QVERIFY(!report::requirementsOf(*reopened(*chainWith(settings), settings)).needsCop2);
        settings.deployment.separateIo = true;
        const SharedCompilation own = chainWith(settings);
        for (const SharedCompilation& result : {own, reopened(*own, settings)}) {
            const report::Requirements needs = report::requirementsOf(*result);
            QVERIFY(needs.needsCop2 && !needs.resolver);
            QCOMPARE(regionSizes(*result).at(RegionKind::Inputs), roundUp(needs.inputs.at(0).bytes, 16));
            QCOMPARE(regionSizes(*result).at(RegionKind::Outputs), roundUp(needs.outputs.at(0).bytes, 16));
            QCOMPARE(verdictOn(*result, "kernels"), "warning");
            QCOMPARE(verdictOn(*result, "tensor-arena"), "absent");
        }
    }

    void nothingPassesWithoutSomethingToCheckAgainst()
    {
        const SharedCompilation result = chainWith(test::profileNamed("u55-128-size"));
        for (const char* key : {"accelerator", "memory-mode", "sram", "flash", "time"}) {
            QCOMPARE(verdictOn(*result, key), "not-checked");
        }
        QCOMPARE(overallTitle(*result), "No budget to check against");
    }

    void aBudgetIsHeldToTheByte()
    {
        Settings settings = settingsOn({.board = "himax-we2"});
        const SharedCompilation own = chainWith(settings);
        QCOMPARE(overallTitle(*own), "Fits the SRAM and flash budgets");
        settings.budgets = {own->needs.sramBytes, own->needs.flashBytes, own->needs.seconds() * 1.01};
        QCOMPARE(overallTitle(*reopened(*own, settings)), "Fits the SRAM, flash and time budgets");
        settings.budgets = {own->needs.sramBytes - 1, own->needs.flashBytes - 1, own->needs.seconds() * 0.99};
        const SharedCompilation over = reopened(*own, settings);
        for (const char* key : {"sram", "flash", "time"}) {
            QCOMPARE(verdictOn(*over, key), "failed");
        }
        WEIR_VERIFY_HOLDS(report::deploymentText(*over), ": 1 byte too many.");
    }

    void aRoughOrPartialTimeIsNoPass()
    {
        const auto verdictWithin = [](const char* model, double cpuTimes) {
            Settings settings = test::profileNamed("u55-128-perf");
            const FirmwareNeeds needs = test::compiled(model, "u55-128-perf")->needs;
            settings.budgets.seconds = 1.001 * needs.npuSeconds + cpuTimes * needs.cpu.seconds;
            return verdictOn(*test::compiled(test::caseNamed(model).model(), settings), "time");
        };
        QCOMPARE(verdictWithin("nets/float_interface", 1.5), "warning");
        QCOMPARE(verdictWithin("nets/float_interface", 2.5), "passed");
        QCOMPARE(verdictWithin("faults/no_kernel_topk", 9), "not-checked");
        QCOMPARE(verdictWithin("flow/while_convolutions", 9), "not-checked");
    }

    void anotherAcceleratorFails()
    {
        const Settings board = settingsOn({.board = "himax-we2"});
        const SharedCompilation file = reopened(*chainWith(test::profileNamed("u55-128-size")), board);
        QCOMPARE(verdictOn(*file, "accelerator", board.target.board), "failed");
        QCOMPARE(verdictOn(*file, "sram", board.target.board), "not-checked");
        const SharedCompilation own =
            chainWith(settingsOn({.accelerator = Accelerator::U55x128, .board = "himax-we2"}));
        QCOMPARE(verdictOn(*own, "accelerator"), "failed");
        QCOMPARE(overallTitle(*own), "Will not run as it is");
        QVERIFY(report::headlineOf(*own).title == "Will not run as it is");
        QVERIFY(report::headlineOf(*own).detail == "The board's NPU is a U55-64");
    }

    void aMemoryThatTheTargetLacksFails()
    {
        const SharedCompilation cached = chainWith(test::profileNamed("u65-256-ded"));
        QCOMPARE_GT(cached->program.cacheBytes, 0);
        const auto verdictIn = [&](const char* mode) {
            return verdictOn(*reopened(*cached, settingsOn({.memoryMode = mode, .board = "corstone-315"})),
                             "memory-mode");
        };
        QCOMPARE(verdictIn(""), "passed");
        QCOMPARE(verdictIn("Shared_Sram"), "failed");

        Settings small = settingsOn({.board = "corstone-315"});
        small.target.arenaCacheSize = cached->program.cacheBytes - 1;
        QCOMPARE(verdictOn(*reopened(*cached, small), "memory-mode"), "failed");
        const Settings withDram = settingsOn({.system = "Ethos_U65_High_End", .board = "himax-we2"});
        QCOMPARE(verdictOn(*chainWith(withDram), "memory-mode"), "failed");
    }

    void theRuntimeAndTheCommandsAreChecked()
    {
        const SharedCompilation lacking = test::compiled("faults/no_kernel_topk", "u55-128-size");
        QCOMPARE(verdictOn(*lacking, "kernels"), "failed");
        QCOMPARE(verdictOn(*lacking, "tensor-arena"), "not-checked");
        const report::Resolver resolver = *report::requirementsOf(*lacking).resolver;
        QVERIFY(resolver.missing == std::set<std::string>{"TOPK_V2"});
        QCOMPARE(resolver.size, std::ssize(resolver.methods) + 1);

        const auto illegal = test::modelAt(test::dataDirectory() / "illegal-streams/blockdep_one_too_large.tflite");
        QCOMPARE(verdictOn(*test::orThrow(inspectCompiled(illegal, {})), "commands"), "failed");
    }

    void editsAreStated()
    {
        Settings settings = test::profileNamed("u55-128-size");
        settings.edits.integerIo = true;
        const SharedCompilation result = test::compiled(test::caseNamed("nets/float_interface").model(), settings);
        const report::Requirements needs = report::requirementsOf(*result);
        QVERIFY(needs.inputs.at(0).type == DataType::Int8 && needs.inputs.at(0).scale);
        WEIR_VERIFY_HOLDS(report::deploymentText(*result), needs.notes.at(0).substr(0, 20));
        WEIR_VERIFY_HOLDS(report::htmlReport(*result, "m"), needs.notes.at(0).substr(0, 20));
    }

    void namesStayTextInTheTerminalAndTheJson()
    {
        const SharedCompilation result = test::hostileCompilation();
        QVERIFY(report::deploymentText(*result).find('\x1b') == std::string::npos);
        const QJsonValue json =
            QJsonDocument::fromJson(QByteArray::fromStdString(report::reportJson(*result, "m")))["deployment"];
        QVERIFY(json["inputs"][0]["name"].toString().startsWith("=cmd|"));
        QCOMPARE(json["regions"][1]["bytes"].toInteger(), result->needs.tensorArenaBytes);
        QCOMPARE(json["resolver"]["methods"].toArray(), (QJsonArray{"AddEthosU", "AddMaxPool2D"}));
    }
};

WEIR_TEST(TestDeployment)
#include "test_deployment.moc"
