#include "expected_file.h"
#include "support/case_rows.h"
#include "support/profiles.h"
#include "support/runner.h"

#include <cmath>

using namespace weir;

namespace {

constexpr std::array profileNames = {"u55-128-size", "u55-128-perf", "u65-512-ded"};

std::string figuresOf(Compiler& compiler)
{
    std::string text;
    for (const char* name : profileNames) {
        const SharedCompilation compilation = compiler.compileOnce(test::profileNamed(name)).value();
        const analyse::Totals& totals = compilation->analysis.totals;
        text +=
            fmt::format(",{},{},{}", totals.arenaBytes, std::llround(compilation->analysis.cycles), totals.flashBytes);
    }
    return text;
}

} // namespace

/// Where the hashes say that a schedule has changed, these say whether for better or worse.
class TestFigures : public QObject {
    Q_OBJECT

private slots:
    void publicModels()
    {
        WEIR_REQUIRE_CORPUS();
        std::string heading = "case";
        for (const char* name : profileNames) {
            heading += fmt::format(",{0} arena,{0} cycles,{0} flash", name);
        }
        WEIR_VERIFY_EMPTY(test::changesFrom("figures.csv", heading, test::linesFor(test::casesOf("real"), figuresOf)));
    }
};

WEIR_TEST(TestFigures)
#include "test_figures.moc"
