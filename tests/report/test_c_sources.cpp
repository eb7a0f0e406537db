#include "base/files.h"
#include "base/invariant.h"
#include "hostile.h"
#include "report/files.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

using namespace weir;

namespace {

/// Prints what an application would use. The resolver's members stand in for TFLite Micro's methods.
constexpr std::string_view application = R"(#include "network_3d_net_model.h"
#include <stdio.h>
static void ethosU(void) { printf("EthosU "); }
static void maxPool(void) { printf("MaxPool2D "); }
int main(void)
{
    struct { void (*AddEthosU)(void); void (*AddMaxPool2D)(void); } resolver = {ethosU, maxPool};
    const int shape[NETWORK_3D_NET_OUTPUT0_RANK] = NETWORK_3D_NET_OUTPUT0_SHAPE;
    const float scale = NETWORK_3D_NET_INPUT0_SCALE;
    NETWORK_3D_NET_ADD_OPERATORS(resolver);
    printf("%d %s %d %d %d %s %d ", NETWORK_3D_NET_OPERATOR_COUNT, NETWORK_3D_NET_ACCELERATOR, NETWORK_3D_NET_ARENA_BYTES,
           NETWORK_3D_NET_CACHE_BYTES, shape[3], NETWORK_3D_NET_ARENA_MEMORY, (int)((uintptr_t)network_3d_net_model % 32));
    printf("%.9g %d %s", (double)scale, NETWORK_3D_NET_INPUT0_ZERO_POINT, NETWORK_3D_NET_INPUT0_NAME);
    fwrite(network_3d_net_model, 1, sizeof network_3d_net_model, stdout);
    return 0;
}
)";

std::string outputOf(const QString& program, const QStringList& arguments, const QString& folder)
{
    QProcess process;
    process.setWorkingDirectory(folder);
    process.start(program, arguments);
    if (!process.waitForFinished(120'000) || process.exitCode() != 0) {
        throw std::runtime_error(program.toStdString() + " failed: " + process.readAllStandardError().toStdString());
    }
    return process.readAllStandardOutput().toStdString();
}

} // namespace

