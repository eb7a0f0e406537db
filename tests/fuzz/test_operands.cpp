#include "base/parallel.h"
#include "formats/formats.h"
#include "fuzz/targets/outcomes.h"
#include "support/cases.h"
#include "support/runner.h"
#include "support/tflite_writer.h"

#include <QTest>

#include <atomic>

using namespace weir;

namespace {

using Change = std::function<void(Model&)>;

/// The changed model as it would be read; null if it is refused.
std::shared_ptr<const Model> changed(Model model, const Change& change)
{
    change(model);
    Result<Model> read = formats::readModel(share(tflite::writeModel(model)));
    return read ? std::make_shared<const Model>(std::move(*read)) : nullptr;
}

/// The first case of each type of operator.
std::vector<test::Case> oneCaseOfEachOperator()
{
    std::set<OpCode> seen;
    std::vector<test::Case> cases = test::casesOf("ops");
    std::erase_if(cases, [&](const test::Case& each) {
        const auto model = each.model();
        return model->operators.size() != 1 || !seen.insert(model->operators.front().code).second;
    });
    return cases;
}

/// Whether it compiles. A wrong export or an internal error throws, which fails the test.
bool compiles(const test::Case& each, const Change& change)
try {
    const auto model = changed(*each.model(), change);
    return model && fuzz::compileAndJudge(model, {defaultTarget(Accelerator::U55x128)});
} catch (const std::exception& error) {
    throw std::runtime_error(each.name + ": " + error.what());
}

} // namespace

/// A fuzzer takes long to meet every operator with every odd operand.
class TestOperands : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyTypeIsRefusedOrHandled()
    {
        std::atomic<int> compiled = 0;
        const std::vector<test::Case> cases = oneCaseOfEachOperator();
        parallelFor(static_cast<int>(cases.size()), [&](int index) {
            const test::Case& each = cases[index];
            const std::vector<TensorId> inputs = each.model()->inputs;
            const std::vector<TensorId> outputs = each.model()->outputs;
            std::vector<TensorId> both = inputs;
            both.insert(both.end(), outputs.begin(), outputs.end());
            for (int type = 0; type <= static_cast<int>(DataType::Float8E5M2); ++type) {
                for (const std::vector<TensorId>& tensors : {inputs, outputs, both}) {
                    compiled += compiles(each, [&](Model& model) {
                        for (const TensorId id : tensors) {
                            model.tensors[id].type = static_cast<DataType>(type);
                        }
                    });
                }
            }
        });
        QCOMPARE_GT(compiled.load(), 500);
    }

    void everyEmptyOperandIsRefusedOrHandled()
    {
        std::atomic<int> compiled = 0;
        const std::vector<test::Case> cases = oneCaseOfEachOperator();
        parallelFor(static_cast<int>(cases.size()), [&](int index) {
            const test::Case& each = cases[index];
            const auto source = each.model();
            for (const TensorId id : source->operators.front().inputs) {
                for (std::size_t axis = 0; exists(id) && axis < source->tensors[id].shape.size(); ++axis) {
                    compiled += compiles(each, [&](Model& model) {
                        model.tensors[id].shape[axis] = 0;
                        model.tensors[id].data = nullptr;
                        std::erase(model.inputs, id);
                    });
                }
            }
        });
        QCOMPARE_GT(compiled.load(), 0);
    }
};

WEIR_TEST(TestOperands)
#include "test_operands.moc"
