#include "fuzz/targets/targets.h"
#include "support/cases.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
namespace fs = std::filesystem;

/// Replays what the fuzzers once found: tests/data/fuzz/<target>/<what went wrong>.
class TestFindings : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void staysMended_data()
    {
        QTest::addColumn<fs::path>("path");
        for (const auto& entry : fs::recursive_directory_iterator(test::dataDirectory() / "fuzz")) {
            if (entry.is_regular_file()) {
                QTest::newRow(entry.path().filename().c_str()) << entry.path();
            }
        }
    }

    void staysMended()
    {
        QFETCH(fs::path, path);
        const fuzz::Trial trial = fuzz::trialNamed(path.parent_path().filename().string());
        QVERIFY(trial != nullptr);
        QVERIFY_THROWS_NO_EXCEPTION(trial(test::bytesAt(path)));
    }
};

WEIR_TEST(TestFindings)
#include "test_findings.moc"
