#include "capped.h"
#include "fuzz/mutators/mutators.h"
#include "settings/configuration.h"
#include "support/cases.h"
#include "support/in_parallel.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <QJsonObject>
#include <QTest>

using namespace weir;

namespace {

int trials()
{
    return std::max(qEnvironmentVariableIntValue("WEIR_DAMAGED"), 40);
}

Blob damagedFile(const Model& model, fuzz::Dice& dice)
{
    Blob file = *model.file;
    const int kind = dice.between(0, 9);
    if (kind == 0) {
        file.resize(fuzz::anyIndexOf(file, dice));
    } else if (kind < 3) {
        for (int changes = dice.between(1, 8); changes > 0; --changes) {
            std::uint8_t& byte = file[fuzz::anyIndexOf(file, dice)];
            byte = dice.between(0, 255);
        }
    } else if (kind < 6) {
        fuzz::changeField(file, dice);
    } else {
        file = tflite::writeModel(fuzz::changedModel(model, dice));
    }
    return file;
}

/// A sound file with one line changed, lost, doubled or misspelt.
QByteArray oddConfiguration(fuzz::Dice& dice)
{
    const Target target = defaultTarget(dice.among({Accelerator::U55x256, Accelerator::U65x256}));
    QByteArrayList lines = QByteArray::fromStdString(formatConfiguration(target).value()).split('\n');
    QByteArray& line = lines[fuzz::anyIndexOf(lines, dice)];
    switch (dice.between(0, 9)) {
    case 0: line.clear(); break;
    case 1: line += '\n' + line; break;
    case 2: line.remove(dice.between(0, static_cast<int>(line.size())), 1); break;
    default:
        line = line.left(line.indexOf('=') + 1) +
               dice.among({"",     "0",      "-1",   "1",          "0.5",
                           "1e-6", "1e-300", "1000", "1000000",    "1e300",
                           "nan",  "inf",    "0,5",  "4294967296", "99999999999999999999",
                           "Axi0", "Axi1",   "Axi2", "Dram",       "Sram",
                           "%(x)s"});
    }
    return lines.join('\n');
}

/// "refused", "does not fit", "exact" or "not compared"; anything else is a fault.
QString endingOf(const test::Workbench& bench, const QString& flags)
{
    const test::Outcome outcome = runCapped(bench, "m.tflite -o out.tflite --json " + flags, 2048, 100);
    const bool hasWritten = bench.files().contains("out.tflite");
    if (outcome.status == 3 && !hasWritten) {
        return "does not fit";
    }
    if (outcome.status == 1 && !hasWritten && outcome.err.contains("weirc: error: ") &&
        !outcome.err.contains("out of memory")) {
        return "refused";
    }
    if (outcome.status != 0 || !hasWritten) {
        return QString("FAULT: status %1: %2").arg(outcome.status).arg(outcome.err);
    }
    const QJsonObject totals = outcome.json()["totals"].toObject();
    if (totals["npu_regions"].toInt(1) > 0 && !(totals["seconds"].toDouble(-1) >= 0)) {
        return "FAULT: the estimate is no time";
    }
    const test::Outcome check = runCapped(bench, "verify out.tflite --model m.tflite --json", 2048, 300);
    const QString verdict = check.json()["verdict"].toString();
    if (verdict == "exact" || verdict == "within-tolerance") {
        return "exact";
    }
    const bool isBeyondWeir = verdict == "not-compared" || (check.status == 1 && verdict.isEmpty());
    return isBeyondWeir ? "not compared" : "FAULT: " + check.err + check.out.left(500);
}

} // namespace

/// The real program, on what a bad disk, a bad converter or a slip of the hand would give it.
class TestDamaged : public QObject {
    Q_OBJECT

    /// `prepare` writes the files of one trial, and returns its flags.
    static void tryMany(const std::function<QString(const test::Workbench&, fuzz::Dice&)>& prepare)
    {
        const auto results = test::inParallel(Range{1, trials() + 1}, [&](int seed) {
            fuzz::Dice dice(seed);
            const test::Workbench bench("ops/conv_3x3_same");
            const QString ending = endingOf(bench, prepare(bench, dice));
            return ending.startsWith("FAULT") ? QString("FAULT of seed %1").arg(seed) + ending.mid(5) : ending;
        });
        QMap<QString, int> endings;
        for (const QString& ending : results) {
            ++endings[ending];
        }
        qInfo() << endings;
        QVERIFY(endings.keys().filter("FAULT").isEmpty());
        QVERIFY(endings["refused"] > 0 && endings["exact"] > 0);
    }

private Q_SLOTS:
    void models()
    {
        std::vector<test::Case> cases = test::casesOf("ops");
        std::ranges::copy(test::casesOf("forms"), std::back_inserter(cases));
        tryMany([&](const test::Workbench& bench, fuzz::Dice& dice) {
            const auto model = dice.among(cases).model();
            bench.write("m.tflite", test::byteArrayOf(damagedFile(*model, dice)));
            return QString("--accelerator-config ") + dice.among({"ethos-u55-32", "ethos-u55-128", "ethos-u65-512"});
        });
    }

    void configurations()
    {
        tryMany([](const test::Workbench& bench, fuzz::Dice& dice) {
            bench.write("odd.ini", oddConfiguration(dice));
            return QString("--config odd.ini --accelerator-config ") + dice.among({"ethos-u55-64", "ethos-u65-256"});
        });
    }
};

WEIR_TEST(TestDamaged)
#include "test_damaged.moc"
