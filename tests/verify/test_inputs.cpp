#include "base/files.h"
#include "editable_file.h"
#include "formats/npz/npy.h"
#include "support/model_builder.h"
#include "support/runner.h"

#include <QTemporaryDir>
#include <QTest>

#include <bit>
#include <cmath>
#include <set>

using namespace weir;
using namespace weir::verify;

namespace {

/// As NumPy writes it, with `dataBytes` of data.
Blob npyWith(const std::string& header, int dataBytes, int version = 1)
{
    Blob file = {
        0x93, 'N', 'U', 'M', 'P', 'Y', static_cast<std::uint8_t>(version), 0, static_cast<std::uint8_t>(header.size()),
        0};
    file.resize(version == 1 ? 10 : 12);
    file.insert(file.end(), header.begin(), header.end());
    file.resize(file.size() + dataBytes, 7);
    return file;
}

template <typename Number>
Result<Blob> parseArray(const Tensor& tensor, std::string_view type, std::string_view shape,
                        const std::vector<Number>& numbers, bool isFortran = false)
{
    Blob file = npyWith(fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type,
                                    isFortran ? "True" : "False", shape),
                        0);
    for (const Number number : numbers) {
        const auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof number>>(number);
        type.front() == '>' ? file.insert(file.end(), bytes.rbegin(), bytes.rend())
                            : file.insert(file.end(), bytes.begin(), bytes.end());
    }
    return npz::parseTensorFile(tensor, file);
}

using Values = std::vector<double>;

} // namespace

class TestInputs : public QObject {
    Q_OBJECT

