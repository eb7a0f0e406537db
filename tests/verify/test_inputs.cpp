#include "base/files.h"
#include "model/builder.h"
#include "specimen.h"
#include "support/runner.h"

#include <QTemporaryDir>
#include <QTest>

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
        QTest::newRow("real values") << "<f4" << "False" << "1, 2, 3" << 24 << "round(real / 0.5) + 0";
        QTest::newRow("objects") << "|O" << "False" << "1, 2, 3" << 12 << "'|O'";
        QTest::newRow("big-endian") << ">i2" << "False" << "1, 2, 3" << 12 << "big-endian";
        QTest::newRow("Fortran") << "<i2" << "True" << "1, 2, 3" << 12 << "Fortran";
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
            const Result<Blob> data = parseInput(m_tensor, npyWith(header.toStdString(), bytes, version));
            QVERIFY(error.isEmpty() ? data.value() == Blob(12, 7)
                                    : test::mentions(data.error().message, error.toStdString()));
        }
    }

    void readsWhatItWritesAndNoPartOfIt()
    {
        const Blob data = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
        const Blob file = npyOf(m_tensor, data);
        QCOMPARE((file.size() - data.size()) % 64, 0U);
        QVERIFY(parseInput(m_tensor, file).value() == data);
        for (std::size_t size = 0; size < file.size(); ++size) {
            QVERIFY(!parseInput(m_tensor, BlobView(file).first(size)));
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
        const std::vector<double> drawn = valuesOf(model.tensors[indices], inputs[1]);
        QVERIFY(std::set<double>(drawn.begin(), drawn.end()) == (std::set<double>{0, 1, 2, 3, 4}));
        QVERIFY(randomInputs(model, 1).value() == inputs);
        QVERIFY(randomInputs(model, 2).value() != inputs);
    }
};

WEIR_TEST(TestInputs)
#include "test_inputs.moc"
