#include "compiled.h"
#include "npu/u55/encode.h"
#include "support/case_rows.h"
#include "support/linux_driver.h"
#include "support/runner.h"

using namespace weir;
using namespace weir::test;

/// Schedules keep to what known streams show, and to what the Linux driver takes.
class TestPrecedent : public QObject {
    Q_OBJECT

    /// Calls `check` with the verified compilation at each point of the frontier.
    static void forEachPoint(const Model& built, Settings settings,
                             const std::function<void(const Compilation&)>& check)
    {
        Compiler compiler(loadBuilt(built));
        settings.strategy = Strategy::Performance;
        const std::vector<FrontierPoint> frontier = compiler.sweep(settings).value();
        for (const FrontierPoint& point : frontier) {
            settings.limit = point.sramBytes;
            check(*compileAndVerify(compiler, settings));
        }
    }

    static bool names(const Compilation& compilation, std::string_view behaviour)
    {
        return std::ranges::any_of(compilation.findings.unconfirmed,
                                   [&](const verify::UnconfirmedUse& use) { return use.name == behaviour; });
    }

    static bool isRolling(const Compilation& compilation, const program::Access& access)
    {
        return exists(access.buffer) &&
               compilation.program.notes->buffers[access.buffer].kind == program::BufferKind::Rolling;
    }

    static std::string linuxRefusalOf(const program::Kernel& kernel, Bytes arenaBytes)
    {
        program::Segment segment = {.commands = {{kernel}}};
        npu::u55::encode(segment, Accelerator::U55x256);
        return LinuxDriver({0, arenaBytes}).refusalOf(segment.words);
    }

private slots:
    void aRollingSecondInputNeverWraps()
    {
        ModelBuilder net;
        const TensorId skip = net.conv(net.input({1, 48, 16, 1}), 32);
        const TensorId sum = net.add(net.conv(net.depthwise(skip), 32), skip);
        int tallStripes = 0;
        forEachPoint(net.finish({net.conv(sum, 1)}), settingsFor(Strategy::Size), [&](const Compilation& result) {
            QVERIFY(!names(result, "wrapped-second-input"));
            for (const program::Command& command : commandsOf<program::Kernel>(result)) {
                if (const auto& kernel = std::get<program::Kernel>(command.action);
                    isRolling(result, command.note.secondInput) && kernel.size.height > 1) {
                    QCOMPARE_GE(kernel.ifm2.height0, kernel.size.height);
                    ++tallStripes;
                }
            }
        });
        QCOMPARE_GT(tallStripes, 0);
    }

    void conservativeRollsInNhwcOnlyWhereItNeedNotWrap()
    {
        ModelBuilder net;
        const TensorId underPoints = net.conv(net.input({1, 48, 16, 1}), 17, {.kernel = 3});
        const TensorId underWindow = net.conv(underPoints, 18);
        const Model model = net.finish({net.conv(underWindow, 1, {.kernel = 3})});
        Settings settings = settingsFor(Strategy::Size);
        QVERIFY(names(*compileAndVerify(loadBuilt(model), settings), "wrapped-nhwc"));
        settings.conservative = true;
        const auto rings = buffersOf(*compileAndVerify(loadBuilt(model), settings), program::BufferKind::Rolling);
        QCOMPARE(rings.size(), 2);
        QCOMPARE(rings[0].rowBytes, 16 * 17);
        QCOMPARE(rings[1].rowBytes, 16 * 32);
        forEachPoint(model, settings, [](const Compilation& result) { QVERIFY(result.findings.unconfirmed.empty()); });
    }

    void aLastStripeOfOneRowHasNoSpareAccumulators()
    {
        ModelBuilder net;
        Settings settings = profileNamed("u65-512-ded");
        settings.pins = {{PinKind::StripeHeight, OperatorId{0}, 8}};
        const auto result =
            compileAndVerify(loadBuilt(net.finish({net.conv(net.input({1, 17, 2, 32}), 64)})), settings);
        QVERIFY(!names(*result, "spare-accumulator-banks"));
        std::map<int, int> blockRows;
        for (const program::Command& command : commandsOf<program::Kernel>(*result)) {
            const auto& kernel = std::get<program::Kernel>(command.action);
            blockRows[kernel.size.height] = kernel.block.height;
        }
        QCOMPARE_GT(blockRows.at(8), 2);
        QCOMPARE(blockRows.at(1), 2);
    }

