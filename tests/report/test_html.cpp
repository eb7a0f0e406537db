#include "hostile.h"
#include "report/bottlenecks.h"
#include "report/files.h"
#include "report/html/time_columns.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <QRegularExpression>
#include <QTest>
#include <QXmlStreamReader>

#include <numeric>

using namespace weir;

namespace {

/// The page is written so that a strict XML parser takes it too.
struct Page {
    QString error;
    QString text; ///< Without the style sheet.
    QStringList sections;
    QSet<QString> elements;
    QSet<QString> attributes;
    QStringList values;

    explicit Page(const std::string& source)
    {
        QXmlStreamReader reader(QByteArray::fromStdString(source));
        while (!reader.atEnd()) {
            reader.readNext();
            if (reader.isStartElement() && reader.name() == u"style") {
                reader.skipCurrentElement();
            } else if (reader.isStartElement()) {
                add(reader);
            } else if (reader.isCharacters()) {
                text += reader.text();
            }
        }
        error = reader.hasError() ? reader.errorString() : "";
    }

    void add(const QXmlStreamReader& reader)
    {
        elements << reader.name().toString();
        for (const QXmlStreamAttribute& attribute : reader.attributes()) {
            attributes << attribute.name().toString();
            (attribute.name() == u"id" ? sections : values) << attribute.value().toString();
        }
    }
};

std::string wholeReport(const std::shared_ptr<const Model>& model, const Settings& settings, const std::string& name,
                        const std::optional<report::Baseline>& baseline = {})
{
    Compiler compiler(model);
    const SharedCompilation result = test::orThrow(compiler.compile(settings));
    report::ExportRequest request{.modelName = name, .kinds = {report::Export::Html}, .extras = {.baseline = baseline}};
    const Target& target = settings.target;
    report::completeRequest(request, *result, {target.accelerator, {}, target.systemName, target.memoryModeName},
                            &compiler);
    return report::contentsOf(report::Export::Html, *result, request).at(0);
}

} // namespace

