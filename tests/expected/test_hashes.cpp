#include "expected_file.h"
#include "support/case_rows.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <QCryptographicHash>

using namespace weir;

namespace {

std::string hashesOf(Compiler& compiler)
{
    std::string text;
    for (const test::Profile& profile : test::profiles()) {
        const SharedBlob file = compiler.compileOnce(profile.settings).value()->file;
        const QByteArray hash = QCryptographicHash::hash(QByteArrayView(*file), QCryptographicHash::Sha256);
        text += "," + hash.first(5).toHex().toStdString();
    }
    return text;
}

std::string changesIn(const std::string& file, std::initializer_list<const char*> groups)
{
    std::string heading = "case";
    for (const test::Profile& profile : test::profiles()) {
        heading += "," + profile.name;
    }
    std::vector<test::Case> cases;
    for (const char* group : groups) {
        std::ranges::copy_if(test::casesOf(group), std::back_inserter(cases), &test::Case::hasModel);
    }
    return test::changesFrom(file, heading, test::linesFor(cases, hashesOf));
}

} // namespace

/// Any change of an exported byte shows here, so that none is made unknowingly.
class TestHashes : public QObject {
    Q_OBJECT

private slots:
    void ownCases()
    {
        WEIR_VERIFY_EMPTY(changesIn("hashes.csv", {"ops", "nets", "forms", "layers", "flow", "faults"}));
    }

    void publicModels()
    {
        WEIR_REQUIRE_CORPUS();
        WEIR_VERIFY_EMPTY(changesIn("hashes-real.csv", {"real"}));
    }
};

WEIR_TEST(TestHashes)
#include "test_hashes.moc"
