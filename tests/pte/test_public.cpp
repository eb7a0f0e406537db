#include "pte/programs.h"
#include "report/executorch.h"
#include "verify/run.h"

using namespace weir;

/// Other people's programs, and delegates that were cut from one.
class TestPublic : public QObject {
    Q_OBJECT

    std::filesystem::path m_folder;

private Q_SLOTS:
    void initTestCase()
    {
        WEIR_REQUIRE_CORPUS();
        m_folder = *test::corpusDirectory() / "tosa-field";
    }

    void everyProgramOpensInItsSystemAndIsChecked()
    {
        int count = 0;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(m_folder)) {
            if (entry.path().extension() == ".pte") {
                const Model program = *test::modelAt(entry.path());
                QVERIFY2(report::isShownAsRecorded(*test::inspected(program)), entry.path().c_str());
                // Its DMAs move one byte each: see docs/hardware/pte.md.
                const int unaligned = entry.path().filename() == "add_u55.pte" ? 6 : 0;
                const verify::Verification verification = test::verified(program, {});
                const auto& violations = verification.findings.violations;
                QCOMPARE(std::ssize(violations), unaligned);
                QCOMPARE(std::ranges::count(violations, "alignment", &verify::Violation::rule), unaligned);
                QCOMPARE(verification.passed(), unaligned == 0);
                ++count;
            }
        }
        QCOMPARE_GE(count, 2);
    }

    void theSumsAreRight()
    {
        for (const char* name : {"add_u55.pte", "add_u85.pte"}) {
            const Model delegate = *pte::soleDelegateOf(*test::modelAt(m_folder / name));
            QVERIFY(verify::run(delegate, {Blob{0}, Blob{50}})->outputs == std::vector<Blob>(1, Blob{25}));
        }
    }

    /// Each takes the place of a blob of as many bytes, in a program of ours.
    void velasDelegatesEqualTheirGraphs()
    {
        for (const auto& [name, scratch] :
             {std::pair{"mobilenet_v2_block", 310'880}, {"mobilenet_v2_two_outputs", 572'448}}) {
            const Blob blob = test::bytesAt(m_folder / name / "delegate.bin");
            const auto graph = test::modelAt(m_folder / name / "model.tosa");
            pte::Delegate empty{.backend = "EthosUBackend", .bytes = std::ssize(blob)};
            empty.inputs = {{graph->tensors[graph->inputs.at(0)].shape}};
            for (const TensorId id : graph->outputs) {
                empty.outputs.push_back({graph->tensors[id].shape});
            }
            Blob file = test::writePte({test::methodAround(empty)}, test::PteLayout::Segments);
            std::ranges::copy(blob, file.end() - std::ssize(blob));
            const Model program = test::succeeded(formats::readModel(share(std::move(file))));
            QCOMPARE(program.ptePart->method().scratchBytes(), scratch);
            QCOMPARE(test::verified(program, {{name, graph}}).verdict, verify::Verdict::Exact);
        }
    }
};

WEIR_TEST(TestPublic)
#include "test_public.moc"
