#include "board/board_test.h"
#include "pte/programs.h"
#include "report/executorch.h"
#include "report/files.h"
#include "report/headline.h"
#include "report/text.h"
#include "support/profiles.h"

#include <numeric>

using namespace weir;

namespace {

Bytes regionBytes(const Compilation& compilation, report::RegionKind kind)
{
    const std::vector<report::MemoryRegion> regions = report::requirementsOf(compilation).regions;
    const auto found = std::ranges::find(regions, kind, &report::MemoryRegion::kind);
    return found == regions.end() ? 0 : found->bytes;
}

std::string allThatIsSaidOf(const Compilation& compilation)
{
    std::string text = report::inspectText(compilation) + report::deploymentText(compilation);
    for (const report::Export kind : {report::Export::Sources, report::Export::Html}) {
        text += report::contentsOf(kind, compilation, {.modelName = "m", .stem = "m"}).front();
    }
    return text;
}

/// Packs a case as ExecuTorch would, and holds what is read back against the compilation that it came from.
std::string faultOfPacked(const std::shared_ptr<const Model>& graph, const Settings& settings)
{
    const SharedCompilation source = Compiler(graph).compileOnce(settings).value_or(nullptr);
    if (!source) {
        return settings.target.accelerator >= Accelerator::U85x128 ? "it does not compile" : "";
    }
    const Model program = test::programOf({test::methodAround(test::delegateOf(*source))});
    const SharedCompilation read = test::inspected(program);
    if (read->settings.target != settings.target || read->analysis.cycles != source->analysis.cycles) {
        return fmt::format("it takes {} cycles, not {}", read->analysis.cycles, source->analysis.cycles);
    }
    // A schedule's last buffer may end in padding that no command reaches.
    const Bytes fast = regionBytes(*read, report::RegionKind::FastScratch);
    if (fast > source->program.cacheBytes || (fast == 0) != (source->program.cacheBytes == 0)) {
        return fmt::format("its fast scratch has {} bytes, not {}", fast, source->program.cacheBytes);
    }
    const verify::Verification verification = test::verified(program, {{"graph", graph}});
    return verification.verdict == verify::Verdict::Exact && read->findings.violations.empty() ? ""
                                                                                               : verification.summary;
}

} // namespace

class TestInspection : public QObject {
    Q_OBJECT

    test::SampleProgram m_sample;
    Model m_program = test::programOf(m_sample.methods);

private Q_SLOTS:
    void aMethodNeedsItsLargestScratchAndItsPlannedMemory()
    {
        const SharedCompilation method = test::inspected(m_program);
        const Bytes scratch = m_sample.graphs[2]->program.arenaBytes;
        QCOMPARE_GT(scratch, m_sample.graphs[0]->program.arenaBytes);
        QCOMPARE(regionBytes(*method, report::RegionKind::Scratch), scratch);
        QCOMPARE(regionBytes(*method, report::RegionKind::PlannedMemory), 9216);
        QCOMPARE(method->needs.sramBytes, scratch + 9216);
        QCOMPARE(method->needs.flashBytes, std::ssize(*m_program.file));
        QCOMPARE(method->analysis.totals.cpuConstantBytes, 16);
        QCOMPARE(method->needs.cpu.untimedOperators, 5);
        QVERIFY(method->findings.violations.empty());

        const Choice tight{.budgets = {.sramBytes = scratch + 9216}, .runtimeAllowance = 1};
        QVERIFY(test::inspected(m_program, {}, {.budgets = tight.budgets})->fits);
        QVERIFY(!test::inspected(m_program, {}, tight)->fits);
    }

    void eachDelegateIsAsItWasCompiled()
    {
        const IdVector<OperatorId, Cycles> cycles = report::cyclesOfCalls(*test::inspected(m_program));
        std::set<std::string> hashes = {board::exportHashOf(*test::inspected(m_program))};
        for (const auto& [delegate, call] : m_program.ptePart->method().ethosCalls()) {
            const SharedCompilation alone = test::inspected(m_program, {.delegate = delegate});
            QCOMPARE(alone->analysis.cycles, m_sample.graphs[delegate]->analysis.cycles);
            QCOMPARE(std::round(cycles[OperatorId{call}]), std::round(alone->analysis.cycles));
            QCOMPARE(alone->needs.sramBytes, m_sample.graphs[delegate]->needs.sramBytes);
            QVERIFY(hashes.insert(board::exportHashOf(*alone)).second);
        }
    }

    void nothingOutlivesItsCall()
    {
        const SharedCompilation method = test::inspected(m_program);
        const analyse::Analysis& analysis = method->analysis;
        for (const analyse::Buffer& buffer : analysis.buffers) {
            QVERIFY2(!buffer.steps.empty(), buffer.name.c_str());
            QCOMPARE(analysis.steps[buffer.steps.begin].segment, analysis.steps[buffer.steps.end - 1].segment);
        }
        QCOMPARE(std::ranges::count(analysis.buffers, true, &analyse::Buffer::holdsInput), 3);
        QCOMPARE(std::ranges::count(analysis.buffers, true, &analyse::Buffer::holdsOutput), 3);
    }

