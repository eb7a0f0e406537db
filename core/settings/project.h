#pragma once

#include "settings/configuration.h"
#include "settings/settings.h"

namespace weir {

inline constexpr std::string_view projectExtension = ".weir";

/// A pin, with enough about its operator to find that again in a changed model.
struct SavedPin {
    Pin pin;
    std::string type;   ///< Such as "CONV_2D". Empty if only the index is known.
    std::string output; ///< The name of the operator's first output.
    Shape shape;        ///< And its shape.

    friend bool operator==(const SavedPin&, const SavedPin&) = default;
};

/// What a `.weir` file holds (docs/file-formats.md). Here, paths are absolute or start from the working directory; in
/// the file, they start from its folder.
struct Project : SearchOptions, Choice {
    std::string modelPath;
    std::string modelHash; ///< Of the model when the project was made; may be empty.
    TargetChoice target;
    std::vector<SavedPin> pins;
    std::string unknownKeys; ///< What the file held besides, as JSON. Saving writes it back.

    /// Takes all of `settings` but the target and the pins, which a project holds in forms of its own.
    void takeOptions(const Settings& settings);

    friend bool operator==(const Project&, const Project&) = default;
};

struct LoadedProject {
    Project project;
    std::vector<std::string> warnings;
};

/// By its extension.
[[nodiscard]] bool isProjectPath(std::string_view path);

/// Reads the project file alone, so it succeeds even if the model or an `.ini` is missing. A newer version is refused.
[[nodiscard]] Result<LoadedProject> loadProject(const std::string& path);
[[nodiscard]] Result<> saveProject(const std::string& path, const Project& project);

/// The same for the text of a file at `path`.
[[nodiscard]] Result<LoadedProject> parseProject(std::string_view text, const std::string& path);
[[nodiscard]] Result<std::string> formatProject(const Project& project, const std::string& path);

/// The SHA-256 of the model's file, in hexadecimal.
[[nodiscard]] std::string hashOf(const Model& model);

[[nodiscard]] SavedPin savePin(const Pin& pin, const Model& model);

/// The project that gives `settings` for this model. To lose nothing when saving over an earlier project, add that
/// one's unmatched pins and unknown keys.
[[nodiscard]] Project makeProject(std::string modelPath, const Model& model, TargetChoice target,
                                  const Settings& settings);

/// A pin whose operator is no longer in the model.
struct UnmatchedPin {
    SavedPin saved;
    std::string reason; ///< A sentence that names the pin.
};

struct MatchedPins {
    std::vector<Pin> pins; ///< With the indices of the model that was given.
    std::vector<UnmatchedPin> unmatched;
    std::vector<std::string> notes; ///< A sentence for each pin that has moved to another index.
};

/// Finds each pin's operator by its type and output name or, if that name is gone, by its index, type and shape.
[[nodiscard]] MatchedPins matchPins(const std::vector<SavedPin>& saved, const Model& model);

struct AppliedProject {
    Settings settings;
    bool modelChanged = false;
    std::vector<UnmatchedPin> unmatchedPins;
    std::vector<std::string> warnings; ///< All that the user should hear: those two, moved pins, and the `.ini` files'.
};

/// The settings for the model as it is now. Fails if the target cannot be resolved.
[[nodiscard]] Result<AppliedProject> applyProject(const Project& project, const Model& model);

} // namespace weir
