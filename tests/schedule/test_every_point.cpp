#include "compiled.h"
#include "support/case_rows.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::test;

/// Simulates every point of a frontier. With WEIR_EVERY_POINT set, it does so for the whole corpus, which takes a
/// while.
class TestEveryPoint : public QObject {
    Q_OBJECT

private slots:
    void isLegalAndExact_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("profile");
        const bool isThorough = qEnvironmentVariableIsSet("WEIR_EVERY_POINT");
        std::size_t turn = 0;
        for (const std::string& name :
             isThorough ? caseNamesOf({"nets", "ops", "forms", "real"}) : caseNamesOf({"nets"})) {
            std::set<std::string> names = {profiles()[turn++ % profiles().size()].name};
            if (isThorough) {
                names.insert({"u55-128-perf", "u65-512-ded"});
                names.erase("u55-128-size");
            }
            for (const std::string& profile : names) {
                QTest::addRow("%s %s", name.c_str(), profile.c_str())
                    << QString::fromStdString(name) << QString::fromStdString(profile);
            }
        }
    }

    void isLegalAndExact()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, profile);
        WEIR_REQUIRE_CASE(name.toStdString());
        const Case known = caseNamed(name.toStdString());
        // Random inputs would make some cases divide by zero, and leave nothing to compare.
        const std::vector<DataSet> data = known.dataSets();
        const Values inputs = data.empty() ? Values() : data.front().inputs;
        Compiler compiler(known.model());
        Settings settings = profileNamed(profile.toStdString());
        settings.strategy = Strategy::Performance;
        const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
        for (const FrontierPoint& point : frontier) {
            settings.limit = point.sramBytes;
            QCOMPARE(compileAndVerify(compiler, settings, inputs)->sramBytes(), point.sramBytes);
        }
    }
};

WEIR_TEST(TestEveryPoint)
#include "test_every_point.moc"
