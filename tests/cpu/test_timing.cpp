#include "cpu/timing.h"
#include "support/cases.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

namespace {

using CountedRow = std::map<std::string, std::string>;

const CpuSpec m55 = {CpuCore::CortexM55, 100e6};

std::vector<int> numbersIn(const QString& text, char separator)
{
    std::vector<int> numbers;
    for (const QString& part : text == "scalar" ? QStringList() : text.split(separator)) {
        numbers.push_back(part.toInt());
    }
    return numbers;
}

DataType dataTypeNamed(const QString& name)
{
    for (const DataType type : {DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Int32}) {
        if (name.toStdString() == nameOf(type)) {
            return type;
        }
    }
    return DataType::Float32;
}

void applyOption(const QString& option, Model& model)
{
    Operator& op = model.operators.back();
    Options& options = op.options;
    const QString name = option.section('=', 0, 0);
    const QString value = option.section('=', 1);
    const auto setPair = [&](const char* key, int& height, int& width) {
        if (name == key) {
            std::tie(height, width) = std::pair{numbersIn(value, 'x').at(0), numbersIn(value, 'x').at(1)};
        }
    };
    setPair("stride", options.strideHeight, options.strideWidth);
    setPair("dilation", options.dilationHeight, options.dilationWidth);
    setPair("filter", options.filterHeight, options.filterWidth);
    options.padding = name == "valid" ? PaddingMode::Valid : options.padding;
    options.axis = name == "axis" ? value.toInt() : options.axis;
    options.adjointLeft = options.adjointLeft || name == "adj_x";
    options.adjointRight = options.adjointRight || name == "adj_y";
    if (name == "same_scale") {
        model.tensors[op.inputs[0]].quantisation = {{1}, {0}};
        model.tensors[op.outputs[0]].quantisation = {{1}, {128}};
    } else if (name.startsWith("in")) {
        const std::vector<int> values = numbersIn(value, '/');
        Tensor& constant = model.tensors[op.inputs.at(name.mid(2).toInt())];
        constant.type = DataType::Int32;
        constant.data = share(bytesOf(std::vector<std::int64_t>(values.begin(), values.end()), DataType::Int32));
    }
}

/// The one operator that a row describes.
Model modelDescribedBy(const CountedRow& row)
{
    const QStringList types = QString::fromStdString(row.at("data_type")).split('>');
    Model model;
    Operator op{.code = opCodeNamed(row.at("type")).value()};
    bool isOutput = false;
    for (const QString& word : QString::fromStdString(row.at("shapes")).split(' ')) {
        if (word == "->") {
            isOutput = true;
            continue;
        }
        const Tensor tensor{.shape = numbersIn(word, 'x'), .type = dataTypeNamed(isOutput ? types.back() : types[0])};
        (isOutput ? op.outputs : op.inputs).push_back(model.tensors.add(tensor));
    }
    model.operators.add(op);
    for (const QString& option : QString::fromStdString(row.at("options")).split(' ', Qt::SkipEmptyParts)) {
        applyOption(option, model);
    }
    return model;
}

double quantileOf(std::vector<double> values, double share)
{
    std::ranges::sort(values);
    const double position = share * static_cast<double>(values.size() - 1);
    const double below = std::floor(position);
    return std::lerp(values.at(static_cast<std::size_t>(below)),
                     values.at(static_cast<std::size_t>(std::ceil(position))), position - below);
}

Model oneConversion()
{
    ModelBuilder net;
    return net.finish({net.convert(net.input({1, 1000}), DataType::Float32)});
}

} // namespace

class TestTiming : public QObject {
    Q_OBJECT

private slots:
    void agreesWithCountedInstructions()
    {
        std::map<std::string, std::vector<double>> errorsByType;
        std::vector<double> errors;
        std::set<std::string> untimedTypes;
        for (const CountedRow& row : test::rowsAt(test::sourceDirectory() / "tests/cpu/instructions.csv")) {
            const bool isCase = row.at("type").empty();
            const Model model = isCase ? *test::caseNamed(row.at("case")).model() : modelDescribedBy(row);
            const Operator& op = model.operators[OperatorId{isCase ? std::stoi(row.at("operator")) : 0}];
            const std::optional<cpu::OperatorTime> time = cpu::timeOf(model, op, m55);
            errors.push_back(time ? std::abs(time->instructions / std::stod(row.at("instructions")) - 1) : 1);
            if (time) {
                errorsByType[op.typeName()].push_back(errors.back());
            } else {
                untimedTypes.insert(op.typeName());
            }
        }
        qInfo("%zu rows: median error %.1f%%, 9 in 10 within %.1f%%", errors.size(), 100 * quantileOf(errors, 0.5),
              100 * quantileOf(errors, 0.9));
        QCOMPARE_GT(errors.size(), 2000U);
        QCOMPARE_LT(quantileOf(errors, 0.5), 0.02);
        QCOMPARE_LT(quantileOf(errors, 0.9), 0.1);
        // Its time is that of another subgraph, and only in the first inference.
        QCOMPARE(untimedTypes, std::set<std::string>{"CALL_ONCE"});
        for (const auto& [type, ofType] : errorsByType) {
            // A few rows say little of a median, so those types are held to the fit's error on single rows.
            QVERIFY2(quantileOf(ofType, 0.5) < (ofType.size() >= 8 ? 0.1 : 0.3), type.c_str());
        }
    }

    void addsTheCyclesOfSlowFloats()
    {
        const Model model = oneConversion();
        const cpu::OperatorTime time = cpu::timeOf(model, model.operators.back(), m55).value();
        QCOMPARE(time.instructions, 8220.0);
        QCOMPARE(time.seconds, (1.3 * 8220 + 19 * 1000) / 100e6);
    }

    void onlyVectorKernelsSufferWithoutHelium()
    {
        ModelBuilder net;
        const Model convolution = net.finish({net.conv(net.input({1, 8, 8, 16}), 16)});
        const auto ratioOn = [](const Model& model, CpuCore core) {
            return cpu::timeOf(model, model.operators.back(), {core, m55.clockHz}).value().seconds /
                   cpu::timeOf(model, model.operators.back(), m55).value().seconds;
        };
        QCOMPARE(ratioOn(convolution, CpuCore::CortexM33), 6.7);
        QCOMPARE(ratioOn(convolution, CpuCore::CortexM85), 1.2 / 1.3);
        QCOMPARE(ratioOn(oneConversion(), CpuCore::CortexM33), 1.0);
    }

    void whatHasNoFormulaIsUnknown()
    {
        ModelBuilder net;
        const Model model = net.finish({net.convert(net.lstm(net.input({1, 4, 8}), 8), DataType::Float32)});
        QVERIFY(cpu::timeOf(model, {OperatorId{0}}, m55).isUnknown());
        const cpu::CpuTime both = cpu::timeOf(model, {OperatorId{0}, OperatorId{1}}, m55);
        QVERIFY(!both.isUnknown() && both.untimedOperators == 1 && both.seconds > 0);
        QVERIFY(!cpu::timeOf(model, model.operators.back(), CpuSpec{.core = std::nullopt}));
    }
};

WEIR_TEST(TestTiming)
#include "test_timing.moc"