class TestCSources : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void compileAndHoldTheModel_data()
    {
        QTest::addColumn<QString>("profile");
        QTest::addColumn<QString>("language");
        QTest::addColumn<QString>("standard");
        QTest::addColumn<QString>("arenaMemory");
        QTest::newRow("C99") << "u55-128-perf" << "-xc" << "-std=c99" << "Sram";
        QTest::newRow("C++11, with a cache") << "u65-512-ded" << "-xc++" << "-std=c++11" << "Dram";
    }

    void compileAndHoldTheModel()
    {
        QFETCH(QString, profile);
        QFETCH(QString, language);
        QFETCH(QString, standard);
        QFETCH(QString, arenaMemory);
        const auto compilation = std::make_shared<Compilation>(*test::hostileCompilation(profile.toStdString()));
        compilation->settings.runtimeAllowance = 1000;
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.path().toStdString();
        QVERIFY(report::writeExports(*compilation, {"m.tflite", "3D net!", {report::Export::Sources}}, path));
        QVERIFY(writeFile(path / "main.c", application));
        outputOf(WEIR_COMPILER,
                 {standard, "-Wall", "-Wextra", "-pedantic", "-Werror", language, "main.c", language,
                  "network_3d_net_model.c", "-o", "app"},
                 folder.path());

        const program::Program& program = compilation->program;
        const Tensor& input = compilation->model->tensors[compilation->model->inputs[0]];
        const std::string expected = fmt::format(
            "EthosU MaxPool2D 2 {} {} {} 8 {} 0 {:.9g} {} {}", specOf(program.accelerator).name,
            std::max(program.arenaBytes, program.cacheBytes) + 1000, program.cacheBytes, arenaMemory.toStdString(),
            static_cast<double>(input.scale()), input.zeroPoint(), test::hostileName);
        const std::string printed = outputOf(folder.filePath("app"), {}, folder.path());
        QCOMPARE(printed.substr(0, expected.size()), expected);
        QVERIFY(printed.substr(expected.size()) == std::string(compilation->file->begin(), compilation->file->end()));
    }

    void aMismatchedPairDoesNotCompile()
    {
        Compilation compilation = *test::hostileCompilation();
        const report::CSources one = report::cSources(compilation, {"n"});
        Blob changed = *compilation.file;
        changed.back() ^= 1;
        compilation.file = share(changed);
        const report::CSources other = report::cSources(compilation, {"n"});

        const QTemporaryDir folder;
        const auto errorsOf = [&](const std::string& header, const std::string& source, const char* flag = "-O0") {
            ensure(writeFile(folder.filePath("n_model.h").toStdString(), header).has_value(), "cannot write");
            ensure(writeFile(folder.filePath("n_model.c").toStdString(), source).has_value(), "cannot write");
            try {
                return outputOf(WEIR_COMPILER, {flag, "-xc", "-Werror", "-fsyntax-only", "n_model.c"}, folder.path());
            } catch (const std::runtime_error& error) {
                return std::string(error.what());
            }
        };
        WEIR_VERIFY_EMPTY(errorsOf(one.header, one.source));
        WEIR_VERIFY_EMPTY(errorsOf(one.header, one.source, "-DN_MODEL_ATTRIBUTE=__attribute__((used))"));
        WEIR_VERIFY_HOLDS(errorsOf(one.header, other.source), "are from different exports");
        WEIR_VERIFY_HOLDS(errorsOf(other.header, one.source), "are from different exports");

        // The gist of what Weir 0.1.0 wrote.
        const std::string oldHeader =
            fmt::format("#include <stdint.h>\n#define N_ALIGNMENT 16\n#define N_MODEL_BYTES {}\n", changed.size());
        const std::string oldSource = "#include \"n_model.h\"\n#ifndef N_MODEL_ATTRIBUTE\n#define N_MODEL_ATTRIBUTE\n"
                                      "#endif\nconst uint8_t n_model[N_MODEL_BYTES] N_MODEL_ATTRIBUTE = {1};\n";
        WEIR_VERIFY_EMPTY(errorsOf(oldHeader, oldSource));
        WEIR_VERIFY_HOLDS(errorsOf(oldHeader, one.source), "are from different exports");
        WEIR_VERIFY_HOLDS(errorsOf(one.header, oldSource), "N_MODEL_C_IS_FROM_ANOTHER_EXPORT");
    }

    void aFolderInTheWayStopsTheWholeExport()
    {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.path().toStdString();
        QVERIFY(writeFile(path / "n_model.h", "old"));
        std::filesystem::create_directory(path / "n_model.c");
        const auto written =
            report::writeExports(*test::hostileCompilation(),
                                 {"m.tflite", "n", {report::allExports.begin(), report::allExports.end()}}, path);
        WEIR_VERIFY_HOLDS(test::errorOf(written),
                          "n_model.c: cannot write it: it is not an ordinary file. No file was");
        QCOMPARE(readFile(path / "n_model.h").value().size(), 3U);
        QCOMPARE(std::distance(std::filesystem::directory_iterator(path), {}), 2);
    }

    void anyNameGivesAnIdentifier()
    {
        QCOMPARE(report::cPrefixOf("__My--Model.v2__"), "my_model_v2");
        QCOMPARE(report::cPrefixOf("../\xE6\xA8\xA1"), "network");
    }

    void theCommandLineSurvivesAShell()
    {
        const std::string path = "-a b'\"$(echo x)`y`;*\n.tflite";
        const Settings settings = test::profileNamed("u55-128-size");
        const std::string line = report::commandLine(path, {.configFiles = {"my board.ini"}}, settings);
        const std::string words =
            outputOf("sh", {"-c", QString::fromStdString("weirc() { printf '%s|' \"$@\"; }; " + line)}, ".");
        QVERIFY2(words.starts_with("./" + path + "|--accelerator-config|ethos-u55-128|--config|my board.ini|"),
                 words.c_str());
    }
};

WEIR_TEST(TestCSources)
#include "test_c_sources.moc"
