#include "loop.h"

#include "board/parts.h"
#include "fuzz/targets/targets.h"
#include "npu/timing.h"
#include "report/exports.h"
#include "report/html_report.h"
#include "report/measured.h"
#include "report/measured_verdict.h"
#include "support/runner.h"

#include <QTest>

#include <zlib.h>

#include <random>

using namespace weir;
using board::Verdict;

namespace {

std::string gzipped(const std::string& text)
{
    z_stream stream{};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    Blob from(text.begin(), text.end());
    Blob to(deflateBound(&stream, from.size()));
    stream.next_in = from.data();
    stream.avail_in = from.size();
    stream.next_out = to.data();
    stream.avail_out = to.size();
    deflate(&stream, Z_FINISH);
    to.resize(stream.total_out);
    deflateEnd(&stream);
    return {to.begin(), to.end()};
}

/// As the format is described: a sample at every `spacing` commands, among other events, in this system.
std::string traceOf(const Compilation& compilation, const Target& system, std::size_t spacing = 1)
{
    const npu::Timing timing = npu::estimateTiming(compilation.program, system);
    std::string events = R"({"tid": "mac", "ts": 5, "args": {"qread": 99999999}})";
    const auto add = [&](double time, int word) {
        events += fmt::format(R"(,{{"name": "x", "args": {{"qread": {}}}, "ts": {:.0f}, "tid": "qread"}})", word, time);
    };
    for (std::size_t index = 0; index < timing.segments.size(); ++index) {
        const std::vector<program::Command>& commands = compilation.program.segments[index].commands;
        const double pause = 1000.0 * static_cast<double>(index + 1);
        for (std::size_t at = 0; at < commands.size(); ++at) {
            if (at == 0) {
                add(timing.segments[index].start + pause, 0);
            }
            if (!commands[at].words.empty() && (at % spacing == 0 || at + 1 == commands.size())) {
                add(timing.segments[index].commands[at].reached + pause, commands[at].words.end);
            }
        }
    }
    return R"({"traceEvents": [)" + events + "]}";
}

} // namespace

class TestLog : public QObject {
    Q_OBJECT

    SharedCompilation m_compilation;
    std::string m_log;
    QStringList m_lines;

    [[nodiscard]] std::string reportOf(const std::string& log) const
    {
        return report::measuredText(*m_compilation, test::measured(*m_compilation, log));
    }

    [[nodiscard]] QString refusalOf(const std::string& log) const
    {
        const auto result = board::measure(*m_compilation, test::viewOfText(log));
        return result ? "" : QString::fromStdString(result.error().message);
    }

    [[nodiscard]] std::string around(const QString& before, const QString& after) const
    {
        return (before + m_lines.join(after + before) + after).toStdString();
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_compilation = fuzz::compilationOfLogs();
        m_log = test::standInLog(*m_compilation, {test::withFlashSpeed(m_compilation->settings.target, 0.5)});
        m_lines = QString::fromStdString(m_log).trimmed().split('\n');
        QCOMPARE(test::measured(*m_compilation, m_log).verdict, Verdict::Passed);
        QCOMPARE_LT(m_log.size(), 3000U);
    }

    void isReadAsTerminalsSaveIt()
    {
        std::string littleEndian = "\xFF\xFE";
        std::string bigEndian;
        for (const char c : around("", "\r\n")) {
            littleEndian += {c, '\0'};
            bigEndian += {'\0', c};
        }
        QString coloured = QString::fromStdString(m_log).replace(" ok ", " \x1B[1;32mok\x1B[0m\t");
        for (const std::string& saved :
             {around("", "\r\n"), around("", "\r"), around("", ""), "\xEF\xBB\xBF" + m_log, littleEndian, bigEndian,
              around("[2026-01-02 10:15:02.123] ", "\r\n"), around("10:15:02.123 -> ", "  \n\n"),
              around("\x1B[0;32mI (312) app: ", "\x1B[0m\nWEIRD * noise * of WEIR\n"), coloured.toStdString(),
              QString::fromStdString(m_log).replace(' ', QChar(QChar::Nbsp)).toStdString(),
              std::string("\0\xFE\x80"
                          "boot\x1B[",
                          9) +
                  "\n" + m_log + "uart:~$ "}) {
            QCOMPARE(reportOf(saved).c_str(), reportOf(m_log).c_str());
        }
    }