    const Tensor m_tensor = {.shape = {1, 2, 3}, .type = DataType::Int16, .quantisation = {{0.5F}, {0}}};

private Q_SLOTS:
    void npyFiles_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("order");
        QTest::addColumn<QString>("shape");
        QTest::addColumn<int>("bytes");
        QTest::addColumn<QString>("error");
        QTest::newRow("exact") << "<i2" << "False" << "1, 2, 3" << 12 << "";
        QTest::newRow("without the batch") << "<i2" << "False" << "2, 3" << 12 << "";
        QTest::newRow("flat") << "<i2" << "False" << "6," << 12 << "";
        QTest::newRow("transposed") << "<i2" << "False" << "1, 3, 2" << 12 << "its shape is 1x3x2";
        QTest::newRow("other integers") << "<i4" << "False" << "1, 2, 3" << 24 << "int32 and not int16";
        QTest::newRow("floats cut short") << "<f8" << "False" << "1, 2, 3" << 12 << "announces 48";
        QTest::newRow("objects") << "|O" << "False" << "1, 2, 3" << 12 << "'|O'";
        QTest::newRow("cut short") << "<i2" << "False" << "1, 2, 3" << 11 << "11 bytes";
        QTest::newRow("bad shape") << "<i2" << "False" << "99999999999, x" << 12 << "damaged";
    }

    void npyFiles()
    {
        QFETCH(QString, type);
        QFETCH(QString, order);
        QFETCH(QString, shape);
        QFETCH(int, bytes);
        QFETCH(QString, error);
        const QString header =
            QString("{'descr': '%1', 'fortran_order': %2, 'shape': (%3), }\n").arg(type, order, shape);
        for (const int version : {1, 2}) {
            const Result<Blob> data = npz::parseTensorFile(m_tensor, npyWith(header.toStdString(), bytes, version));
            QVERIFY(error.isEmpty() ? data.value() == Blob(12, 7)
                                    : test::mentions(data.error().message, error.toStdString()));
        }
    }

    void anyOrderOfBytesOrAxesWillDo()
    {
        const Tensor tensor = {.shape = {1, 2, 3, 2}, .type = DataType::Int16};
        const std::vector<std::int16_t> byRows = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -300};
        const std::vector<std::int16_t> byColumns = {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, -300};
        const Values expected(byRows.begin(), byRows.end());
        for (const char* type : {"<i2", ">i2"}) {
            QCOMPARE(numbersOf(tensor, parseArray(tensor, type, "2, 3, 2", byRows).value()), expected);
            QCOMPARE(numbersOf(tensor, parseArray(tensor, type, "1, 2, 3, 2", byColumns, true).value()), expected);
            QCOMPARE(numbersOf(tensor, parseArray(tensor, type, "12,", byRows, true).value()), expected);
        }
    }

    void floatsAreQuantised()
    {
        Tensor tensor = {.shape = {2, 3}, .type = DataType::Int8, .quantisation = {{0.5F}, {-3}}};
        const auto stored = [&](const Result<Blob>& data) { return numbersOf(tensor, data.value()); };
        const std::vector<float> reals = {0, 1.25, -1.25, 0x1p-24F, 1000, -INFINITY};
        const std::vector<std::uint16_t> halves = {0, 0x3D00, 0xBD00, 1, 0x63D0, 0xFC00};
        const Values expected = {-3, 0, -6, -3, 127, -128};
        QCOMPARE(stored(parseArray(tensor, "<f2", "2, 3", halves)), expected);
        QCOMPARE(stored(parseArray(tensor, "<f4", "2, 3", reals)), expected);
        QCOMPARE(stored(parseArray(tensor, ">f8", "2, 3", Values(reals.begin(), reals.end()))), expected);

        const Values ones(6, 1);
        tensor = {.shape = {2, 3}, .type = DataType::UInt8, .quantisation = {{0.5F, 0.25F}, {128, 10}, 0}};
        QCOMPARE(stored(parseArray(tensor, "<f8", "2, 3", ones)), (Values{130, 130, 130, 14, 14, 14}));
        const Values holed = {0, 0, NAN, 0, 0, 0};
        QVERIFY(test::mentions(parseArray(tensor, "<f8", "2, 3", holed).error().message, "element 2 is NaN"));
        tensor.quantisation = {};
        QVERIFY(test::mentions(parseArray(tensor, "<f8", "2, 3", ones).error().message, "float64 and not uint8"));
        tensor.type = DataType::Float32;
        QCOMPARE(stored(parseArray(tensor, "<f8", "2, 3", ones)), ones);
        QCOMPARE(stored(parseArray(tensor, ">f2", "2, 3", halves)), Values(reals.begin(), reals.end()));
    }

    void readsWhatItWritesAndNoPartOfIt()
    {
        const Blob data = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
        const Blob file = npz::npyOf(m_tensor, data);
        QCOMPARE((file.size() - data.size()) % 64, 0U);
        QVERIFY(npz::parseTensorFile(m_tensor, file).value() == data);
        for (std::size_t size = 0; size < file.size(); ++size) {
            QVERIFY(!npz::parseTensorFile(m_tensor, BlobView(file).first(size)));
        }
    }

    void errorsNameTheFileAndTheInput()
    {
        Model model;
        model.inputs = {model.tensors.add(m_tensor)};
        const QTemporaryDir folder;
        const std::string path = folder.filePath("image.bin").toStdString();
        QVERIFY(test::mentions(readInputs(model, {path}).error().message, "image.bin"));
        QVERIFY(writeFile(path, "eleven long"));
        const std::string message = readInputs(model, {path}).error().message;
        QVERIFY(test::mentions(message, "image.bin") && test::mentions(message, "1x2x3 int16"));
        QVERIFY(writeFile(path, "twelve long!"));
        QCOMPARE(readInputs(model, {path}).value().at(0).size(), 12U);
        QVERIFY(test::mentions(readInputs(model, {path, path}).error().message, "has 1 input, but 2 were given"));
    }

    void randomInputsFillTheirRangeAndKeepIndicesValid()
    {
        ModelBuilder net;
        const TensorId table = net.input({5, 2000});
        const TensorId indices = net.input({200}, DataType::Int32);
        const Model model = net.finish({net.apply(OpCode::Gather, {table, indices})});
        const InputSet inputs = randomInputs(model, 1).value();
        QCOMPARE(std::set(inputs[0].begin(), inputs[0].end()).size(), 256U);
        const std::vector<double> drawn = numbersOf(model.tensors[indices], inputs[1]);
        QVERIFY(std::set<double>(drawn.begin(), drawn.end()) == (std::set<double>{0, 1, 2, 3, 4}));
        QVERIFY(randomInputs(model, 1).value() == inputs);
        QVERIFY(randomInputs(model, 2).value() != inputs);
    }
};

WEIR_TEST(TestInputs)
#include "test_inputs.moc"
