#include "base/files.h"
#include "base/invariant.h"
#include "messages.h"
#include "settings/configuration.h"
#include "support/runner.h"

#include <QStringEncoder>
#include <QTemporaryDir>
#include <QTest>

using namespace weir;

namespace {

const char* const boardIni = R"([System_Config.Board]
core_clock=400e6
axi0_port=Sram
axi1_port=OffChipFlash
Sram_read_latency=16
OffChipFlash_clock_scale=0.125

[Memory_Mode.Tight]
const_mem_area=Axi1
arena_mem_area=Axi0
cache_mem_area=Axi0
arena_cache_size=2097152
)";

QByteArray boardWith(const char* before, const char* after)
{
    return QByteArray(boardIni).replace(before, after);
}

QByteArray numbered(const QString& pattern, int count)
{
    QByteArray text;
    for (int i = 0; i < count; ++i) {
        text += pattern.arg(i).toUtf8();
    }
    return text;
}

Target boardTarget()
{
    return {.accelerator = Accelerator::U55x128,
            .systemName = "Board",
            .memoryModeName = "Tight",
            .clockHz = 400e6,
            .ports = {Memory{.readLatency = 16}, Memory{.kind = MemoryKind::OffChipFlash, .clockScale = 0.125}},
            .arenaCacheSize = 2 << 20};
}

} // namespace

class TestConfiguration : public QObject {
    Q_OBJECT

    Result<ResolvedTarget> resolve(const QList<QByteArray>& files, const char* system = "", const char* mode = "")
    {
        TargetChoice choice{Accelerator::U55x128, {}, system, mode};
        for (const QByteArray& content : files) {
            choice.configFiles.push_back(
                m_folder.filePath(QString("%1.ini").arg(choice.configFiles.size())).toStdString());
            ensure(writeFile(choice.configFiles.back(), content.toStdString()).has_value(), "a file can be written");
        }
        return resolveTarget(choice);
    }

    QTemporaryDir m_folder;

private slots:
    void defaultsAreVelas()
    {
        const Target u55 = defaultTarget(Accelerator::U55x64);
        QCOMPARE(u55.clockHz, 500e6);
        QCOMPARE(u55.mode(), MemoryMode::SharedSram);
        QCOMPARE(u55.ports[1], (Memory{MemoryKind::OffChipFlash, 0.125, 1, 64, 0, 2, 0, 128}));
        const Target u65 = defaultTarget(Accelerator::U65x512);
        QCOMPARE(u65.systemName, "Ethos_U65_Client_Server");
        QCOMPARE(u65.mode(), MemoryMode::DedicatedSram);
        QCOMPARE(u65.arenaCacheSize, 393216);
        QCOMPARE(resolveTarget({Accelerator::U65x512, {"Arm/vela.ini"}, "internal-default"}).value().target, u65);
    }

    void filesAsPeopleSaveThem_data()
    {
        QTest::addColumn<QByteArray>("content");
        const auto encoded = [](QStringConverter::Encoding encoding) -> QByteArray {
            return QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(QString("; 板\n") + boardIni);
        };
        QTest::newRow("clean") << QByteArray(boardIni);
        QTest::newRow("byte-order mark") << encoded(QStringConverter::Utf8);
        QTest::newRow("UTF-16LE") << encoded(QStringConverter::Utf16LE);
        QTest::newRow("UTF-16BE") << encoded(QStringConverter::Utf16BE);
        QTest::newRow("Latin-1 comment") << boardWith("\n\n", "\n; \xB5s\n");
        QTest::newRow("CRLF") << boardWith("\n", "\r\n");
        QTest::newRow("CR") << boardWith("\n", "\r");
        QTest::newRow("colons") << boardWith("=", " : ");
        QTest::newRow("inline comments") << boardWith("\n", " ; a=b\n# c\n");
        QTest::newRow("indented") << boardWith("\narena", "\n\tarena");
        QTest::newRow("continued") << boardWith("=400e6", "=\n  400e6");
        QTest::newRow("letter case") << boardWith("Sram", "SRAM").replace("Memory_Mode", "memory_mode");
        QTest::newRow("quoted") << boardWith("=Axi1", "=\"Axi1\"");
        QTest::newRow("2M") << boardWith("2097152", "2M");
        QTest::newRow("hexadecimal") << boardWith("2097152", "0x200000").replace("=16", "=0x10");
        QTest::newRow("DEFAULT") << boardWith("core_clock=400e6\n", "") + "[DEFAULT]\ncore_clock=400e6";
        QTest::newRow("interpolation") << boardWith("=400e6", "=%(MHz)se6\nmhz=400");
    }

    void filesAsPeopleSaveThem()
    {
        QFETCH(QByteArray, content);
        const auto resolved = resolve({content});
        QCOMPARE(test::errorOf(resolved), "no error");
        QCOMPARE(resolved->target, boardTarget());
        QVERIFY(resolved->warnings.empty());
    }

