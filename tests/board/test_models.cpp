#include "loop.h"

#include "board/parts.h"
#include "report/board_test_files.h"
#include "support/case_rows.h"

#include <cmath>

using namespace weir;

namespace {

std::string faultOnSoundBoard(const Compilation& compilation)
{
    const board::Measurement result = test::measuredOnSoundBoard(compilation);
    if (result.verdict != board::Verdict::Passed || !result.diagnoses.empty()) {
        return result.headline + ": " + (result.diagnoses.empty() ? "" : result.diagnoses.front().finding);
    }
    if (std::ssize(result.regions) != std::ranges::count_if(compilation.program.segments, board::isWorkingRegion)) {
        return "a region is missing";
    }
    for (const auto* list : {&result.regions, &result.parts}) {
        for (const board::TimedWork& work : *list) {
            // The stand-in's polling takes a few dozen ticks.
            constexpr double pollingSeconds = 2e-7;
            if (work.result != board::JobResult::Ok ||
                std::abs(work.seconds.value_or(1) - work.estimatedSeconds) > pollingSeconds) {
                return work.label + " was not compared, or not timed rightly";
            }
        }
    }
    for (const analyse::LayerId id : result.layers.ids()) {
        const analyse::Layer& layer = compilation.analysis.layers[id];
        if (result.layers[id].own && result.parts[result.layers[id].part].layers.size() > 1) {
            return layer.name + " has a share of its cascade's time";
        }
    }
    return result.calibration->target == compilation.settings.target ? "" : "the right figures were changed";
}

} // namespace

class TestModels : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// CPU operators between regions, state, loops, signatures, tables, indices, and every accelerator and mode.
    void passOnASoundBoard_data()
    {
        const std::vector<std::string> cases = {"nets/sandwich_parallel",
                                                "ops/lstm_time_major_clip",
                                                "nets/many_tables",
                                                "nets/multi_io",
                                                "nets/mobilenet_blocks_i16",
                                                "nets/transformer_block",
                                                "nets/float_interface",
                                                "nets/squeeze_excite",
                                                "ops/add_plain_i32",
                                                "nets/reshape_after_cpu",
                                                "nets/all_float",
                                                "faults/two_signatures",
                                                "tosa/et_transformer",
                                                "tosa/gather",
                                                "tosa/add_i32",
                                                "tosa/net_decoder"};
        std::vector<std::string> all = test::caseNamesOf({"flow"});
        all.insert(all.end(), cases.begin(), cases.end());
        if (qEnvironmentVariableIsSet("WEIR_CASES")) {
            all = test::caseNamesOf({"ops", "nets", "flow", "tosa", "real"});
        }
        std::vector<std::string> rows;
        rows.reserve(2 * all.size());
        for (std::size_t index = 0; index < 2 * all.size(); ++index) {
            rows.push_back(test::profiles()[index * 7 % test::profiles().size()].name + ' ' + all[index / 2]);
        }
        test::addJudgedRows(rows, [](const std::string& row) {
            const std::size_t space = row.find(' ');
            return faultOnSoundBoard(*test::compiled(row.substr(space + 1), row.substr(0, space)));
        });
    }

    void passOnASoundBoard() { WEIR_VERIFY_JUDGED_ROW(); }

    void withSeparateRegionsForInputsAndOutputs()
    {
        for (const char* name : {"nets/multi_io", "nets/sandwich_simple"}) {
            Settings settings = test::profileNamed("u65-512-ded");
            settings.deployment.separateIo = true;
            QCOMPARE(faultOnSoundBoard(*test::compiled(test::caseNamed(name).model(), settings)).c_str(), "");
        }
    }

    void ofVelasFiles()
    {
        const test::Case sample = test::caseNamed("nets/cascade_separable");
        int files = 0;
        for (const auto& velaFiles : {sample.velaFiles(), sample.velaU85Files()}) {
            if (!velaFiles.empty()) {
                const auto& [profile, path] = *velaFiles.rbegin();
                const SharedCompilation opened =
                    test::orThrow(inspectCompiled(test::modelAt(path), test::profileNamed(profile).target));
                QCOMPARE(faultOnSoundBoard(*opened).c_str(), "");
                ++files;
            }
        }
        QCOMPARE_GT(files, 0);
    }

    void needLittleMoreMemoryThanTheModel()
    {
        for (const char* profile : {"u55-128-size", "u85-256-size"}) {
            const SharedCompilation compilation = test::compiled("nets/cascade_conv_chain", profile);
            const analyse::Totals& totals = compilation->analysis.totals;
            const report::BoardTestFiles files = report::boardTestFiles(*compilation, "m.tflite", {}).value();
            QCOMPARE(files.arenaBytes, roundUp(totals.arenaBytes, 32));
            QCOMPARE_LT(files.dataBytes, totals.constantBytes + 2 * totals.streamBytes + 56'000);
        }
    }
};

WEIR_TEST(TestModels)
#include "test_models.moc"
