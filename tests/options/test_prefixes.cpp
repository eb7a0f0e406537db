#include "app/options/usage.h"
#include "support/runner.h"

#include <QFile>
#include <QProcess>
#include <QRegularExpression>
#include <QTest>

using namespace weir;

namespace {

/// By command, the flag that each prefix meant.
QMap<QString, QMap<QString, QString>> releasedPrefixes()
{
    QFile file(test::sourceDirectory() / "tests/options/released_prefixes.txt");
    if (!file.open(QIODevice::ReadOnly)) {
        throw std::runtime_error("the list of prefixes cannot be read");
    }
    QMap<QString, QMap<QString, QString>> commands;
    QString command;
    for (const QString& line : QString(file.readAll()).split('\n')) {
        if (line.endsWith(':')) {
            command = line.chopped(1);
        } else if (line.startsWith(' ')) {
            for (const QString& entry : line.split(' ', Qt::SkipEmptyParts)) {
                const QString flag = QString(entry).remove('[').remove(']');
                for (qsizetype length = entry.section('[', 0, 0).size(); length <= flag.size(); ++length) {
                    commands[command][flag.left(length)] = flag;
                }
            }
        }
    }
    return commands;
}

/// The flags that `given` could mean, in a command that has these.
QString meaningsOf(const std::string& given, const std::string& command, const std::vector<std::string>& flags)
{
    app::Usage usage{.name = command};
    for (const std::string& flag : flags) {
        usage.options.push_back({.name = flag});
    }
    QStringList names;
    for (const app::OptionUsage* option : usage.optionsCalled(given)) {
        names << QString::fromStdString(option->name);
    }
    return names.join(' ');
}

} // namespace

class TestPrefixes : public QObject {
    Q_OBJECT

private slots:
    void everyReleasedPrefixKeepsItsMeaning_data()
    {
        QTest::addColumn<QStringList>("prefixes");
        QTest::addColumn<QStringList>("flags");
        const auto commands = releasedPrefixes();
        QCOMPARE(commands.size(), 7);
        for (const QString& command : commands.keys()) {
            QTest::newRow(qPrintable(command)) << commands[command].keys() << commands[command].values();
        }
    }

    void everyReleasedPrefixKeepsItsMeaning()
    {
        QFETCH(QStringList, prefixes);
        QFETCH(QStringList, flags);
        const QString command = QTest::currentDataTag();
#ifndef HAS_WINDOW
        if (command == "weir") {
            QSKIP("the window is not built");
        }
#endif
        // Whether it needs a value or takes none, the message names the flag in full.
        const QString script = QString(R"(for prefix; do "$0"/%1 "$prefix=" 2>&1; done)").arg(command);
        QProcess shell;
        shell.start("sh", QStringList{"-c", script, PROGRAM_FOLDER} + prefixes);
        QVERIFY(shell.waitForFinished(-1));
        static const QRegularExpression wording("weirc?: error: | needs a value| takes no value");
        QCOMPARE(QString(shell.readAllStandardOutput()).remove(wording).split('\n', Qt::SkipEmptyParts), flags);
    }

    void aNewFlagTakesNoPrefixFromAReleasedOne()
    {
        const std::vector<std::string> flags = {"--cpu-clock",  "--cpu-core", "--cpu-tensor-alignment", "--ignore-ops",
                                                "--integer-io", "--threads",  "--time-budget",          "--timing"};
        QCOMPARE(meaningsOf("--cpu", "weirc", flags), "--cpu-tensor-alignment");
        QCOMPARE(meaningsOf("--i", "weirc", flags), "--ignore-ops");
        QCOMPARE(meaningsOf("--in", "weirc", flags), "--integer-io");
        QCOMPARE(meaningsOf("--cpu-c", "weirc", flags), "--cpu-clock --cpu-core");
        QCOMPARE(meaningsOf("--t", "weirc", flags), "--threads --time-budget --timing");
        // What is new in one command may be old in another.
        QCOMPARE(meaningsOf("--ti", "weirc", flags), "--timing");
        QCOMPARE(meaningsOf("--ti", "weirc sweep", flags), "--time-budget");
    }
};

WEIR_TEST(TestPrefixes)
#include "test_prefixes.moc"
