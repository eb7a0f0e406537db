#include "edited.h"

#include "formats/formats.h"
#include "support/compiled.h"
#include "verify/verification.h"

namespace weir::test {

Settings settingsWith(const ModelEdits& edits)
{
    Settings settings = profileNamed("u55-128-size");
    settings.edits = edits;
    return settings;
}

SharedCompilation compiledWith(const std::shared_ptr<const Model>& source, const ModelEdits& edits)
{
    return compiled(source, settingsWith(edits));
}

Model exportOf(const Compilation& compilation)
{
    return formats::readModel(compilation.file).value();
}

std::string refusalOf(const std::shared_ptr<const Model>& source, const ModelEdits& edits)
{
    return errorOf(Compiler(source).editedModel(edits));
}

std::string verifiedInterfaceOf(const Compilation& compilation)
{
    const Model exported = exportOf(compilation);
    const auto verification = verify::verifyModel(exported, {.source = compilation.model, .randomRuns = 2});
    if (!verification || verification->verdict != verify::Verdict::Exact) {
        return verification ? verification->summary : verification.error().message;
    }
    const auto listOf = [&](const std::vector<TensorId>& ids) {
        std::string text;
        for (const TensorId id : ids) {
            const Tensor& tensor = exported.tensors[id];
            text += fmt::format("{}{} {}", text.empty() ? "" : ", ", nameOf(tensor.type), formatShape(tensor.shape));
        }
        return text;
    };
    return listOf(exported.inputs) + " -> " + listOf(exported.outputs);
}

std::string verifiedInterfaceOf(const std::shared_ptr<const Model>& source, const ModelEdits& edits)
{
    return verifiedInterfaceOf(*compiledWith(source, edits));
}

std::string indexText(TensorId id)
{
    return fmt::format("#{}", indexOf(id));
}

} // namespace weir::test
