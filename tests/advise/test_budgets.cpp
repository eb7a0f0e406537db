#include "report/budgets.h"
#include "report/text.h"
#include "settings/text.h"
#include "support/case_rows.h"
#include "support/compiled.h"

using namespace weir;

class TestBudgets : public QObject {
    Q_OBJECT

    Compiler m_compiler{test::caseNamed("nets/cascade_two_peaks").model()};

    static std::vector<Target> everyMode()
    {
        return {builtInTarget(Accelerator::U55x128, "Ethos_U55_High_End_Embedded", "Shared_Sram"),
                builtInTarget(Accelerator::U55x128, "Ethos_U55_High_End_Embedded", "Sram_Only"),
                builtInTarget(Accelerator::U65x256, "Ethos_U65_High_End", "Dedicated_Sram")};
    }

    SharedCompilation within(const Target& target, const Budgets& budgets, Strategy strategy = Strategy::Performance)
    {
        Settings settings(target, strategy);
        settings.budgets = budgets;
        return test::orThrow(m_compiler.compile(settings));
    }

    /// By compiling each with its own limit.
    std::vector<FirmwareNeeds> needsOfEverySchedule(const Target& target)
    {
        std::vector<FirmwareNeeds> all;
        std::ranges::transform(
            m_compiler.sweep(Settings(target)).value(), std::back_inserter(all), [&](const FrontierPoint& point) {
                return m_compiler.assess({target, Strategy::Performance, point.sramBytes}).value().needs;
            });
        return all;
    }

private slots:
    void theLeastSizeThatIsQuotedFitsAndOneLessDoesNot()
    {
        for (const Target& target : everyMode()) {
            for (const auto& [resource, field] :
                 {std::pair(Resource::Sram, &Budgets::sramBytes), {Resource::Flash, &Budgets::flashBytes}}) {
                const auto withBudget = [&](Bytes bytes) {
                    Budgets budgets;
                    budgets.*field = bytes;
                    return within(target, budgets);
                };
                const Bytes unbounded = std::llround(amountOf(within(target, {})->needs, resource));
                QVERIFY(withBudget(unbounded)->fits);
                const SharedCompilation missed = withBudget(1);
                if (missed->fits) {
                    // In Dedicated SRAM mode, a schedule may do without the cache.
                    QVERIFY(target.mode() == MemoryMode::DedicatedSram && missed->needs.sramBytes == 0);
                    continue;
                }
                QVERIFY(missed->shortfalls.size() == 1 && missed->exceeds(resource));
                const Bytes least = parseByteSize(report::leastValueFor(missed->shortfalls[0])).value();
                QVERIFY(withBudget(least)->fits);
                QCOMPARE(std::llround(amountOf(withBudget(least)->needs, resource)), least);
                QVERIFY(!withBudget(least - 1)->fits);
            }
        }
    }

    void theLeastTimeThatIsQuotedFitsAndLessDoesNot()
    {
        for (const Target& target : everyMode()) {
            const SharedCompilation missed = within(target, {.seconds = 1e-7}, Strategy::Size);
            QVERIFY(missed->exceeds(Resource::Time));
            const double least = parseDuration(report::leastValueFor(missed->shortfalls.at(0))).value();
            QVERIFY(within(target, {.seconds = least}, Strategy::Size)->fits);
            QVERIFY(!within(target, {.seconds = least - 1.001e-6})->fits);
        }
    }

    void theChoiceIsTheBestOfAllThatMeetTheBudgets()
    {
        for (const Target& target : everyMode()) {
            const std::vector<FirmwareNeeds> all = needsOfEverySchedule(target);
            for (std::size_t i = 0; i < all.size(); i += 3) {
                const FirmwareNeeds& other = all[all.size() - 1 - i / 2];
                for (const Budgets& budgets : {Budgets{.sramBytes = all[i].sramBytes},
                                               {.flashBytes = all[i].flashBytes},
                                               {.seconds = all[i].seconds()},
                                               {other.sramBytes, all[i].flashBytes, all[i].seconds()}}) {
                    Settings settings(target);
                    settings.budgets = budgets;
                    std::vector<FirmwareNeeds> meeting = all;
                    std::erase_if(meeting,
                                  [&](const FirmwareNeeds& needs) { return !shortfallsOf(needs, settings).empty(); });
                    const Assessment fastest = m_compiler.assess(settings).value();
                    settings.strategy = Strategy::Size;
                    const Assessment smallest = m_compiler.assess(settings).value();
                    QCOMPARE(fastest.fits(), !meeting.empty());
                    QVERIFY(meeting.empty() || fastest.needs.limitedBytes == meeting.back().limitedBytes);
                    QVERIFY(meeting.empty() || smallest.needs.limitedBytes == meeting.front().limitedBytes);
                }
            }
        }
    }