class TestHtml : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void holdsEveryPart()
    {
        Settings settings = test::profileNamed("u55-128-perf");
        settings.budgets.sramBytes = 1 << 20;
        const auto model = test::caseNamed("nets/float_interface").model();
        const SharedCompilation result = test::compiled(model, settings);
        const report::Baseline baseline = {"Size", test::compiled("nets/float_interface", "u55-128-size")};
        const Page page(wholeReport(model, settings, "m.tflite", baseline));
        QCOMPARE(page.error, "");
        QCOMPARE(page.sections, (QStringList{"verdict", "advice", "tradeoff", "timeline", "peak", "comparison",
                                             "problems", "deployment", "layers"}));
        for (const std::string& part :
             {std::string("weirc m.tflite --accelerator-config ethos-u55-128"), std::string("Fits the SRAM budget"),
              report::timeBoundSentence(*result), report::leastSramSentence(*result), std::string("CPU (rough)"),
              formatCount(result->needs.tensorArenaBytes), std::string("resolver.AddQuantize();")}) {
            QVERIFY(!part.empty());
            WEIR_VERIFY_HOLDS(page.text.toStdString(), part);
        }
    }

    void anyModelGivesASoundPage_data()
    {
        test::addNamedRows({"nets/all_float", "nets/multi_io", "nets/reshape_input_to_output", "flow/while_nested",
                            "faults/all_on_cpu", "faults/no_kernel_topk", "faults/two_signatures"});
    }

    void anyModelGivesASoundPage()
    {
        static const QRegularExpression noNumber("(?<![a-zA-Z])(nan|inf)(?![a-z])");
        const SharedCompilation other = test::compiled(QTest::currentDataTag(), "u55-32-size");
        for (const char* profile : {"u55-128-perf", "u55-256-sram", "u65-256-ded"}) {
            Settings settings = test::profileNamed(profile);
            settings.budgets = {1024, 1 << 20, 1e-4};
            const SharedCompilation result = test::compiled(other->model, settings);
            const Page page(report::htmlReport(*result, "m", {.baseline = report::Baseline{"other", other}}));
            QCOMPARE(page.error, "");
            QVERIFY(page.sections.contains("deployment") && page.sections.contains("comparison"));
            QVERIFY2(!page.values.join(' ').replace('M', ' ').replace('H', ' ').replace('V', ' ').contains(noNumber),
                     profile);
        }
    }

    void namesStayText()
    {
        const std::string name = "</svg><img src=x onerror='a'>&amp;<script>";
        ModelBuilder net;
        const TensorId input = net.input({1, 16, 16, 4});
        const TensorId middle = net.conv(input, 8, {.kernel = 3});
        const TensorId output = net.maxPool(middle, {.kernel = 2, .stride = 2});
        net[input].name = name + test::hostileName;
        net[middle].name = "\"onclick=a <iframe>";
        net[output].name = "<!--<object>]]>" + std::string(100000, '<');
        Settings settings = test::profileNamed("u55-128-perf");
        settings.ignoredOps = {OpCode::MaxPool2D};
        const auto model = test::loadBuilt(net.finish({output}));
        const report::Baseline baseline = {name, test::compiled(model, test::profileNamed("u55-128-size"))};

        const std::string source = wholeReport(model, settings, name, baseline);
        const Page page(source);
        QCOMPARE(page.error, "");
        for (const char* element : {"img", "script", "iframe", "object", "link"}) {
            QVERIFY2(!page.elements.contains(element), element);
        }
        for (const char* attribute : {"src", "onerror", "onclick"}) {
            QVERIFY2(!page.attributes.contains(attribute), attribute);
        }
        WEIR_VERIFY_HOLDS(page.text.toStdString(), name + ": Weir report");
        QVERIFY(source.find("://") == std::string::npos && source.find("url(") == std::string::npos);
        QCOMPARE_LT(source.size(), 100000U);
    }

    void columnsKeepThePeakAndTheTime()
    {
        const SharedCompilation result = test::compiled("nets/float_interface", "u55-128-size");
        const analyse::Analysis& analysis = result->analysis;
        for (const int count : {3, 800}) {
            const double seconds = result->needs.seconds() / count;
            const report::html::TimeColumns columns(analysis, seconds);
            const auto timeIn = [&](const std::vector<double>& shares) {
                return std::reduce(shares.begin(), shares.end()) * seconds;
            };
            QCOMPARE(std::ranges::max(columns.liveBytes(analysis.sram()), {}, &analyse::LiveBytes::total).total(),
                     analysis.sram().peaks.front().liveBytes);
            const double onNpu = timeIn(columns.busyShares(analyse::StepKind::Kernel)) + timeIn(columns.stallShares());
            QCOMPARE_LT(std::abs(onNpu / result->needs.npuSeconds - 1), 1e-6);
            QCOMPARE_LT(std::abs(timeIn(columns.busyShares(analyse::StepKind::Cpu)) / result->needs.cpu.seconds - 1),
                        1e-6);
        }
    }

    void staysSmallForThousandsOfSteps()
    {
        ModelBuilder net;
        TensorId last = net.input({1, 4, 4, 8});
        for (int layer = 0; layer < 2100; ++layer) {
            last = net.maxPool(last, {.kernel = 1 + layer % 2 * 2});
        }
        Settings settings = test::profileNamed("u55-128-size");
        settings.disabled = {Technique::Cascades};
        const SharedCompilation result =
            test::orThrow(Compiler(test::loadBuilt(net.finish({last}))).compileOnce(settings));
        QCOMPARE_GT(result->analysis.steps.size(), 1000U);
        const std::string source = report::htmlReport(*result, "m");
        QCOMPARE_LT(source.size(), 150000U);
        WEIR_VERIFY_HOLDS(source, "200 slowest of 2,100 layers");
    }
};

WEIR_TEST(TestHtml)
#include "test_html.moc"
