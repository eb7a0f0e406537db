#pragma once

#include "settings/ini.h"
#include "settings/target.h"

namespace weir {

/// What build scripts call Vela's bundled file. Among configuration files, it stands for the built-in systems.
inline constexpr std::string_view bundledConfigName = "Arm/vela.ini";

/// How the user chose the target. Projects and command lines hold this; the compiler sees only the Target.
struct TargetChoice {
    Accelerator accelerator = Accelerator::U55x256;
    std::vector<std::string> configFiles; ///< Later files override earlier ones, key by key.
    std::string system;                   ///< Empty for the default.
    std::string memoryMode;               ///< Likewise.

    friend bool operator==(const TargetChoice&, const TargetChoice&) = default;
};

/// One value of a target, and where it came from.
struct ResolvedValue {
    std::string key; ///< Such as "Sram_read_latency".
    std::string value;
    IniLocation origin;
};

struct ResolvedTarget {
    Target target;
    std::vector<ResolvedValue> values; ///< The system's, then the memory mode's.
    std::vector<std::string> warnings; ///< Each with its file and line.
};

/// The systems and memory modes of some `.ini` files, followed by the built-in ones whose names they leave free.
class Configuration {
public:
    [[nodiscard]] static const Configuration& builtIn();
    [[nodiscard]] static Result<Configuration> load(const std::vector<std::string>& files);

    /// As if `text` were the one file `file`.
    [[nodiscard]] static Result<Configuration> parse(std::string_view text, const std::string& file);

    [[nodiscard]] std::vector<std::string> systems() const;
    [[nodiscard]] std::vector<std::string> memoryModes() const;

    /// Unknown keys and sections, each with its file, line and the nearest known name.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return m_warnings; }

    /// An empty name means the files' only system or mode, or else the accelerator's default. If the files have
    /// several and the default is not among them, that is an error.
    [[nodiscard]] Result<ResolvedTarget> resolve(Accelerator accelerator, std::string_view system,
                                                 std::string_view memoryMode) const;

private:
    explicit Configuration(const std::vector<std::vector<IniSection>>& files);

    [[nodiscard]] Result<IniSection> choose(std::string_view prefix, std::string_view name,
                                            std::string_view defaultName) const;

    std::vector<IniSection> m_sections;
    std::size_t m_ownSections = 0; ///< How many of them came from the files.
    std::vector<std::string> m_warnings;
};

/// Reads the choice's files, and resolves it.
[[nodiscard]] Result<ResolvedTarget> resolveTarget(const TargetChoice& choice);

/// The text of an `.ini` file that resolves to `target`, under the target's two names. Fails if no file can.
[[nodiscard]] Result<std::string> formatConfiguration(const Target& target);

} // namespace weir
