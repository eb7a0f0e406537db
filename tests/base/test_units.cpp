#include "base/units.h"
#include "support/runner.h"

#include <QTest>

using namespace weir;

class TestUnits : public QObject {
    Q_OBJECT

private slots:
    void bytesRoundUp()
    {
        QCOMPARE(formatBytes(1023), "1023 B");
        QCOMPARE(formatBytes(1024), "1.0 KiB");
        QCOMPARE(formatBytes(1025), "1.1 KiB");
        QCOMPARE(formatBytes(-3 * 1024 * 1024), "-3.0 MiB");
    }

    void countsAreGrouped()
    {
        QCOMPARE(formatCount(999), "999");
        QCOMPARE(formatCount(-123456), "-123,456");
        QCOMPARE(formatCount(1234567), "1,234,567");
    }
};

WEIR_TEST(TestUnits)
#include "test_units.moc"