    void badFiles_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("message");
        QTest::newRow("empty") << QByteArray() << "0.ini: it has no sections";
        QTest::newRow("binary") << QByteArray("TFL3\0\0", 6) << "0.ini: it is not text";
        QTest::newRow("huge") << QByteArray(2 << 20, ';') << "0.ini: it is too large";
        QTest::newRow("no section") << QByteArray("a=b") << "0.ini:1: 'a' stands before any [section]";
        QTest::newRow("no separator") << boardWith("axi0_port=", "axi0_port ")
                                      << "0.ini:3: expected [section] or key=value";
        QTest::newRow("open header") << boardWith("Tight]", "Tight") << "0.ini:8: the section header";
        QTest::newRow("key twice") << boardWith("axi1_port", "AXI0_port")
                                   << "0.ini:4: 'AXI0_port' is already set on line 3";
        QTest::newRow("section twice") << QByteArray(boardIni).repeated(2) << "is already on line 1";
        QTest::newRow("no clock") << boardWith("core_clock", "core_clok") << "0.ini:1: 'Board' does not set core_clock";
        QTest::newRow("no bandwidth") << boardWith("0.125", "0")
                                      << "0.ini:6: OffChipFlash_clock_scale: '0' is out of range";
        QTest::newRow("decimal comma") << boardWith("0.125", "0,125") << "'0,125' is not a number";
        QTest::newRow("negative") << boardWith("=16", "=-16")
                                  << "0.ini:5: Sram_read_latency: '-16' is not a whole number";
        QTest::newRow("memory") << boardWith("=Sram", "=Sran") << "did you mean Sram?";
        QTest::newRow("arena in flash") << boardWith("arena_mem_area=Axi0", "arena_mem_area=Axi1")
                                        << "the arena in OffChipFlash";
        QTest::newRow("cycle") << boardIni + QByteArray("inherit=Memory_Mode.Tight")
                               << "0.ini:13: inherit makes a cycle";
        QTest::newRow("no parent") << boardIni + QByteArray("inherit=Memory_Mode.Tigh")
                                   << "did you mean Memory_Mode.Tight?";
        QTest::newRow("endless reference") << boardWith("400e6", "%(core_clock)s") << "never leads to a value";
        QTest::newRow("swelling reference")
            << boardWith("400e6", "%(a)s%(a)s\na=").replace("a=\n", "a=" + QByteArray(600, '1') + '\n')
            << "has more than 1,000 characters";
        QTest::newRow("many lines") << QByteArray(10'001, '\n') << "at most 10,000 lines";
        QTest::newRow("many keys") << boardIni + numbered("k%1=1\n", 1000) << "at most 1,000 keys";
        QTest::newRow("long ancestry") << boardIni + numbered("inherit=s%1\n[s%1]\n", 101)
                                       << "at most 100 sections deep";
        QTest::newRow("which system") << boardIni + QByteArray("[System_Config.B]") << "name Board or B";
    }

    void badFiles()
    {
        QFETCH(QByteArray, content);
        QFETCH(QString, message);
        WEIR_VERIFY_ERROR(resolve({content}), message);
    }

    void aProjectCannotNameFilesWithoutEnd()
    {
        WEIR_VERIFY_ERROR(Configuration::load(std::vector<std::string>(101, "Arm/vela.ini")), "Weir's limit is 100");
    }

    void laterFilesOverrideAndValuesKeepTheirOrigin()
    {
        const ResolvedTarget resolved =
            resolve(
                {boardIni, "[System_Config.Board]\nCORE_CLOCK=1e8\n[System_Config.Child]\ninherit=System_Config.Board"},
                "child")
                .value();
        QCOMPARE(resolved.target.systemName, "Child");
        QCOMPARE(resolved.target.clockHz, 1e8);
        std::map<std::string, std::string> origins;
        for (const ResolvedValue& value : resolved.values) {
            origins[value.key] = std::filesystem::path(value.origin.text()).filename();
        }
        QCOMPARE(origins["core_clock"], "1.ini:2");
        QCOMPARE(origins["Sram_read_latency"], "0.ini:5");
        QCOMPARE(origins["Sram_write_latency"], "default");
    }

    void aUsersSectionHidesTheWholeBuiltInOne()
    {
        const Target target =
            resolve({boardWith("Board", "Ethos_U55_High_End_Embedded")}, "", "Sram_Only").value().target;
        QCOMPARE(target.ports, boardTarget().ports);
        QCOMPARE(target.mode(), MemoryMode::SramOnly);
    }

    void unknownKeysWarn()
    {
        const auto warnings =
            Configuration::parse(boardWith("read_latency", "read_latncy").toStdString(), "b.ini").value().warnings();
        QCOMPARE(warnings, std::vector<std::string>{
                               "b.ini:5: unknown key 'Sram_read_latncy' is ignored; did you mean Sram_read_latency?"});
    }

    void writtenFilesReadBack()
    {
        for (Target target :
             {boardTarget(), builtInTarget(Accelerator::U55x128, "Ethos_U65_Mid_End", "Dedicated_Sram")}) {
            target.ports[0].clockScale = 1.0 / 3;
            QCOMPARE(resolve({QByteArray::fromStdString(formatConfiguration(target).value())}).value().target, target);
        }
        Target target = boardTarget();
        target.clockHz = 0;
        WEIR_VERIFY_ERROR(formatConfiguration(target), "core_clock");
        target.systemName = "a]\n[b";
        WEIR_VERIFY_ERROR(formatConfiguration(target), "cannot name a section");
    }
};

WEIR_TEST(TestConfiguration)
#include "test_configuration.moc"
