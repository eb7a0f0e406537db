#include "loop.h"

#include "board/board_test.h"
#include "settings/names.h"
#include "support/case_rows.h"
#include "verify/families.h"

using namespace weir;

namespace {

Behaviours probedOn(Accelerator accelerator)
{
    Behaviours probed;
    for (const verify::Probe& probe : board::probesOf(accelerator)) {
        if (probe.behaviour) {
            probed.insert(*probe.behaviour);
        }
    }
    return probed;
}

/// The behaviours whose names a folder of the checker has as literals.
Behaviours namedInFolder(const std::string& folder)
{
    Behaviours named;
    for (const auto& entry : std::filesystem::directory_iterator(test::sourceDirectory() / "core/verify" / folder)) {
        const Blob bytes = test::bytesAt(entry.path());
        const std::string text(bytes.begin(), bytes.end());
        for (const Behaviour behaviour : allBehaviours()) {
            if (text.find('"' + nameOf(behaviour) + '"') != std::string::npos) {
                named.insert(behaviour);
            }
        }
    }
    return named;
}

std::string faultOfProbe(const verify::Probe& probe, Accelerator accelerator)
{
    // These leave no trace that the checker goes by. board/planted shows that their probes have them.
    using enum Behaviour;
    const Behaviours unnamed = {OutputOverInput, StaleRegisters,  AverageLastBit, TanhLastBit, SigmoidLastBit,
                                MatrixLayout,    ScalarZeroPoint, DmaQueueDepth,  StripedChain};
    const verify::NpuJudge& judge = verify::judgeOf(accelerator);
    verify::CommandStream stream = {
        .accelerator = accelerator, .constants = share(probe.constants), .arenaBytes = probe.arenaBytes};
    judge.decode(probe.words, verify::Decoding::Once, stream);
    Behaviours named;
    verify::FindingsLog log;
    log.listen([&](Behaviour behaviour, int /*word*/) { named.insert(behaviour); });
    if (judge.checkStreams({&stream, 1}, log, {})) {
        Blob noise(probe.arenaBytes);
        std::ranges::generate(noise, [numbers = board::SeededNumbers()]() mutable { return numbers.next() >> 24; });
        verify::RegionMemories memories = {verify::TrackedMemory(noise), verify::TrackedMemory(0),
                                           verify::TrackedMemory(0), verify::TrackedMemory(0)};
        judge.makeSimulator()->run(stream, memories, log, {}, [](double) {}, {});
    }
    if (const verify::Findings findings = log.take(); !findings.violations.empty()) {
        return fmt::format("{}: {}\n", probe.name(), findings.violations.front().detail);
    }
    Behaviours expected = probe.alsoUses;
    if (probe.behaviour) {
        expected.insert(*probe.behaviour);
    }
    std::erase_if(expected, [&](Behaviour behaviour) { return unnamed.contains(behaviour); });
    std::string names;
    for (const Behaviour behaviour : named) {
        names += ' ' + nameOf(behaviour);
    }
    return named == expected ? "" : fmt::format("{}: the checker names [{} ]\n", probe.name(), names);
}

} // namespace

class TestProbes : public QObject {
    Q_OBJECT

private Q_SLOTS:
    /// A name that is not in the table does not compile, and one that is fails here until it has its probe.
    void everyBehaviourHasAProbeOnEachFamilyThatNamesIt()
    {
        Behaviours anywhere = {Behaviour::UnguardedState}; // It is TFLite Micro's, and not the NPU's.
        for (const auto& [folder, accelerator] :
             {std::pair{"u55", Accelerator::U55x128}, {"u55", Accelerator::U65x512}, {"u85", Accelerator::U85x256}}) {
            const Behaviours probed = probedOn(accelerator);
            Behaviours named = namedInFolder(folder);
            QCOMPARE_GT(named.size(), 15U);
            named.merge(namedInFolder("rules"));
            named.insert({Behaviour::WeightOffsetOne, Behaviour::WeightNarrowRaw, Behaviour::WeightBeyondWidth,
                          Behaviour::AccumulatorHeadroom, Behaviour::OutputOverInput, Behaviour::StaleRegisters,
                          Behaviour::AverageLastBit, Behaviour::TanhLastBit, Behaviour::SigmoidLastBit});
            // Only the U55's decoder finds it.
            if (accelerator == Accelerator::U85x256) {
                named.erase(Behaviour::LargeTile);
            }
            for (const Behaviour behaviour : named) {
                QVERIFY2(probed.contains(behaviour), nameOf(behaviour).c_str());
            }
            anywhere.insert(probed.begin(), probed.end());
        }
        for (const Behaviour behaviour : allBehaviours()) {
            QVERIFY2(anywhere.contains(behaviour), nameOf(behaviour).c_str());
        }
    }

    void eachIsLegalAndReliesOnJustItsOwn_data()
    {
        test::addJudgedRows(namesOf(allAccelerators), [](const std::string& name) {
            const Accelerator accelerator = *acceleratorNamed(name);
            std::string faults;
            for (const verify::Probe& probe : board::probesOf(accelerator)) {
                faults += faultOfProbe(probe, accelerator);
            }
            return faults;
        });
    }

    void eachIsLegalAndReliesOnJustItsOwn() { WEIR_VERIFY_JUDGED_ROW(); }
};

WEIR_TEST(TestProbes)
#include "test_probes.moc"