    void nothingOfTfliteMicroIsSaid()
    {
        for (const pte::PartName& name : {pte::PartName{"forward"}, {"forward", 1}, {"decode"}, {"get_size"}}) {
            const QString text = QString::fromStdString(allThatIsSaidOf(*test::inspected(m_program, name)));
            for (const char* word : {"TFLite", "tensor arena", "resolver", "CMSIS", "--integer-io"}) {
                QVERIFY2(!text.contains(word, Qt::CaseInsensitive), word);
            }
        }
        const std::string text = allThatIsSaidOf(*test::inspected(m_program));
        for (const char* part : {"Ethos_U55_Deep_Embedded, Shared_Sram (as the file records)", "aten::add.out",
                                 "add runs on the CPU", "M_PLANNED_BYTES 9216", "Other methods"}) {
            WEIR_VERIFY_HOLDS(text, part);
        }
    }

    void whatIsNotForAnEthosUIsSaidToBeSo()
    {
        WEIR_VERIFY_HOLDS(report::problemsText(*test::inspected(m_program, {"decode"})), "VgfBackend is not a backend");
        QCOMPARE(report::headlineOf(*test::inspected(m_program, {"get_size"})).title, "No Ethos-U delegate");
        std::vector<test::PteMethod> methods = m_sample.methods;
        methods.back().instructions.push_back({test::PteInstruction::Kind::Jump});
        WEIR_VERIFY_HOLDS(report::summaryText(*test::inspected(test::programOf(methods))), "each call once");
    }

    void anUnknownSystemIsNamedButNotClaimed()
    {
        const SharedCompilation graph =
            *Compiler(test::caseNamed("tosa/et_convolutions").model()).compileOnce(test::profileNamed("u65-256-ded"));
        pte::Delegate delegate = test::delegateOf(*graph);
        delegate.compileFlags = "--config=mine.ini --system-config=Mine --memory-mode=My_Mode";
        const SharedCompilation read = test::inspected(test::programOf({test::methodAround(delegate)}));
        QCOMPARE(read->settings.target.mode(), MemoryMode::DedicatedSram);
        WEIR_VERIFY_HOLDS(report::summaryText(*read), "but the file was compiled for U65-256, Mine, My_Mode");
    }

    void casesAreReadBackInEveryMemoryMode()
    {
        std::vector<std::pair<test::Case, std::string>> trials;
        for (const char* name : {"et_convolutions", "et_elementwise", "et_i16", "et_lstm_cell", "et_u85_only", "gather",
                                 "identity", "outputs_out_of_order", "rank0", "rescale_to_unsigned", "unused_input"}) {
            for (const char* profile :
                 {"u55-128-size", "u55-256-sram", "u65-512-ded", "u85-256-perf", "u85-1024-ded"}) {
                trials.emplace_back(test::caseNamed(std::string("tosa/") + name), profile);
            }
        }
        const auto faults = test::inParallel(Range{0, static_cast<int>(trials.size())}, [&](int index) {
            Settings settings = test::profileNamed(trials[index].second);
            settings.deployment.separateIo = index % 4 == 3;
            const std::string fault = faultOfPacked(trials[index].first.model(), settings);
            return fault.empty() ? ""
                                 : fmt::format("{} {}: {}\n", trials[index].first.name, trials[index].second, fault);
        });
        WEIR_VERIFY_EMPTY(std::accumulate(faults.begin(), faults.end(), std::string()));
    }

    void anExportOfExecuTorchsOwnOpens()
    {
        const Model program = *test::modelAt(test::dataDirectory() / "pte/two_delegates.pte");
        const SharedCompilation method = test::inspected(program);
        QCOMPARE(report::callsPhrase(program.ptePart->method()), "2 delegates, 5 CPU calls");
        QCOMPARE(report::recordedTargetPhrase(*method), "U55-128, Ethos_U55_High_End_Embedded, Shared_Sram");
        QCOMPARE(regionBytes(*method, report::RegionKind::PlannedMemory), 24'576);
        QCOMPARE(program.operators[OperatorId{3}].customCode, "aten::sort.values");
        QCOMPARE(program.operators[OperatorId{3}].outputs.size(), 2U);
        QVERIFY(test::verified(program, {}).passed());

        // Vela's transposes take 62 kernels.
        QCOMPARE(std::ranges::count(method->analysis.layers, "transpose", &analyse::Layer::type), 8);
        QVERIFY(method->analysis.cascades.empty());
    }
};

WEIR_TEST(TestInspection)
#include "test_inspection.moc"
