#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

/// Weir's compiler as a library, for C++17 and later (docs/library.md). It gives the same bytes as `weirc`, writes no
/// file and prints nothing. Several threads may call it at once.
namespace weir::api {

/// Each field is the `weirc` flag of that name, and takes the same words. One that is left empty has the flag's
/// default or, for a project, the project's value. Lists are added to a project's.
struct Options {
    std::string acceleratorConfig;   ///< Such as "ethos-u55-128".
    std::vector<std::string> config; ///< Paths of `.ini` files.
    std::string systemConfig;
    std::string memoryMode;
    std::string optimise;                       ///< "Performance", "Size" or "Balanced".
    std::optional<std::int64_t> arenaCacheSize; ///< The limit on SRAM, in bytes.
    bool allowOverflow = false;                 ///< If nothing fits, give the smallest schedule.
    bool conservative = false;
    std::vector<std::string> ignoreOps; ///< Such as "MEAN".
    std::vector<std::string> pins;      ///< Such as "end-cascade:12".
    std::vector<std::string> disable;   ///< Such as "prefetch".
    std::string copFormat;              ///< "COP1" or "COP2".
    bool separateIoRegions = false;     ///< Implies COP2.
    std::optional<std::int64_t> cpuTensorAlignment;
    std::string cName; ///< What the C names begin with; by default the model's file name, or "network".

    /// Any setting by its flag, with one value, such as {"--optimise", "Size"}. A switch takes "true" or "false". These
    /// are applied after the fields above.
    std::vector<std::pair<std::string, std::string>> settings;

    std::string board; ///< Such as "himax-we2". It replaces a project's target, and all of the above override it.
};

/// A board as `weirc --list-boards` gives it.
struct BoardInfo {
    std::string name; ///< For Options::board.
    std::string title;
    std::string acceleratorConfig;
    std::string systemConfig;
    std::string memoryMode;
    std::optional<std::int64_t> sramBudget; ///< In bytes, as is the next.
    std::optional<std::int64_t> flashBudget;
};

struct SourceFile {
    std::string name;
    std::string text;
};

struct CompiledModel {
    std::vector<std::uint8_t> tflite; ///< What `weirc` writes as `<model>_vela.tflite`.
    SourceFile cHeader;               ///< The same as an array, and what the firmware must know.
    SourceFile cSource;

    bool fits = true;
    std::int64_t sramBytes = 0;  ///< What the limit applies to: the arena or, in Dedicated SRAM mode, the cache.
    std::int64_t arenaBytes = 0; ///< As planned, without the runtime's own structures.
    std::int64_t flashBytes = 0; ///< Constants and commands.
    double cycles = 0;           ///< An estimate, of the NPU's work alone.
    double seconds = 0;
    int cpuOperators = 0;

    std::vector<std::string> warnings;
    std::string summary;    ///< A few lines for people.
    std::string reportJson; ///< All the figures, and each CPU operator's reason (docs/exports.md).

    std::int64_t totalSramBytes = 0;   ///< All that it needs in SRAM, which `--sram-budget` limits.
    std::int64_t tensorArenaBytes = 0; ///< With the runtime's part, as in the header.
    double cpuSeconds = 0;             ///< Good to a factor of two, and without the untimed operators.
    double inferenceSeconds = 0;       ///< The NPU's and the CPU's.
    int untimedCpuOperators = 0;       ///< Those whose time is unknown.

    std::vector<std::string> editNotes; ///< The interface that any edits gave it, and what the application must do.
};

/// A change that would make a model fit, or fit better. The figures are CompiledModel's for compiling with it.
struct AdviceOption {
    std::string title;
    std::string asks; ///< What the user must then do.

    /// All the settings with the change, for Options::settings. Give them with the model, since a project's lists would
    /// be added to them.
    std::vector<std::pair<std::string, std::string>> settings;

    bool fits = true;
    std::int64_t sramBytes = 0;
    std::int64_t totalSramBytes = 0;
    std::int64_t flashBytes = 0;
    double inferenceSeconds = 0;
    int missingKernels = 0; ///< CPU operators that TFLite Micro cannot run.
};

/// Bad input. The message names the place and the cause.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class DoesNotFit : public Error {
public:
    DoesNotFit(const std::string& message, std::int64_t neededBytes) : Error(message), m_neededBytes(neededBytes) {}

    /// The least `arenaCacheSize` that would do. If an SRAM or flash budget is not met, the least such budget.
    [[nodiscard]] std::int64_t neededBytes() const { return m_neededBytes; }

private:
    std::int64_t m_neededBytes;
};

/// Compiles a `.tflite` model or a `.weir` project. Throws Error or DoesNotFit, and std::logic_error on a bug in Weir.
[[nodiscard]] CompiledModel compileFile(const std::string& path, const Options& options = {});

/// The same for the content of a `.tflite` file.
[[nodiscard]] CompiledModel compile(std::vector<std::uint8_t> tflite, const Options& options = {});

/// What `weirc advise` lists for a model or a project, the best first. Throws Error.
[[nodiscard]] std::vector<AdviceOption> adviseFile(const std::string& path, const Options& options = {});

/// The boards of these `.ini` files, and then the built-in ones. Throws Error.
[[nodiscard]] std::vector<BoardInfo> listBoards(const std::vector<std::string>& config = {});

/// Such as "0.1.0".
[[nodiscard]] std::string version();

} // namespace weir::api
