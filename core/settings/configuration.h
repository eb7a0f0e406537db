#pragma once

#include "settings/ini.h"
#include "settings/system_overrides.h"

namespace weir {

/// What build scripts call Vela's bundled file. Among configuration files, it stands for the built-in systems.
inline constexpr std::string_view bundledConfigName = "Arm/vela.ini";

inline constexpr Accelerator defaultAccelerator = Accelerator::U55x256;

/// How the user chose the target. Projects and command lines hold this; the compiler sees only the Target.
struct TargetChoice {
    std::optional<Accelerator> accelerator; ///< None for the board's, or else the default.
    std::vector<std::string> configFiles;   ///< Later files override earlier ones, key by key.
    std::string system;                     ///< Empty for the board's, or else the default.
    std::string memoryMode;                 ///< Likewise.
    std::string board;                      ///< May be empty.
    SystemOverrides overrides;

    /// None only where that is left to a board.
    [[nodiscard]] std::optional<Accelerator> statedAccelerator() const
    {
        return accelerator || !board.empty() ? accelerator : defaultAccelerator;
    }

    /// A project always names the default accelerator, so naming it makes no difference.
    friend bool operator==(const TargetChoice& a, const TargetChoice& b)
    {
        return a.statedAccelerator() == b.statedAccelerator() && a.configFiles == b.configFiles &&
               a.system == b.system && a.memoryMode == b.memoryMode && a.board == b.board && a.overrides == b.overrides;
    }
};

/// One value of a target, and where it came from.
struct ResolvedValue {
    std::string key; ///< Such as "Sram_read_latency".
    std::string value;
    IniLocation origin;
};

/// All that a [Board.NAME] section says (docs/boards.md).
struct BoardDescription : Board {
    std::string system;     ///< Empty for the default.
    std::string memoryMode; ///< Likewise.
    std::string chip;       ///< Boards that name one chip are its NPUs. May be empty.
    std::string note;
    std::string source;
    BehaviourProfile profile;
    IniLocation origin;
    std::vector<ResolvedValue> values;
};

struct ResolvedTarget {
    Target target;
    std::vector<ResolvedValue> values; ///< The system's, then the memory mode's.
    std::vector<std::string> warnings; ///< Each with its file and line.
};

/// The systems, memory modes and boards of some `.ini` files, then the built-in ones whose names they leave free.
class Configuration {
public:
    [[nodiscard]] static const Configuration& builtIn();
    [[nodiscard]] static Result<Configuration> load(const std::vector<std::string>& files);

    /// As if `text` were the one file `file`.
    [[nodiscard]] static Result<Configuration> parse(std::string_view text, const std::string& file);

    /// Without those of the built-in boards, which can be named all the same.
    [[nodiscard]] std::vector<std::string> systems() const;
    [[nodiscard]] std::vector<std::string> memoryModes() const;
    [[nodiscard]] std::vector<std::string> boards() const;

    /// Those that the files describe.
    [[nodiscard]] std::vector<std::string> ownBoards() const;

    /// For an unknown name, the error offers the nearest.
    [[nodiscard]] Result<BoardDescription> board(std::string_view name) const;

    /// Unknown keys and sections, each with its file, line and the nearest known name.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return m_warnings; }

    /// An empty name means the files' only system or mode, or else the accelerator's default. If the files have
    /// several and the default is not among them, that is an error.
    [[nodiscard]] Result<ResolvedTarget> resolve(Accelerator accelerator, std::string_view system,
                                                 std::string_view memoryMode) const;

    /// With the choice's board and overrides. Its files are taken to be these.
    [[nodiscard]] Result<ResolvedTarget> resolve(const TargetChoice& choice) const;

private:
    explicit Configuration(const std::vector<std::vector<IniSection>>& files);

    [[nodiscard]] Result<IniSection> choose(std::string_view prefix, std::string_view name,
                                            std::string_view defaultName) const;
    [[nodiscard]] Result<ResolvedTarget> resolveOnBoard(const TargetChoice& choice) const;
    void adoptProfileOfSystem(Target& target) const;
    [[nodiscard]] Error unknownBoard(std::string_view name) const;

    std::vector<IniSection> m_sections;
    std::size_t m_ownSections = 0;    ///< How many of them came from the files.
    std::size_t m_listedSections = 0; ///< How many come before the built-in boards and their systems.
    std::vector<std::string> m_warnings;
};

/// Reads the choice's files, and resolves it.
[[nodiscard]] Result<ResolvedTarget> resolveTarget(const TargetChoice& choice);

/// The text of an `.ini` file that resolves to `target`, under the target's two names. Fails if no file can.
[[nodiscard]] Result<std::string> formatConfiguration(const Target& target);

/// The same with a board of this name, which has the target's profile, and the CPU and budgets of the target's board.
[[nodiscard]] Result<std::string> formatBoard(const std::string& name, const Target& target);

} // namespace weir
