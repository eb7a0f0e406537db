#include "report/files.h"
#include "report/text.h"
#include "settings/project.h"
#include "support/compiled.h"
#include "support/runner.h"

#include <QProcess>
#include <QScopeGuard>
#include <QTemporaryDir>
#include <QTest>

#include <clocale>
#include <locale>

using namespace weir;

namespace {

/// Reads numbers with fractions, and writes them in every format.
std::string everyNumber()
{
    const Target target = Configuration::parse("[System_Config.A]\ninherit=System_Config.Ethos_U55_Deep_Embedded\n"
                                               "core_clock=1.5e8\nSram_clock_scale=0.75",
                                               "a.ini")
                              .value()
                              .resolve(Accelerator::U55x64, "", "")
                              .value()
                              .target;
    const Project project = parseProject(R"({"format": "weir-project", "version": 1.0, "model": "m.tflite", "x": 0.25,
                                             "accelerator_config": "ethos-u55-64", "arena_cache_size": "1.5M"})",
                                         "/p.weir")
                                .value()
                                .project;
    const SharedCompilation result =
        test::compiled(test::caseNamed("ops/conv_1x1").model(), {target, Strategy::Performance, project.limit});
    std::string text =
        formatConfiguration(target).value() + formatProject(project, "/p.weir").value() + report::inspectText(*result);
    for (const report::Export kind : report::allExports) {
        text += report::contentsOf(kind, *result, {.modelName = "m.tflite", .stem = "m"}).back();
    }
    return text;
}

} // namespace

class TestLocale : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDecimalCommaChangesNothing()
    {
        const QTemporaryDir folder;
        if (QProcess::execute("localedef", {"-i", "de_DE", "-f", "ISO-8859-1", folder.filePath("de_DE")}) != 0) {
            test::markSkipped();
            QSKIP("The package 'locales' is not installed");
        }
        const std::string expected = everyNumber();
        qputenv("LOCPATH", folder.path().toUtf8());
        const auto restore = qScopeGuard([] { std::locale::global(std::locale::classic()); });
        std::locale::global(std::locale("de_DE"));
        QCOMPARE(std::to_string(0.5), "0,500000");
        QVERIFY(everyNumber() == expected);
    }
};

WEIR_TEST(TestLocale)
#include "test_locale.moc"