    /// A U55's encoding leaves out what only that driver needs.
    void theCopyOfTheLinuxDriverRefusesWhatItShould()
    {
        const program::FeatureMap map = {.width0 = 4, .height0 = 4, .height1 = 4, .strideY = 4, .strideX = 1};
        program::Kernel pool = {.size = {4, 4, 1}, .ifm = map, .ofm = map, .block = {2, 2, 8}};
        WEIR_VERIFY_HOLDS(linuxRefusalOf(pool, 16), "scale registers");
        pool.arithmetic.usesGlobalScale = true;
        WEIR_VERIFY_EMPTY(linuxRefusalOf(pool, 16));

        program::Kernel wrapped = pool;
        wrapped.ofm.bases[0] = 12;
        wrapped.ofm.height0 = wrapped.ofm.height1 = 1;
        WEIR_VERIFY_EMPTY(linuxRefusalOf(wrapped, 16));
        wrapped.arithmetic.rounding = program::Rounding::Natural;
        WEIR_VERIFY_HOLDS(linuxRefusalOf(wrapped, 27), "output");
        WEIR_VERIFY_EMPTY(linuxRefusalOf(wrapped, 28));

        program::Kernel upscaled = pool;
        upscaled.window.upscale = program::Upscale::Nearest;
        upscaled.ifm.strideY = 100;
        upscaled.ifm.bases[0] = 100;
        upscaled.ifm.height0 = upscaled.ifm.height1 = 1;
        WEIR_VERIFY_HOLDS(linuxRefusalOf(upscaled, 201), "input");
        WEIR_VERIFY_EMPTY(linuxRefusalOf(upscaled, 202));
    }

    void linuxTakesAPoolBeforeAnyConvolution()
    {
        ModelBuilder net;
        const auto model = loadBuilt(net.finish({net.maxPool(net.input({1, 8, 8, 8}), {.kernel = 2})}));
        const auto result = compileAndVerify(model, profileNamed("u65-256-ded"));
        QVERIFY(
            !std::get<program::Kernel>(commandsOf<program::Kernel>(*result).at(0).action).arithmetic.usesGlobalScale);
        WEIR_VERIFY_EMPTY(test::linuxRefusalOf(result->program, *model));
    }

    void linuxTakesRollingBuffersThatItMisjudges_data() { addNamedRows({"upscaled input", "rounded output"}); }

    /// The rolling buffer is all that the cache holds, so the region would end with it.
    void linuxTakesRollingBuffersThatItMisjudges()
    {
        const bool upscales = QTest::currentDataTag() == std::string("upscaled input");
        ModelBuilder net(upscales ? DataType::Int8 : DataType::Int16);
        const TensorId wide = net.conv(net.input({1, 40, 32, 1}), 64);
        const Model model = net.finish({upscales ? net.apply(OpCode::ResizeBilinear, {wide, net.integers({80, 64})})
                                                 : net.conv(wide, 1, {.kernel = 3})});
        Settings settings = profileNamed("u65-256-ded");
        settings.disabled = {Technique::WeightBuffering};
        int wraps = 0;
        forEachPoint(model, settings, [&](const Compilation& result) {
            WEIR_VERIFY_EMPTY(test::linuxRefusalOf(result.program, *result.model));
            for (const program::Command& command : commandsOf<program::Kernel>(result)) {
                const auto& kernel = std::get<program::Kernel>(command.action);
                const bool isUpscaled = kernel.window.upscale != program::Upscale::None;
                const bool isRounded = kernel.arithmetic.rounding == program::Rounding::Natural;
                wraps += upscales ? isUpscaled && kernel.ifm.height0 < kernel.ifmSize().height
                                  : isRounded && kernel.ofm.height0 < kernel.size.height;
            }
        });
        QCOMPARE_GT(wraps, 0);
    }
};

WEIR_TEST(TestPrecedent)
#include "test_precedent.moc"
