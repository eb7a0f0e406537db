#include "board/set_up.h"

#include "settings/names.h"

#include <algorithm>

namespace weir::board {
namespace {

struct SetUpCheck {
    std::string_view name;
    std::string_view finding;
    std::string_view remedy;
};

constexpr auto setUpChecks = std::to_array<SetUpCheck>({
    {"counter", "The cycle counter does not run, so nothing was timed.",
     "Make weir_port_cycles() read a counter that runs, and weir_port_cycles_per_second() give its rate."},
    {"arena-size", "The arena that the test was given is too small.", "Give it at least WEIR_ARENA_BYTES."},
    {"arena-alignment", "The arena does not start at a multiple of 16 bytes, so the driver refuses it.",
     "Align it to 32 bytes, which suits the CPU's cache too."},
    {"constants-alignment", "The constants do not start at a multiple of 16 bytes, so the driver refuses them.",
     "Make WEIR_DATA_ATTRIBUTE align them to 32 bytes, and see that the linker script keeps that."},
    {"driver", "The driver has no NPU to offer.", "Call ethosu_init() before the test, and see that it returns 0."},
    {"fast-alignment", "The driver's fast memory does not start at a multiple of 16 bytes, so it refuses every model.",
     "Align the fast memory that ethosu_init() is given to 32 bytes."},
    {"accelerator", "The driver refuses streams for every accelerator that Weir knows.",
     "See that the NPU has its power and its clock, and that ethosu_init() asks for a security level that it allows."},
    {"interrupt", "The NPU never reported the end of an empty stream.",
     "Enable the NPU's interrupt, and have its handler call ethosu_irq_handler()."},
    {"commands", "The NPU cannot fetch its commands from the memory that holds the model.",
     "Link the model into a memory that the NPU reaches, and that the driver's NPU_QCONFIG names the port of."},
    {"arena", "The NPU cannot read and write the arena. Many chips do not connect it to the CPU's TCM.",
     "Put the arena in a memory that the NPU reaches, and that the driver's NPU_REGIONCFG_1 names the port of."},
    {"cache-clean", "The NPU reads stale inputs: the CPU's data cache is not cleaned before it starts.",
     "Define the driver's hook ethosu_flush_dcache(), and have it clean the arena's cache lines."},
    {"cache-invalidate", "The CPU reads stale results: its data cache is not invalidated after the NPU ends.",
     "Define the driver's hook ethosu_invalidate_dcache(), and have it invalidate the arena's cache lines."},
    {"constants", "The NPU cannot read the model's constants.",
     "Link the model into a memory that the NPU reaches, and that the driver's NPU_REGIONCFG_0 names the port of."},
    {"fast-memory", "The export needs a fast memory, and the driver has none. The model would overwrite its own data.",
     "Give ethosu_init() the SRAM cache as its fast memory, or compile for shared SRAM (--memory-mode Shared_Sram)."},
    {"fast-size", "The driver's fast memory is too small.", "Give ethosu_init() a larger one."},
    {"fast-apart", "The driver's fast memory lies within the arena.", "Give each of them bytes of its own."},
    {"fast-reach", "The NPU cannot read and write the fast memory.",
     "Put it in a memory that the NPU reaches, and that the driver's NPU_REGIONCFG_2 names the port of."},
});

std::optional<Accelerator> acceleratorFound(const BoardRun& run)
{
    const auto found = std::ranges::find_if(
        run.records, [](const LogRecord& record) { return record.label.size() == 2 && record.label[0] == "found"; });
    return found == run.records.end() ? std::nullopt : acceleratorNamed(found->label[1]);
}

Diagnosis diagnosisOfCheck(const Compilation& compilation, const BoardRun& run, const LogRecord& record)
{
    const std::string& name = record.label[1];
    const auto* check = std::ranges::find(setUpChecks, name, &SetUpCheck::name);
    const bool isKnown = check != setUpChecks.end();
    Diagnosis diagnosis = {name == "counter" ? Diagnosis::Severity::Warning : Diagnosis::Severity::Failure,
                           isKnown ? name : "set-up",
                           std::string(isKnown ? check->finding : "A check that this Weir does not know has failed."),
                           std::string(isKnown ? check->remedy : "Use the Weir that wrote the test.")};
    if (const std::optional<Accelerator> found = acceleratorFound(run); found && name == "accelerator") {
        diagnosis.finding = fmt::format("The board has a {}, and the export is for a {}.", specOf(*found).shortName,
                                        specOf(compilation.program.accelerator).shortName);
        diagnosis.remedy =
            fmt::format("Compile for the board's accelerator (--accelerator-config {}).", nameOf(*found));
        diagnosis.change = {.title = fmt::format("Compile for a {}", specOf(*found).shortName), .accelerator = found};
    } else if (name == "fast-memory") {
        diagnosis.change = {.title = "Use shared SRAM", .memoryMode = MemoryMode::SharedSram};
    } else if (name == "fast-size") {
        diagnosis.finding = fmt::format("The export needs a fast memory of {} bytes, and the driver's has {}.",
                                        formatCount(compilation.program.cacheBytes), formatCount(record.number));
        diagnosis.remedy = fmt::format(
            "Give ethosu_init() a larger one, or make that the limit (--arena-cache-size {}).", record.number);
        diagnosis.change = {.title = "Set the limit", .limit = record.number};
    }
    return diagnosis;
}

} // namespace

std::vector<Diagnosis> diagnoseSetUp(const Compilation& compilation, const BoardRun& run)
{
    std::vector<Diagnosis> diagnoses;
    for (const LogRecord& record : run.records) {
        if (record.label.size() == 2 && record.label[0] == "setup" && record.result != JobResult::Ok) {
            diagnoses.push_back(diagnosisOfCheck(compilation, run, record));
        }
    }
    return diagnoses;
}

} // namespace weir::board
