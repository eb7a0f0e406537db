#include "pte/programs.h"

using namespace weir;
using verify::Verdict;

class TestVerification : public QObject {
    Q_OBJECT

    test::SampleProgram m_sample;

    [[nodiscard]] std::vector<verify::Partition> partitions(std::initializer_list<int> graphs) const
    {
        std::vector<verify::Partition> found;
        for (const int graph : graphs) {
            found.push_back({std::to_string(graph), m_sample.graphs[graph]->model});
        }
        return found;
    }

    [[nodiscard]] verify::Verification afterDamage(const std::function<void(pte::Delegate&)>& damage) const
    {
        std::vector<test::PteMethod> methods = m_sample.methods;
        damage(methods.back().delegates[1]);
        return test::verified(test::programOf(methods), partitions({2, 1, 0}));
    }

private Q_SLOTS:
    void eachDelegateFindsItsOwnGraph()
    {
        const verify::Verification all = test::verified(test::programOf(m_sample.methods), partitions({3, 2, 1, 0}));
        QCOMPARE(all.verdict, Verdict::Exact);
        QCOMPARE(all.delegates.size(), 3U);
        for (const verify::DelegateVerdict& one : all.delegates) {
            QCOMPARE(one.source, std::to_string(one.delegate));
        }
        WEIR_VERIFY_HOLDS(all.leftOut.at(0), "'3' is the graph of none");
    }

    void aDelegateWithoutItsGraphIsNotCompared()
    {
        const Model program = test::programOf(m_sample.methods);
        const verify::Verification some = test::verified(program, partitions({1}));
        QCOMPARE(some.verdict, Verdict::NotCompared);
        QCOMPARE(some.delegates.at(0).verdict, Verdict::NotCompared);
        QCOMPARE(some.delegates.at(1).verdict, Verdict::Exact);
        const Model last = *pte::partNamed(program, {.delegate = 2});
        WEIR_VERIFY_HOLDS(test::errorOf(verify::verifyDelegates(last, {last}, partitions({0}), {})),
                          "No delegate has the inputs and outputs of '0'");
    }

    void otherWeightsAreWrong()
    {
        const verify::Verification wrong =
            afterDamage([&](pte::Delegate& delegate) { delegate = test::delegateOf(*m_sample.graphs[3]); });
        QCOMPARE(wrong.verdict, Verdict::Mismatch);
        WEIR_VERIFY_HOLDS(wrong.summary, "delegate 1, against '1'");
        QCOMPARE(wrong.firstDifference->segment, 2);
        QCOMPARE(wrong.delegates.at(0).verdict, Verdict::Exact);
    }

    void execuTorchsRulesAreChecked()
    {
        const auto rulesAfter = [&](const std::function<void(pte::Delegate&)>& damage) {
            std::string rules;
            for (const verify::Violation& violation : afterDamage(damage).findings.violations) {
                rules += fmt::format("{} {}: {}\n", violation.segment, violation.rule, violation.detail);
            }
            return rules;
        };
        WEIR_VERIFY_HOLDS(rulesAfter([](pte::Delegate& one) { one.scratchBytes = 16; }), "2 bounds: In delegate 1");
        WEIR_VERIFY_HOLDS(rulesAfter([](pte::Delegate& one) { one.outputs[0].offset = one.scratchBytes; }),
                          "delegate 1 output 0 ends at");
        WEIR_VERIFY_HOLDS(rulesAfter([](pte::Delegate& one) { one.inputs[0].shape[1] = 7; }),
                          "the method's tensor is int8 1x8x8x4");
        // What the call before it left in the scratch is gone.
        WEIR_VERIFY_HOLDS(rulesAfter([](pte::Delegate& one) {
                              one.inputs[0].offset = one.scratchBytes;
                              one.scratchBytes += 256;
                          }),
                          "2 unwritten-read");
    }

    void inputsMayNotOverlap()
    {
        const Settings settings = m_sample.graphs[0]->settings;
        pte::Delegate sum = test::delegateOf(**Compiler(test::caseNamed("tosa/add").model()).compileOnce(settings));
        sum.inputs.at(1).offset = sum.inputs.at(0).offset;
        const SharedCompilation read = test::inspected(test::programOf({test::methodAround(sum)}));
        WEIR_VERIFY_HOLDS(read->findings.violations.at(0).detail, "The plan overlaps");
    }
};

WEIR_TEST(TestVerification)
#include "test_verification.moc"
