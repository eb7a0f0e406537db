#include "base/text.h"
#include "model/limits.h"
#include "settings/setting_fields.h"

#include <algorithm>

namespace weir::setting_fields {
namespace {

/// A command line splits at commas, so a project and the library must too.
Result<> addCutTensors(Project& project, std::string_view text)
{
    std::vector<std::string>& names = project.edits.cutAt;
    do {
        const std::size_t end = std::min(text.find(','), text.size());
        const std::string name(trimmed(text.substr(0, end)));
        if (name.empty()) {
            return fail("a tensor's name is empty");
        }
        if (std::ranges::count(names, name) == 0) {
            names.push_back(name);
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    } while (!text.empty());
    return {};
}

Result<ImageSize> parseImageSize(std::string_view text)
{
    const std::string lower = lowerCased(text);
    const std::size_t cross = lower.find('x');
    const auto sideOf = [](std::string_view digits) {
        const bool isDecimal = digits.find('x') == std::string_view::npos;
        const std::int64_t side = isDecimal ? parseInteger(trimmed(digits)).value_or(0) : 0;
        return side > 0 && side <= limits::tensorElements ? static_cast<int>(side) : 0;
    };
    const ImageSize size = cross == std::string::npos
                               ? ImageSize()
                               : ImageSize{sideOf(lower.substr(0, cross)), sideOf(lower.substr(cross + 1))};
    if (size.height == 0 || size.width == 0) {
        return fail("{} is not a height and a width; write it like 96x128", inQuotes(text));
    }
    return size;
}

} // namespace

std::vector<Setting> editSettings()
{
    return {
        {.flag = "--integer-io",
         .group = "Edits",
         .help = "Drop the QUANTIZE and DEQUANTIZE at the model's ends",
         .field = switchField([](auto& p) -> auto& { return p.edits.integerIo; }),
         .projectKey = "integer_io",
         .reportKey = "integer_io",
         .label = "Integer inputs and outputs",
         .undoName = "integer inputs and outputs"},
        {.flag = "--channels-last",
         .group = "Edits",
         .help = "Drop the TRANSPOSE at the model's ends",
         .field = switchField([](auto& p) -> auto& { return p.edits.channelsLast; }),
         .projectKey = "channels_last",
         .reportKey = "channels_last",
         .label = "Channels last",
         .undoName = "channels last"},
        {.flag = "--cut-at",
         .valueName = "TENSOR",
         .group = "Edits",
         .help = "End the model at these tensors: each a name, a layer's\nshort name, or '#12' for the tensor of that "
                 "index",
         .field = {.isList = true,
                   .set = addCutTensors,
                   .get = [](const Project& p) { return SettingValue(p.edits.cutAt); }},
         .projectKey = "cut_at",
         .reportKey = "cut_at",
         .label = "Cut at",
         .isComparedLast = true,
         .undoName = "cut"},
        {.flag = "--resize-input",
         .valueName = "HxW",
         .group = "Edits",
         .help = "Another input size, such as 96x128; check the accuracy again",
         .field = speltField([](auto& p) -> auto& { return p.edits.inputSize; }, parseImageSize,
                             [](ImageSize size) { return formatShape({size.height, size.width}); }),
         .projectKey = "resize_input",
         .reportKey = "resize_input",
         .label = "Input size",
         .undoName = "input size"},
    };
}

} // namespace weir::setting_fields
