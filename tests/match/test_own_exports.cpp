#include "match/matched.h"
#include "support/case_rows.h"

using namespace weir;

struct Trial {
    SourceMatch match;
    std::string fault;
    int kernels = 0;
};

namespace {

/// The compiler's notes say which operators each kernel computes, and the file does not.
Trial tieOwnExport(const test::Case& found, const test::Profile& profile)
{
    const SharedCompilation truth = test::orThrow(Compiler(found.model()).compileOnce(profile.settings));
    const SharedCompilation plain = test::reopened(*truth);
    const Result<SharedCompilation> matched = matchToSource(*plain, found.model());
    const std::string place = found.name + ", " + profile.name + ": ";
    if (!matched) {
        return {.fault = place + matched.error().message};
    }
    const analyse::Analysis& known = truth->analysis;
    const analyse::Analysis& tied = (*matched)->analysis;
    Trial trial{*(*matched)->match, test::changedTotals(*plain, **matched), known.totals.kernels};
    for (std::size_t i = 0; i < known.lanes.kernels.size(); ++i) {
        const analyse::LayerId layer = tied.steps[tied.lanes.kernels.at(i)].layer;
        const auto& operators = known.operations[known.steps[known.lanes.kernels[i]].note.operation].operators;
        if (layer != trial.match.unmatched && std::ranges::count(operators, OperatorId{indexOf(layer)}) == 0) {
            trial.fault = fmt::format("kernel {} is #{}, not #{}", i, indexOf(operators.front()), indexOf(layer));
        }
    }
    for (std::size_t i = 0; i < known.lanes.cpu.size(); ++i) {
        const analyse::LayerId layer = tied.steps[tied.lanes.cpu.at(i)].layer;
        if (layer != known.steps[known.lanes.cpu[i]].layer) {
            trial.fault = fmt::format("CPU operator {} is not #{}", i, indexOf(layer));
        }
    }
    trial.fault = trial.fault.empty() ? "" : place + trial.fault;
    return trial;
}

} // namespace

class TestOwnExports : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noKernelIsTiedWrongly_data()
    {
        QTest::addColumn<double>("leastMeanShare");
        QTest::newRow("ops") << 0.99;
        QTest::newRow("forms") << 0.97;
        QTest::newRow("layers") << 0.92;
        QTest::newRow("flow") << 0.99;
        QTest::newRow("nets") << 0.99;
        QTest::newRow("real") << 0.98;
    }

    void noKernelIsTiedWrongly()
    {
        QFETCH(double, leastMeanShare);
        const std::string group = QTest::currentDataTag();
        WEIR_REQUIRE_CASE(group);
        // Each case takes three of the profiles in turn, or one if it is large.
        std::vector<std::pair<test::Case, test::Profile>> rows;
        for (const test::Case& found : test::casesOf(group)) {
            for (int turn = 0; turn < (test::needsCorpus(group) ? 1 : 3); ++turn) {
                rows.emplace_back(found, test::profiles()[2 * rows.size() % test::profiles().size()]);
            }
        }
        test::TiedShare share;
        int kernels = 0;
        std::string faults;
        for (const Trial& trial :
             test::inParallel(rows, [](const auto& row) { return tieOwnExport(row.first, row.second); })) {
            share.add(trial.match);
            kernels += trial.kernels;
            faults += trial.fault.empty() ? "" : trial.fault + '\n';
        }
        qInfo("%d kernels in %s", kernels, share.text().c_str());
        WEIR_VERIFY_EMPTY(faults);
        QVERIFY(rows.empty() || share.mean() >= leastMeanShare);
    }

    void aProductWithALargeScalarIsTied()
    {
        const Trial trial = tieOwnExport(test::caseNamed("ops/mul_scalar_constant"),
                                         {"u85-256-perf", test::profileNamed("u85-256-perf")});
        WEIR_VERIFY_EMPTY(trial.fault);
        QCOMPARE(trial.match.tiedShare, 1.0);
    }
};

WEIR_TEST(TestOwnExports)
#include "test_own_exports.moc"
