#pragma once

#include "app/options/part_flags.h"
#include "app/options/setting_flags.h"
#include "compiler/compiler.h"

namespace weir::app {

/// A file that was named on the command line, with the flags applied: a model, a compiled model or a project.
struct Input {
    std::string path;
    Project project;
    std::shared_ptr<const Model> model;
    bool isCompiled = false;
    std::shared_ptr<Compiler> compiler = std::make_shared<Compiler>(model); ///< It keeps what several compiles share.

    /// The model's file name, and the same without its extension.
    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string stem() const;

    /// Every file that it was read from.
    [[nodiscard]] std::vector<std::string> files() const;
};

/// A compiled model's accelerator is its own, and a flag or a board that names another is an error.
[[nodiscard]] Result<Input> openInput(const std::string& path, const Overrides& flags);

/// The same, with that part of an ExecuTorch program. Naming a part of anything else is an error.
[[nodiscard]] Result<Input> openPart(const std::string& path, const Overrides& flags, const pte::PartName& part);

/// The same as openInput(), but a compiled model is an error.
[[nodiscard]] Result<Input> openSource(const std::string& path, const Overrides& flags);

/// Prints what there is to say about the project, its pins and its `.ini` files.
[[nodiscard]] Result<Settings> settingsOf(const Input& input);

/// How much of the frontier must be timed. The compiled bytes are the same either way.
enum class FrontierExtent { Whole, UpToChoice };

/// Compiles a source model, or reads a compiled one.
[[nodiscard]] Result<SharedCompilation> compilationOf(const Input& input,
                                                      FrontierExtent frontier = FrontierExtent::Whole);

/// Ties a compiled file to the model at `sourcePath`, unless that is empty or the compilation is of a source.
[[nodiscard]] Result<SharedCompilation> withSource(const SharedCompilation& compilation, const std::string& sourcePath);

/// The model in a compilation's exported bytes.
[[nodiscard]] Model exportedModel(const Compilation& compilation);

/// Shows its phase on a terminal, once it has taken long enough to be noticed.
[[nodiscard]] Task taskWithProgress();

/// Adds `--json` and `--threads`.
struct CommonFlags {
    bool json = false;
    int threads = 0;

    void addTo(CommandLine& line);

    /// Calls `work` within the limit on threads, and turns its error into a message and an exit status.
    [[nodiscard]] int run(const std::function<Result<int>()>& work) const;
};

} // namespace weir::app