    void thatIsCutShortGivesWhatItHas()
    {
        const board::Measurement early =
            test::measured(*m_compilation, m_log.substr(0, m_log.find("weight-narrow-raw")));
        QCOMPARE(early.verdict, Verdict::Incomplete);
        QVERIFY(early.profile.confirmed.contains(Behaviour::WeightOffsetOne) && !early.total && !early.calibration);
        QVERIFY(early.diagnoses.front().remedy.find("\"weight-narrow-raw\"") != std::string::npos);

        const board::Measurement later = test::measured(*m_compilation, m_log.substr(0, m_log.find("WEIR copy") + 9));
        QVERIFY(later.verdict == Verdict::Incomplete && later.total && !later.calibration);

        const board::Measurement headless = test::measured(*m_compilation, m_log.substr(m_log.find("region")));
        QVERIFY(headless.verdict == Verdict::Incomplete && headless.calibration && !headless.total);
    }

    void aDamagedLineIsLeftOutAndMissed()
    {
        std::string damaged = m_log;
        damaged.erase(damaged.find(" *", damaged.find("WEIR region")) - 1, 1);
        const board::Measurement result = test::measured(*m_compilation, damaged);
        QVERIFY(result.verdict == Verdict::Incomplete && result.regions.empty() && !result.total);
    }

    void ofSeveralRunsTheLastCounts()
    {
        const std::string failed = test::standInLog(
            *m_compilation, {.target = m_compilation->settings.target, .fault = test::SetUpFault::StaleCache});
        QCOMPARE(test::measured(*m_compilation, m_log + failed).verdict, Verdict::Failed);
        const board::Measurement mended = test::measured(*m_compilation, failed + m_log + m_log.substr(0, 300));
        QCOMPARE(mended.verdict, Verdict::Passed);
        QCOMPARE(
            std::ranges::find(mended.diagnoses, "several-runs", &board::Diagnosis::key)->finding.c_str(),
            "The log holds 3 runs of this export's test, and this is run 2. Another failed where this one did not.");
    }

    void ofAnotherExportOrVersionIsRefused()
    {
        const SharedCompilation other = test::compiled(test::smallNetwork(), m_compilation->settings);
        const std::string log = test::standInLog(*other, {other->settings.target});
        QVERIFY(refusalOf(log).contains("another export"));
        QCOMPARE(reportOf(m_log + log).c_str(), reportOf(m_log).c_str());
        QVERIFY(refusalOf(board::logLineOf("begin 2 0123 1000 more")).contains("version 2"));
        QVERIFY(refusalOf(m_lines.mid(1, 20).join('\n').toStdString()).contains("which export"));
        QVERIFY(refusalOf("").contains("no board test's log"));
    }

    void survivesRandomDamage()
    {
        std::mt19937 random(1);
        const std::string trace = traceOf(*m_compilation, m_compilation->settings.target);
        const int rounds = std::max(qEnvironmentVariableIntValue("WEIR_DAMAGED"), 40);
        for (int round = 0; round < rounds; ++round) {
            std::string text = round % 3 == 0 ? trace : m_log;
            for (int changes = 1 + round % 20; changes > 0; --changes) {
                const std::size_t at = random() % text.size();
                const std::string piece = text.substr(random() % text.size(), random() % 40);
                const std::array<std::string, 5> inserts = {
                    piece, "", std::to_string(random() >> random() % 32), "99999999999", {static_cast<char>(random())}};
                text.replace(at, random() % 3, inserts.at(random() % inserts.size()));
            }
            fuzz::tryLog(test::viewOfText(round % 6 == 0 ? gzipped(text).substr(0, random() % text.size()) : text));
        }
    }

