#include "base/files.h"
#include "fuzz/mutators/mutators.h"
#include "fuzz/targets/targets.h"
#include "pte/programs.h"
#include "support/profiles.h"

using namespace weir;

/// The trial of the fuzzer of compiled files, on programs with a few of their numbers, commands or bytes changed.
class TestMutants : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachIsRefusedOrShown()
    {
        const std::vector<Blob> files = {test::bytesAt(test::dataDirectory() / "pte/two_delegates.pte"),
                                         test::writePte(test::SampleProgram().methods, test::PteLayout::Old),
                                         test::writePte(test::SampleProgram(test::profileNamed("u85-1024-ded")).methods,
                                                        test::PteLayout::NamedData)};
        const int first = qEnvironmentVariableIntValue("WEIR_FIRST_MUTANT");
        const int given = qEnvironmentVariableIntValue("WEIR_MUTANTS");
        const auto faults = test::inParallel(Range{first, first + (given > 0 ? given : 300)}, [&](int seed) {
            fuzz::Dice dice(seed);
            Blob mutant = files[fuzz::anyIndexOf(files, dice)];
            for (int changes = dice.between(1, 3); changes > 0; --changes) {
                if (dice.chance(25) || !(dice.chance(40) ? fuzz::changeStream : fuzz::changeField)(mutant, dice)) {
                    const int place = fuzz::anyIndexOf(mutant, dice);
                    mutant[place] = dice.between(0, 255);
                }
            }
            try {
                fuzz::trialNamed("compiled")(mutant);
                return false;
            } catch (const std::exception& error) {
                const auto path = std::filesystem::temp_directory_path() / fmt::format("weir-mutant-{}.pte", seed);
                qWarning("%s: %s", writeFile(path, mutant) ? path.c_str() : "(not saved)", error.what());
                return true;
            }
        });
        QCOMPARE(std::ranges::count(faults, true), 0);
    }
};

WEIR_TEST(TestMutants)
#include "test_mutants.moc"
