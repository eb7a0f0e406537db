#include "example.h"
#include "npu/disassembly.h"
#include "npu/payload.h"
#include "npu/u55/decode.h"
#include "npu/u55/registers.h"
#include "support/command_at.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;
using namespace weir::program;
using namespace weir::npu;
using namespace weir::npu::u55;

class TestDecode : public QObject {
    Q_OBJECT

private slots:
    void readsTheDocumentedStream()
    {
        const Segment segment = test::exampleSegment();
        QCOMPARE(segment.commands.size(), 3U);
        QVERIFY(std::get<Dma>(segment.commands[0].action) == (Dma{0, 1184, shramRegion, 22528, 256}));
        QVERIFY(segment.commands[0].words == (Range{0, 9}));
        QVERIFY(segment.commands[2].words == (Range{82, 83}));

        const Kernel kernel = test::exampleKernel();
        QVERIFY(kernel.size == (Extent{6, 6, 12}));
        QVERIFY(kernel.ifmSize() == (Extent{6, 6, 8}));
        QVERIFY(kernel.window.y == (WindowAxis{3, 1, 1, 1, 1}));
        QCOMPARE(kernel.ifm.addressOf(1, 2, 3), 432 + 48 + 16 + 3);
        QCOMPARE(kernel.ifm.zeroPoint, -6);
        QVERIFY(kernel.weights.cores[0] == (ByteRange{128, 128 + 1056}));
        QVERIFY(kernel.usesTable() && kernel.partKernelFirst);
        QVERIFY(kernel.block == (Extent{6, 6, 16}));
        QVERIFY(kernel.shram == (ShramLayout{6, 0, 14}));
    }

    void namesFaults_data()
    {
        QTest::addColumn<int>("word");
        QTest::addColumn<quint32>("value");
        QTest::addColumn<int>("faultWord");
        QTest::addColumn<QString>("text");
        QTest::newRow("unknown code") << 30 << 0x000001FFU << 30 << "not a whole, known command";
        QTest::newRow("reserved code bits") << 30 << 0x00000507U << 30 << "not a whole, known command";
        QTest::newRow("unwritten register") << 30 << 0x0000012FU << 82 << "needs IFM_UPSCALE";
        QTest::newRow("no stop") << 83 << 0x0000012FU << 83 << "does not end in STOP";
        QTest::newRow("cut long command") << 83 << 0x00004000U << 83 << "not a whole, known command";
        QTest::newRow("early stop") << 81 << 0xFFFF0000U << 81 << "words follow STOP";
        QTest::newRow("stray bit") << 80 << 0x0004012FU << 80 << "BLOCKDEP has bits set outside";
        QTest::newRow("meaningless value") << 71 << 0x00070125U << 71 << "ACTIVATION has function 7";
        QTest::newRow("wide address on a U55") << 10 << 0x00014000U << 10 << "IFM_BASE0 has bits set outside";
        QTest::newRow("register of the U65") << 81 << 0x00000123U << 81 << "has no PARALLEL_MODE";
    }

    void namesFaults()
    {
        QFETCH(int, word);
        QFETCH(quint32, value);
        QFETCH(QString, text);
        std::vector<std::uint32_t> words = test::exampleSegment().words;
        words[word] = value;
        const std::vector<StreamFault> faults = decodeStream(words, Accelerator::U55x128).faults;
        QCOMPARE(faults.size(), 1U);
        QTEST(faults[0].word, "faultWord");
        QVERIFY2(QString::fromStdString(faults[0].detail).contains(text), faults[0].detail.c_str());
    }

    void listsRegisterWritesWithTheirOperation()
    {
        const Segment segment = test::exampleSegment();
        const std::vector<Instruction> wait = disassemble(segment, Accelerator::U55x128, 1);
        QCOMPARE(wait.size(), 1U);
        QCOMPARE(std::string(wait[0].name), "DMA_WAIT");

        const std::vector<Instruction> kernel = disassemble(segment, Accelerator::U55x128, 2);
        QCOMPARE(kernel[1].word, 10);
        QCOMPARE(kernel[1].rawText(), "00004000 000001b0");
        QCOMPARE(std::string(kernel[1].name), "IFM_BASE0");
        QCOMPARE(kernel[1].fieldsText(), "address: 432");
        QCOMPARE(std::string(kernel[kernel.size() - 2].name), "BLOCKDEP");
        QVERIFY(kernel.back().isOperation && kernel.back().name == "CONV");
        QCOMPARE(Registers::instructionsIn(segment.words, {71, 72})[0].fieldsText(),
                 "function: table 0, clip type: output");

        QCOMPARE(test::commandAt(segment, 8), 0);
        QCOMPARE(test::commandAt(segment, 40), 2);
        QCOMPARE(test::commandAt(segment, 81), 1);
        QCOMPARE(test::commandAt(segment, 83), -1);
    }

    void payloadsKeepStreamAndAccelerator()
    {
        // More than 65,535 words, since COP1 splits the count.
        const std::vector<std::uint32_t> words(70'000, 0x12F);
        for (const Accelerator accelerator : allAccelerators) {
            for (const Blob& bytes : {payloadOf(words, accelerator), cop2PayloadOf(words, accelerator, 512)}) {
                QCOMPARE((bytes.size() - 4 * words.size()) % 16, 0U);
                const Payload payload = readPayload(bytes).value();
                QVERIFY(payload.accelerator == accelerator && payload.words == words);
                for (const std::size_t size : {std::size_t{0}, std::size_t{6}, std::size_t{28}, bytes.size() - 4}) {
                    QVERIFY(!readPayload(BlobView(bytes).first(size)));
                }
            }
        }
    }

    void payloadIsVelasButForTheIdWord()
    {
        const auto model = test::modelAt(test::caseNamed("ops/conv_then_tanh").velaFiles().at("u55-128-perf"));
        Blob expected = *model->tensors[model->operators.front().inputs[0]].data;
        expected[12] = expected[13] = 0;
        QVERIFY(payloadOf(test::exampleSegment().words, Accelerator::U55x128) == expected);
    }

    void refusesAnUnknownAccelerator()
    {
        Blob bytes = payloadOf({0xFFFF0000}, Accelerator::U55x128);
        bytes[11] = 0x70;
        QVERIFY(readPayload(bytes).error().message.find("unknown accelerator") != std::string::npos);
    }
};

WEIR_TEST(TestDecode)
#include "test_decode.moc"
