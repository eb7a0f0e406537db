#include "base/text.h"
#include "messages.h"
#include "settings/names.h"
#include "settings/text.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

class TestText : public QObject {
    Q_OBJECT

private slots:
    void sizesAreReadInEverySpelling()
    {
        for (const char* text : {"409600", "409,600", "409_600", "400K", "400k", " 400 KiB ", "400KB", "0x64000",
                                 "0X64000", "409600 bytes", "4.096e5", "409600.0", "+409600"}) {
            QVERIFY2(parseByteSize(text) == 409600, text);
        }
        QCOMPARE(parseByteSize("1.5M").value(), 1572864);
        QCOMPARE(parseByteSize("0x1B").value(), 27);
        QCOMPARE(parseByteSize("0").value(), 0);
    }

    void doubtfulSizesAreRefused()
    {
        for (const char* text :
             {"", "K", "-1", "-4K", "1,5M", "1,500M", "409.600", "40,96", "400Q", "4 0", "nan", "inf", "0x", "0x-5"}) {
            WEIR_VERIFY_ERROR(parseByteSize(text), "is not a size");
        }
        WEIR_VERIFY_ERROR(parseByteSize("99999999999999999999999"), "more than");
    }

    void sizesReadBack()
    {
        QCOMPARE(spellByteSize(409600), "400K");
        for (const Bytes bytes : {0, 1, 1024, 1025, 3 << 20, (3 << 20) + 1024}) {
            QCOMPARE(parseByteSize(spellByteSize(bytes)).value(), bytes);
        }
    }

    void namesReadBack()
    {
        for (const Technique technique : allTechniques) {
            QCOMPARE(parseTechnique(nameOf(technique)).value(), technique);
        }
        for (const PinKind kind : allPinKinds) {
            const Pin pin{kind, OperatorId{12}, kind == PinKind::StripeHeight ? 4 : 0};
            QCOMPARE(parsePin(spellPin(pin)).value(), pin);
        }
        QCOMPARE(parseAccelerator("U65-512").value(), Accelerator::U65x512);
        QCOMPARE(parseStrategy("size").value(), Strategy::Size);
        QCOMPARE(parseOpCode("stablehlo_case").value(), OpCode::StablehloCase);
    }

    void slipsAreExplained()
    {
        WEIR_VERIFY_ERROR(parseStrategy("Perfomance"), "did you mean Performance?");
        WEIR_VERIFY_ERROR(parseStrategy("fast"), "choose Size, Balanced or Performance");
        WEIR_VERIFY_ERROR(parseOpCode("CONV2D"), "did you mean CONV_2D?");
        WEIR_VERIFY_ERROR(parseAccelerator("ethos-u85-2049"), "did you mean ethos-u85-2048?");
        for (const char* pin :
             {"end-cascade", "end-cascade:-1", "end-cascade:1:2", "stripe-height:1", "stripe-height:1:0"}) {
            WEIR_VERIFY_ERROR(parsePin(pin), "is not a pin");
        }
    }

    void quotedTextCannotSteerATerminal() { QCOMPARE(inQuotes("a\033[2J\n"), "'a?[2J?'"); }
};

WEIR_TEST(TestText)
#include "test_text.moc"