    void flashRulesOutFineStripes()
    {
        const Target target = everyMode().front();
        const SharedCompilation finest = within(target, {}, Strategy::Size);
        const SharedCompilation coarser = within(target, {.flashBytes = finest->needs.flashBytes - 1}, Strategy::Size);
        QVERIFY(coarser->fits);
        QCOMPARE_GT(coarser->sramBytes(), finest->sramBytes());
        QCOMPARE_LT(coarser->file->size(), finest->file->size());
    }

    void sramCountsWhatLiesThere()
    {
        const SharedCompilation shared = within(everyMode()[0], {});
        const SharedCompilation only = within(everyMode()[1], {});
        const SharedCompilation dedicated = within(everyMode()[2], {});
        QCOMPARE_GT(shared->needs.sramBytes, shared->program.arenaBytes);
        QCOMPARE(shared->needs.sramBytes, shared->needs.tensorArenaBytes);
        QCOMPARE(only->needs.sramBytes, only->needs.tensorArenaBytes + std::ssize(*only->file));
        QCOMPARE(dedicated->needs.sramBytes, dedicated->program.cacheBytes);
    }

    void aBoundedSearchGivesTheSameFigures()
    {
        const auto model = test::caseNamed("nets/cascade_two_peaks").model();
        for (const Target& target : everyMode()) {
            const std::vector<FirmwareNeeds> all = needsOfEverySchedule(target);
            const FirmwareNeeds& middle = all[all.size() / 2];
            for (const Budgets& budgets : {Budgets{.sramBytes = 1},
                                           {.sramBytes = middle.sramBytes - 1},
                                           {middle.sramBytes, all.back().flashBytes - 1},
                                           {middle.sramBytes, {}, 1e-7}}) {
                Settings settings(target);
                settings.budgets = budgets;
                const FirmwareNeeds once = Compiler(model).assessOnce(settings).value().needs;
                const FirmwareNeeds whole = m_compiler.assess(settings).value().needs;
                QVERIFY(std::ranges::all_of(allResources,
                                            [&](Resource one) { return amountOf(once, one) == amountOf(whole, one); }));
            }
        }
    }

    void aConvolutionOnTheCpuMakesTheInferenceSlower()
    {
        Settings settings(everyMode().front());
        const FirmwareNeeds onNpu = m_compiler.assess(settings).value().needs;
        settings.ignoredOps = {OpCode::Conv2D};
        settings.budgets.seconds = 2 * onNpu.seconds();
        const SharedCompilation onCpu = test::orThrow(m_compiler.compile(settings));
        QCOMPARE_LT(onCpu->needs.npuSeconds, onNpu.npuSeconds);
        QCOMPARE_GT(onCpu->needs.seconds(), onNpu.seconds());
        QVERIFY(onCpu->exceeds(Resource::Time));
    }

    void anUnknownTimeIsNeverZeroOrAVerdict()
    {
        Settings settings(everyMode().front());
        settings.budgets.seconds = 1;
        const SharedCompilation result = test::compiled(test::caseNamed("faults/no_kernel_topk").model(), settings);
        QCOMPARE_GT(result->needs.cpu.untimedOperators, 0);
        WEIR_VERIFY_HOLDS(report::cpuTimePhrase(*result), "unknown");
        WEIR_VERIFY_HOLDS(report::verdictPhrase(*result, Resource::Time), ": unknown");
        WEIR_VERIFY_HOLDS(result->warnings.at(0), "The time budget may not be met");
    }
};

WEIR_TEST(TestBudgets)
#include "test_budgets.moc"