    void aTraceGivesTheTimesOfTheReader()
    {
        for (const char* profile : {"u55-128-perf", "u85-256-perf"}) {
            const SharedCompilation compilation = test::compiled("nets/sandwich_simple", profile);
            const Target& target = compilation->settings.target;
            const board::Measurement same = test::measured(*compilation, gzipped(traceOf(*compilation, target)));
            QCOMPARE(same.verdict, Verdict::TimedOnly);
            QCOMPARE(std::ssize(same.regions), compilation->analysis.totals.npuRegions);
            QCOMPARE_GE(same.parts.size(), same.regions.size());
            for (const board::TimedWork& part : same.parts) {
                QCOMPARE_LT(std::abs(*part.seconds - part.estimatedSeconds) * target.clockHz, 2.0);
            }
            const auto slow = test::measured(*compilation, traceOf(*compilation, test::withFlashSpeed(target, 0.5)));
            QCOMPARE_GT(slow.total->measured, 1.2 * slow.total->estimated);
            QVERIFY(!board::measuredBoardText(*compilation, slow, "b"));
        }
    }

    void aSparseTraceInventsNoShares()
    {
        const board::Measurement result =
            test::measured(*m_compilation, traceOf(*m_compilation, m_compilation->settings.target, 100'000));
        QVERIFY(result.total && result.parts.back().layers.size() > 1);
        for (const analyse::LayerId id : result.parts.back().layers) {
            QVERIFY(!result.layers[id].own);
        }
    }

    void aTraceThatIsCutShortOrOfAnotherExportSaysSo()
    {
        const std::string trace = traceOf(*m_compilation, m_compilation->settings.target);
        QCOMPARE(test::measured(*m_compilation, trace.substr(0, trace.size() / 2)).verdict, Verdict::Incomplete);
        const SharedCompilation other = test::compiled("nets/cascade_conv_chain", "u55-128-size");
        QVERIFY(refusalOf(traceOf(*other, other->settings.target)).contains("another export"));
        QVERIFY(refusalOf(gzipped("{}")).contains("not the virtual platform's trace"));
    }

    void aMeasuredTimeOverTheBudgetOverrulesTheEstimate()
    {
        Settings settings = m_compilation->settings;
        settings.budgets.seconds = 1.01 * m_compilation->needs.seconds();
        const SharedCompilation compilation = test::compiled(m_compilation->model, settings);
        const auto slow = std::make_shared<const board::Measurement>(test::measured(*compilation, m_log));
        QCOMPARE(report::measuredHeadlineOf(*compilation, slow.get()).value().title.c_str(), "Too slow");
        QVERIFY(report::measuredText(*compilation, *slow).find("over the budget") != std::string::npos);
        QVERIFY(report::htmlReport(*compilation, "m", {.measurement = slow}).find("Too slow") != std::string::npos);
        QVERIFY(report::htmlReport(*compilation, "m").find("Too slow") == std::string::npos);
        QVERIFY(!report::measuredHeadlineOf(*m_compilation, slow.get()));
    }

    void reportsLabelWhatWasMeasured()
    {
        const auto result = std::make_shared<const board::Measurement>(test::measured(*m_compilation, m_log));
        const std::string time = report::measuredTimePhrase(*m_compilation, *result);
        QVERIFY(QString::fromStdString(time).contains("measured on the board, est. "));
        QVERIFY(report::htmlReport(*m_compilation, "m", {.measurement = result}).find(time) != std::string::npos);
        QVERIFY(report::htmlReport(*m_compilation, "m").find("easured") == std::string::npos);
        QVERIFY(report::reportJson(*m_compilation, "m").find("measured") == std::string::npos);
    }
};

WEIR_TEST(TestLog)
#include "test_log.moc"
