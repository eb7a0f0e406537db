#include "support/case_rows.h"
#include "support/judge.h"
#include "support/profiles.h"

#include <numeric>

using namespace weir;

namespace {

/// The profiles have each memory mode on each family, and two are tried conservatively too. Each case takes every
/// second of those, unless WEIR_PROFILE says which.
std::string faultOnProfiles(const test::Case& each)
{
    Compiler compiler(each.model());
    const std::vector<test::DataSet> sets = each.dataSets();
    std::vector<test::Profile> profiles = test::profiles();
    for (const char* name : {"u55-128-perf", "u85-256-perf"}) {
        profiles.push_back({fmt::format("{}, conservative", name), test::profileNamed(name)});
        profiles.back().settings.conservative = true;
    }
    const std::string wanted = qEnvironmentVariable("WEIR_PROFILE").toStdString();
    int turn = std::reduce(each.name.begin(), each.name.end(), 0);
    std::erase_if(profiles, [&](const test::Profile& profile) {
        return wanted.empty() ? turn++ % 2 != 0 : profile.name.find(wanted) == std::string::npos;
    });
    std::string faults = sets.empty() ? "it has no data" : "";
    for (const test::Profile& profile : profiles) {
        const test::Judgement judgement = test::judge(compiler, profile.settings, sets);
        if (!judgement.fault.empty() || judgement.cpuOperators > 0 || judgement.npuRegions != 1) {
            faults += fmt::format("{}: {}\n", profile.name,
                                  judgement.fault.empty() ? "it is not one operator" : judgement.fault);
        }
    }
    return faults;
}

} // namespace

class TestCases : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void referenceGivesTheStoredOutputs_data()
    {
        test::addJudgedCases({"tosa"}, [](const test::Case& each) {
            const auto model = each.model();
            const test::DataSet stored = each.dataSets().at(0);
            return test::differenceOf(*model, test::referenceSet(*model, stored.inputs).outputs, stored.outputs);
        });
    }

    void referenceGivesTheStoredOutputs() { WEIR_VERIFY_JUDGED_ROW(); }

    void exactAndLegal_data() { test::addJudgedCases({"tosa"}, faultOnProfiles); }
    void exactAndLegal() { WEIR_VERIFY_JUDGED_ROW(); }

    void otherPeoplesExports()
    {
        WEIR_REQUIRE_CORPUS();
        for (const test::Case& each : test::casesOf("tosa-field")) {
            WEIR_VERIFY_EMPTY(faultOnProfiles(each));
        }
    }
};

WEIR_TEST(TestCases)
#include "test_cases.moc"
