#include "verify/u55/operands.h"

#include "support/runner.h"
#include "verify/rules/operands.h"

#include <QTest>

#include <random>
#include <set>

using namespace weir;
using namespace weir::verify;
using namespace weir::verify::u55;

namespace {

struct RandomMap {
    program::FeatureMap map;
    Extent size;

    explicit RandomMap(std::mt19937& random)
    {
        const auto draw = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
        const bool bricks = draw(0, 3) == 0;
        size = {draw(1, 4), draw(1, 4), bricks ? draw(1, 20) : draw(1, 3)};
        map = {.bases = {draw(0, 200), draw(0, 200), draw(0, 200), draw(0, 200)},
               .width0 = draw(1, 8),
               .height0 = draw(1, 8),
               .height1 = draw(1, 8),
               .strideY = draw(-40, 80),
               .strideX = draw(-8, 20),
               .strideC = draw(0, 200),
               .type = draw(0, 1) == 0 ? program::ElementType::Int8 : program::ElementType::Int16,
               .layout = bricks ? program::Layout::Bricks : program::Layout::Nhwc};
    }

    [[nodiscard]] std::vector<Bytes> addresses(int depth) const
    {
        std::vector<Bytes> all(size.height * size.width * depth);
        for (int i = 0; i < std::ssize(all); ++i) {
            all[i] = map.addressOf(i / depth / size.width, i / depth % size.width, i % depth);
        }
        return all;
    }

    [[nodiscard]] std::multiset<Bytes> bytes() const
    {
        std::multiset<Bytes> all;
        for (const Bytes address :
             addresses(map.layout == program::Layout::Bricks ? roundUp(size.depth, 16) : size.depth)) {
            for (int byte = 0; byte < program::bytesOf(map.type); ++byte) {
                all.insert(address + byte);
            }
        }
        return all;
    }

    [[nodiscard]] Footprint footprint() const { return {AddressSpace::Arena, map, OperandBox::whole(size)}; }
};

} // namespace

/// The checker's short cuts against going through every byte.
class TestFootprint : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void overlapsAreExact()
    {
        std::mt19937 random(1);
        OverlapBudget budget;
        int interleaved = 0;
        for (int i = 0; i < 3000; ++i) {
            const RandomMap a(random);
            const RandomMap b(random);
            const std::multiset<Bytes> ofA = a.bytes();
            const std::multiset<Bytes> ofB = b.bytes();
            const bool shares = std::any_of(ofA.begin(), ofA.end(), [&](Bytes byte) { return ofB.contains(byte); });
            QVERIFY(a.footprint().hull() == (ByteRange{*ofA.begin(), *ofA.rbegin() + 1}));
            QCOMPARE(a.footprint().overlaps(b.footprint(), budget), shares);
            QCOMPARE(a.footprint().overlapsItself(budget), std::adjacent_find(ofA.begin(), ofA.end()) != ofA.end());
            interleaved += !shares && a.footprint().hull().overlaps(b.footprint().hull()) ? 1 : 0;
        }
        QVERIFY(interleaved > 300);
    }

    void inPlaceIsExact()
    {
        std::mt19937 random(2);
        int inPlace = 0;
        for (int i = 0; i < 3000; ++i) {
            const RandomMap input(random);
            const RandomMap other(random);
            RandomMap output = input;
            switch (i % 6) {
            case 0: output.map.height0 = other.map.height0; break;
            case 1: output.map.width0 = other.map.width0; break;
            case 2: output.map.strideY = other.map.strideY; break;
            case 3: output.map.strideC = other.map.strideC; break;
            case 4: output.map.layout = other.map.layout; break;
            default: output.map.bases[3] = other.map.bases[3];
            }
            const program::Kernel kernel{.size = input.size, .ifm = input.map, .ofm = output.map};
            const bool expected = input.addresses(input.size.depth) == output.addresses(input.size.depth);
            QCOMPARE(isInPlace(kernel, input.map, input.size, output.map), expected);
            inPlace += expected ? 1 : 0;
        }
        QVERIFY(inPlace > 300 && inPlace < 2700);
    }
};

WEIR_TEST(TestFootprint)
#include "test_footprint.moc"
