#include "base/files.h"
#include "formats/formats.h"
#include "fuzz/mutators/mutators.h"
#include "fuzz/targets/targets.h"
#include "support/cases.h"
#include "support/in_parallel.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <QTest>

using namespace weir;

namespace {

bool isSmall(const Model& model)
{
    constexpr int mostElements = 30'000;
    return std::ranges::all_of(model.tensors, [](const Tensor& tensor) { return tensor.elements() <= mostElements; });
}

std::vector<Model> smallModels()
{
    std::vector<Model> models;
    for (const char* group : {"ops", "forms", "nets"}) {
        for (const test::Case& each : test::casesOf(group)) {
            if (const auto model = each.model(); isSmall(*model)) {
                models.push_back(*model);
            }
        }
    }
    return models;
}

/// A few changes away from one of the models, and still valid. It ends in the bytes that choose its settings.
Blob mutantOf(const std::vector<Model>& models, fuzz::Dice& dice)
{
    const auto any = [&]() -> const Model& { return models[fuzz::anyIndexOf(models, dice)]; };
    Model model = any();
    for (int changes = dice.between(1, 6), tries = 30; changes > 0 && tries > 0; --tries) {
        const Model changed =
            dice.chance(15) ? fuzz::joinedModels(model, any(), dice) : fuzz::changedModel(model, dice);
        if (Result<Model> read = formats::readModel(share(tflite::writeModel(changed))); read && isSmall(*read)) {
            model = std::move(*read);
            --changes;
        }
    }
    Blob file = *model.file;
    std::generate_n(std::back_inserter(file), fuzz::settingsBytes, [&] { return dice.between(0, 255); });
    return file;
}

} // namespace

/// The model fuzzer's trial, without coverage or sanitisers. It is ten times as fast, so it finds wrong results sooner.
class TestMutants : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachIsRefusedOrExact()
    {
        const std::vector<Model> models = smallModels();
        QCOMPARE_GT(models.size(), 100U);
        const int first = qEnvironmentVariableIntValue("WEIR_FIRST_MUTANT");
        const int given = qEnvironmentVariableIntValue("WEIR_MUTANTS");
        const auto faults = test::inParallel(Range{first, first + (given > 0 ? given : 500)}, [&](int seed) {
            fuzz::Dice dice(seed);
            const Blob mutant = mutantOf(models, dice);
            try {
                fuzz::trialNamed("model")(mutant);
                return false;
            } catch (const std::exception& error) {
                const auto path = std::filesystem::temp_directory_path() / fmt::format("weir-mutant-{}.tflite", seed);
                qWarning("%s: %s", writeFile(path, mutant) ? path.c_str() : "(not saved)", error.what());
                return true;
            }
        });
        QCOMPARE(std::ranges::count(faults, true), 0);
    }
};

WEIR_TEST(TestMutants)
#include "test_mutants.moc"
