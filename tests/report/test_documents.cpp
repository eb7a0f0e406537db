#include "compiler/compiler.h"
#include "hostile.h"
#include "report/comparison.h"
#include "report/exports.h"
#include "report/frontier.h"
#include "report/table.h"
#include "report/text.h"
#include "support/runner.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

using namespace weir;

namespace {

QJsonValue parsed(const std::string& text)
{
    QJsonParseError error;
    const QJsonDocument document = QJsonDocument::fromJson(QByteArray::fromStdString(text), &error);
    if (error.error != QJsonParseError::NoError) {
        throw std::runtime_error(error.errorString().toStdString());
    }
    return document.object();
}

} // namespace

class TestDocuments : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        m_size = test::compiled("nets/cascade_separable", "u55-128-size");
        m_fast = test::compiled("nets/cascade_separable", "u55-128-perf");
    }

    void theReportHoldsTheCompilation()
    {
        const QJsonValue report = parsed(report::reportJson(*m_size, "m.tflite", true));
        QCOMPARE(report["format"], "weir-report");
        QCOMPARE(report["version"], 1);
        QCOMPARE(report["totals"]["sram_bytes"].toInteger(), m_size->program.arenaBytes);
        QCOMPARE(report["totals"]["cycles"].toInteger(), std::llround(m_size->frontier[0].cycles));
        QCOMPARE(report["layers"].toArray().size(), m_size->model->operators.count());
        QCOMPARE(report["steps"].toArray().size(), std::ssize(m_size->program.segments[0].commands));
        const QJsonValue peak = report["memories"][0]["peaks"][0];
        qint64 sum = peak["unused_bytes"].toInteger();
        for (const QJsonValue term : peak["terms"].toArray()) {
            sum += term["bytes"].toInteger();
        }
        QCOMPARE(sum, m_size->program.arenaBytes);
    }

    void theReportCostsEachPinAndTriesOtherModes()
    {
        const TargetChoice choice = {.accelerator = Accelerator::U65x256, .memoryMode = "Shared_Sram"};
        Compiler compiler(m_size->model);
        Settings settings = {resolveTarget(choice).value().target, Strategy::Size};
        const SharedCompilation unpinned = compiler.compile(settings).value();
        const auto reportWith = [&](const std::vector<Pin>& pins) {
            settings.pins = pins;
            const SharedCompilation pinned = compiler.compile(settings).value();
            return parsed(report::reportJson(*pinned, "m", report::findAlternatives(*pinned, choice, compiler)));
        };
        settings.limit = unpinned->sramBytes();
        const Pin onCpu = {PinKind::KeepOnCpu, OperatorId{1}};
        const QJsonValue report = reportWith({onCpu});
        const QJsonValue cost = report["pin_costs"][0];
        QCOMPARE(cost["pin"], "keep-on-cpu:1");
        QCOMPARE(cost["sram_bytes"].toInteger(), report["totals"]["sram_bytes"].toInteger() - unpinned->sramBytes());
        QVERIFY(cost["prevents_fitting"].toBool());
        QCOMPARE(report["other_memory_modes"].toArray().size(), 2);
        for (const QJsonValue mode : report["other_memory_modes"].toArray()) {
            QCOMPARE(mode["fits"].toBool(), mode["memory_mode"].toString().startsWith("Dedicated"));
        }

        const QJsonValue unmet = reportWith({onCpu, {PinKind::BufferWeights, OperatorId{1}}})["pin_costs"][1];
        QVERIFY(unmet["unmet_reason"].isString() && unmet["cycles"].isNull());
    }

    void traceSlicesNeverOverlapOnATrack()
    {
        std::map<int, double> ends;
        int kernels = 0;
        for (const QJsonValue event : parsed(report::traceJson(*m_fast))["traceEvents"].toArray()) {
            if (event["ph"] == "X") {
                double& end = ends[event["tid"].toInt()];
                QVERIFY(event["ts"].toDouble() > end - 1e-6);
                end = event["ts"].toDouble() + event["dur"].toDouble();
                kernels += event["tid"] == 2 ? 1 : 0;
            }
        }
        QCOMPARE(kernels, m_fast->analysis.totals.kernels);
        QVERIFY(std::abs(ends[2] / 1e6 / m_fast->analysis.totals.seconds - 1) < 0.01);
    }

    void namesStayText()
    {
        const SharedCompilation hostile = test::hostileCompilation();
        QVERIFY(
            parsed(report::reportJson(*hostile, test::hostileName, true))["inputs"][0]["name"].toString().startsWith(
                "=cmd|' /C calc'!A0,\"*/"));
        QVERIFY(parsed(report::traceJson(*hostile))["traceEvents"].isArray());
        const std::string csv = report::layersCsv(*hostile);
        QCOMPARE(std::count(csv.begin(), csv.end(), '\n'), 3);
        QVERIFY2(csv.find("\n0,\"'=1+1,\"\"x\"\"?") != std::string::npos, csv.c_str());
        const std::string text =
            report::inspectText(*hostile) + report::buffersText(*hostile) + report::commandsText(*hostile);
        QCOMPARE(text.find_first_of("\x1b\xFF"), std::string::npos);
    }

    void noFieldIsAFormula()
    {
        for (const char* text : {"=1", "+1", "-1", "@a", " =1"}) {
            QVERIFY(report::csvText(text).starts_with('\''));
        }
        QCOMPARE(report::csvText("a;=1"), "\"a;=1\"");
        QCOMPARE(report::csvText("conv-1"), "conv-1");
    }

    void comparisonIsAfterLessBefore()
    {
        const report::Comparison comparison = report::compare(*m_size, *m_fast);
        QCOMPARE(comparison.settings.at(0).after, "Performance");
        Cycles sum = 0;
        for (const report::LayerChange& change : comparison.layers) {
            QCOMPARE(change.layer, change.layerBefore);
            QVERIFY(std::abs(change.cycles) <= std::abs(comparison.layers.front().cycles) + 1);
            sum += change.cycles;
        }
        const Cycles whole = m_fast->analysis.cycles - m_size->analysis.cycles;
        QVERIFY(whole < 0 && std::abs(sum - whole) < m_size->analysis.layers.count());
        const QJsonValue json = parsed(report::comparisonJson({"a", *m_size}, {"b", *m_fast}));
        QCOMPARE(json["differences"]["sram_bytes"].toInteger(), m_fast->sramBytes() - m_size->sramBytes());
        QVERIFY(report::compare(*m_size, *m_size).layers.empty());
    }

    void compiledFilesCompareByTotals()
    {
        const SharedCompilation vela = test::inspectedVela(test::caseNamed("nets/cascade_separable"), "u55-128-size");
        const report::Comparison comparison = report::compare(*vela, *m_size);
        QCOMPARE(comparison.totals.at(0).before, static_cast<double>(vela->program.arenaBytes));
        QVERIFY(comparison.layers.empty() && comparison.settings.empty());
        QCOMPARE(comparison.caveats.size(), 2U);
        QVERIFY(comparison.caveats.back().starts_with("Without its source model"));
    }

    void theLeastSramForATimeBudget()
    {
        report::Curve curve{defaultTarget(Accelerator::U55x128), {{100, 3000}, {200, 2000}, {400, 1000}}};
        curve.target.clockHz = 1000;
        QCOMPARE(report::smallestWithin(curve, 9), 0);
        QCOMPARE(report::smallestWithin(curve, 2), 1);
        QCOMPARE(report::smallestWithin(curve, 0.9), std::nullopt);
        QCOMPARE(parsed(report::frontierJson({curve}))["curves"][0]["points"][2]["strategies"],
                 QJsonArray({"Balanced", "Performance"}));
        QVERIFY(report::frontierCsv({curve}).find("Shared_Sram,200,2000,2.000000000,") != std::string::npos);
    }

    void aFloatModelHasNoTime()
    {
        const SharedCompilation floats = test::compiled("nets/all_float", "u55-128-perf");
        QVERIFY(parsed(report::reportJson(*floats, "m"))["totals"]["seconds"].isNull());
        const std::string summary = report::summaryText(*floats);
        QVERIFY2(summary.find("integer quantisation") != std::string::npos && summary.find("est.") == std::string::npos,
                 summary.c_str());
    }

private:
    SharedCompilation m_size;
    SharedCompilation m_fast;
};

WEIR_TEST(TestDocuments)
#include "test_documents.moc"
