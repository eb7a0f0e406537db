#include "formats/formats.h"
#include "support/case_rows.h"
#include "support/judge.h"
#include "support/profiles.h"
#include "support/tosa_builder.h"

using namespace weir;
using tosa::Op;

namespace {

/// Whether each lies within the scratch, and apart from the others.
bool lieApart(const Model& compiled, const formats::Package& package, const std::vector<TensorId>& ids)
{
    std::multimap<Bytes, Bytes> sizes;
    for (const TensorId id : std::set(ids.begin(), ids.end())) {
        sizes.emplace(package.offsets.at(id), compiled.tensors[id].bytes());
    }
    Bytes end = 0;
    return std::ranges::all_of(
               sizes, [&](const auto& each) { return std::exchange(end, each.first + each.second) <= each.first; }) &&
           end <= package.arenaBytes;
}

} // namespace

/// ExecuTorch copies every input into the scratch before a run, and every output out of it afterwards.
class TestEnds : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyInputAndOutputHasItsPlace()
    {
        test::TosaBuilder net;
        const TensorId unused = net.input({1, 5, 7});
        const TensorId first = net.input({1, 9, 9, 3});
        const TensorId second = net.input({1, 9, 9, 3});
        const TensorId joined = net.add(Op::Concat, {second, first}, {.axis = 1});
        const TensorId fixed = net.randomConstant({2, 3}, DataType::Int16, -99, 99);
        const auto model = std::make_shared<const Model>(net.read({joined, first, joined, fixed}).value());
        QCOMPARE(model->tensors[model->inputs[0]].name, net.tensor(unused).name);
        Compiler compiler(model);
        const test::DataSet set = test::referenceSet(*model, test::seededInputs(*model, 1));
        for (const test::Profile& profile : test::profiles()) {
            const test::Judgement judgement = test::judge(compiler, profile.settings, {set});
            WEIR_VERIFY_EMPTY(judgement.fault);
            const Model compiled = formats::readModel(judgement.compilation->file).value();
            const formats::Package package = formats::readPackage(compiled).value();
            QCOMPARE(package.steps.size(), 1U);
            QVERIFY(lieApart(compiled, package, compiled.inputs));
            QVERIFY(lieApart(compiled, package, compiled.outputs));
        }
    }
};

WEIR_TEST(TestEnds)
#include "test_ends.moc"
