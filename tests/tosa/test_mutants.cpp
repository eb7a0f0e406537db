#include "base/files.h"
#include "fuzz/mutators/mutators.h"
#include "fuzz/targets/targets.h"
#include "support/case_rows.h"

using namespace weir;

/// The model fuzzer's trial, on the cases with a few of their numbers or bytes changed.
class TestMutants : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachIsRefusedOrExact()
    {
        std::vector<Blob> files;
        for (const test::Case& each : test::casesOf("tosa")) {
            files.push_back(test::bytesAt(each.modelFile()));
        }
        std::erase_if(files, [](const Blob& file) { return file.size() > 16'000; });
        QCOMPARE_GT(files.size(), 100U);
        const int first = qEnvironmentVariableIntValue("WEIR_FIRST_MUTANT");
        const int given = qEnvironmentVariableIntValue("WEIR_MUTANTS");
        const auto faults = test::inParallel(Range{first, first + (given > 0 ? given : 1500)}, [&](int seed) {
            fuzz::Dice dice(seed);
            Blob mutant = files[fuzz::anyIndexOf(files, dice)];
            for (int changes = dice.between(1, 3); changes > 0; --changes) {
                if (dice.chance(15) || !fuzz::changeField(mutant, dice)) {
                    const int place = fuzz::anyIndexOf(mutant, dice);
                    mutant[place] = dice.between(0, 255);
                }
            }
            std::generate_n(std::back_inserter(mutant), fuzz::settingsBytes, [&] { return dice.between(0, 255); });
            try {
                fuzz::trialNamed("model")(mutant);
                return false;
            } catch (const std::exception& error) {
                const auto path = std::filesystem::temp_directory_path() / fmt::format("weir-mutant-{}.tosa", seed);
                qWarning("%s: %s", writeFile(path, mutant) ? path.c_str() : "(not saved)", error.what());
                return true;
            }
        });
        QCOMPARE(std::ranges::count(faults, true), 0);
    }
};

WEIR_TEST(TestMutants)
#include "test_mutants.moc"
