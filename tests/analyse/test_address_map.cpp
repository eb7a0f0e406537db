#include "analyse/address_map.h"
#include "support/runner.h"

#include <QTest>

#include <random>

using namespace weir;

class TestAddressMap : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void agreesWithAnArrayOfOwners()
    {
        constexpr int size = 64;
        std::mt19937 random(7);
        const auto anyRange = [&] {
            return ByteRange{static_cast<Bytes>(random() % size), static_cast<Bytes>(random() % (size + 1))};
        };
        analyse::AddressMap<int> map;
        std::vector<int> owners(size);
        for (int owner = 1; owner < 2000; ++owner) {
            const ByteRange written = anyRange();
            map.assign(written, owner);
            const ByteRange asked = anyRange();
            std::vector<int> seen(size);
            map.visit(asked, [&](ByteRange part, int found) {
                std::fill(seen.begin() + part.begin, seen.begin() + part.end, found);
            });
            for (int address = 0; address < size; ++address) {
                owners[address] = written.contains(address) ? owner : owners[address];
                QCOMPARE(seen[address], asked.contains(address) ? owners[address] : 0);
            }
        }
    }
};

WEIR_TEST(TestAddressMap)
#include "test_address_map.moc"
