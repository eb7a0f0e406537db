#include "analyse/names.h"
#include "analyse/family.h"
#include "base/text.h"
#include "model/tosa.h"
#include "program/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

namespace weir::analyse {
namespace {

using Parts = std::vector<std::string_view>;

Parts splitAt(std::string_view text, char separator)
{
    Parts parts;
    while (!text.empty()) {
        const std::size_t end = std::min(text.find(separator), text.size());
        if (end > 0) {
            parts.push_back(text.substr(0, end));
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

std::string_view withoutNumber(std::string_view text)
{
    return text.substr(0, text.find_last_not_of("0123456789_") + 1);
}

std::string_view withoutSuffixes(std::string_view segment)
{
    segment = segment.substr(0, segment.find("_te_transform"));
    const std::size_t colon = segment.rfind(':');
    const bool numbered = colon != std::string_view::npos && withoutNumber(segment).size() == colon + 1;
    return numbered ? segment.substr(0, colon) : segment;
}

bool saysNothing(std::string_view name)
{
    name = withoutNumber(withoutSuffixes(name));
    return name.empty() || name == "Const" || name == "Identity" || name.ends_with("PartitionedCall") ||
           name == "Identity_int";
}

std::string lowerCased(std::string text)
{
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return c < 0x80 ? std::tolower(c) : c; });
    return text;
}

/// Whether the last segment of a name is what TensorFlow calls this type of operator.
bool suitsType(std::string_view part, const Operator& op)
{
    const auto simplified = [](std::string_view text) {
        std::string letters = lowerCased(std::string(text));
        std::erase(letters, '_');
        return letters;
    };
    const std::string leaf = simplified(part.substr(part.rfind('/') + 1));
    const auto holds = [&](std::string_view word) { return leaf.find(word) != std::string::npos; };
    switch (op.code) {
    case OpCode::Conv2D:
    case OpCode::TransposeConv: return holds("biasadd") || (holds("conv") && !holds("depthwise"));
    case OpCode::DepthwiseConv2D: return holds("biasadd") || holds("depthwise");
    case OpCode::FullyConnected:
    case OpCode::BatchMatmul: return holds("biasadd") || holds("matmul") || holds("tensordot");
    case OpCode::AveragePool2D: return holds("avgpool");
    case OpCode::MaxPool2D: return holds("maxpool");
    case OpCode::Concatenation: return holds("concat");
    case OpCode::Logistic: return holds("sigmoid");
    default: return leaf.starts_with(simplified(op.typeName()));
    }
}

std::string_view scopeOf(std::string_view part)
{
    return part.substr(0, part.rfind('/') + 1);
}

Parts tellingParts(std::string_view name)
{
    Parts parts = splitAt(name, ';');
    std::erase_if(parts, saysNothing);
    return parts;
}

/// The converter joins with ';' the names of all that it fused, and of any layer that has an equal constant. Of the
/// parts that suit the operator, its own is the one in the scope of its weights, or else nearest to the first part.
std::string_view principalPart(const Model& model, const Operator& op)
{
    const auto partsOf = [&](TensorId id) {
        return model.tensors.has(id) ? tellingParts(model.tensors[id].name) : Parts();
    };
    // A TOSA layer's own output is mostly a RESCALE's, whose name says nothing of the layer.
    const std::vector<TensorId>& outputs = op.tosaLayer ? op.tosaLayer->main().outputs : op.outputs;
    const Parts parts = partsOf(outputs.empty() ? none<TensorId> : outputs.front());
    const Parts ofWeights =
        op.code == OpCode::Conv2D || op.code == OpCode::DepthwiseConv2D ? partsOf(op.input(1)) : Parts();
    const auto weights = std::ranges::find_if(ofWeights, [&](std::string_view part) { return suitsType(part, op); });
    const auto rankOf = [&](std::string_view part) {
        if (!suitsType(part, op)) {
            return std::tuple(false, false, std::ptrdiff_t{0}, false);
        }
        const std::string_view scope = scopeOf(part);
        const auto common = std::ranges::mismatch(scope, parts.front()).in1 - scope.begin();
        return std::tuple(true, !scope.empty() && weights != ofWeights.end() && scope == scopeOf(*weights), common,
                          !scope.empty());
    };
    if (parts.empty()) {
        return weights != ofWeights.end() ? *weights : "";
    }
    return *std::ranges::max_element(parts, {}, rankOf);
}

struct Path {
    Parts segments;
    int kept = -1; ///< The segment that names it, if any says something.

    explicit Path(std::string_view part) : segments(splitAt(part, '/'))
    {
        std::ranges::transform(segments, segments.begin(), withoutSuffixes);
        const int count = static_cast<int>(segments.size());
        kept = count >= 3 ? count - 2 : count - 1;
        // The first of several is the whole model's.
        while (kept >= 0 && saysNothing(segments[kept])) {
            kept = kept > 1 || count == 2 ? kept - 1 : -1;
        }
    }

    /// The segment this far from the kept one, or nothing.
    [[nodiscard]] std::string_view at(int offset) const
    {
        return kept + offset >= 0 && kept + offset < std::ssize(segments) ? segments[kept + offset] : "";
    }

    /// The innermost scope, if it has one.
    [[nodiscard]] std::string_view scope() const
    {
        return kept < 0 || segments.size() < 2 ? "" : segments[std::min<std::size_t>(kept, segments.size() - 2)];
    }
};

/// Extends names that collide by the nearest segments that tell them apart: earlier ones first, else the last.
void tellApart(const std::vector<int>& group, const std::vector<Path>& paths, std::vector<std::string>& names)
{
    int deepest = 0;
    for (const int member : group) {
        deepest = std::max(deepest, paths[member].kept);
    }
    std::vector<std::vector<int>> colliding = {group};
    for (int distance = 1; distance <= deepest + 1; ++distance) {
        const int offset = distance <= deepest ? -distance : 1;
        std::vector<std::vector<int>> remaining;
        for (const std::vector<int>& members : colliding) {
            std::map<std::string_view, std::vector<int>> bySegment;
            for (const int member : members) {
                bySegment[paths[member].at(offset)].push_back(member);
            }
            for (auto& [segment, same] : bySegment) {
                for (const int member : same) {
                    if (bySegment.size() > 1 && !segment.empty()) {
                        const std::string extra = printable(segment);
                        names[member] = offset < 0 ? extra + "/" + names[member] : names[member] + "/" + extra;
                    }
                }
                if (same.size() > 1) {
                    remaining.push_back(std::move(same));
                }
            }
        }
        colliding = std::move(remaining);
    }
}

std::string typeInLowerCase(const Operator& op)
{
    return lowerCased(printable(op.typeName()));
}

/// For each operator, the scope of one that it reads from or, failing that, of one that reads from it.
std::vector<std::string_view> neighbouringScopes(const Model& model, const std::vector<Path>& paths)
{
    std::map<TensorId, int> writers;
    std::vector<std::string_view> scopes(paths.size());
    for (const OperatorId id : model.operators.ids()) {
        const int reader = indexOf(id);
        for (const TensorId input : model.operators[id].inputs) {
            if (const auto writer = writers.find(input); writer != writers.end()) {
                std::string_view& own = scopes[reader];
                std::string_view& others = scopes[writer->second];
                own = own.empty() ? paths[writer->second].scope() : own;
                others = others.empty() ? paths[reader].scope() : others;
            }
        }
        for (const TensorId output : model.operators[id].outputs) {
            writers[output] = reader;
        }
    }
    return scopes;
}

/// ExecuTorch names a tensor after its operator's dialect and overload too: "tosa_conv2d_default_3" is "conv2d_3".
std::string withoutDialect(std::string name)
{
    constexpr std::string_view overload = "_default";
    for (const std::string_view dialect : {"tosa_", "aten_", "quantized_decomposed_"}) {
        if (name.starts_with(dialect) && name.size() > dialect.size()) {
            name.erase(0, dialect.size());
            const std::size_t place = name.rfind(overload);
            return place == std::string::npos || place == 0 ? name : name.erase(place, overload.size());
        }
    }
    return name;
}

/// Names that are still alike get the operator's type or, if that is the same too, a count.
void makeUnique(const Model& model, IdVector<OperatorId, std::string>& names)
{
    const auto movesData = [&](OperatorId id) { return familyOf(model.operators[id]) == Family::Movement; };
    std::map<std::string, OperatorId> holders;
    for (const OperatorId id : names.ids()) {
        // A PAD that an exporter made for a convolution takes its name, and should not keep it.
        OperatorId& holder = holders.emplace(names[id], id).first->second;
        holder = movesData(holder) && !movesData(id) ? id : holder;
    }
    std::map<std::string, int> counts;
    for (const OperatorId id : names.ids()) {
        const OperatorId first = holders.at(names[id]);
        if (first == id) {
            continue;
        }
        const std::string type = typeInLowerCase(model.operators[id]);
        const std::string stem = type == typeInLowerCase(model.operators[first]) ? names[id] : names[id] + '/' + type;
        names[id] = stem;
        while (!holders.emplace(names[id], id).second) {
            names[id] = fmt::format("{} ({})", stem, ++counts[stem] + 1);
        }
    }
}

} // namespace

std::string shortTensorName(const Tensor& tensor)
{
    const Parts parts = tellingParts(tensor.name);
    const Path path(parts.empty() ? "" : parts.front());
    return printable(path.kept >= 0 ? path.at(0) : tensor.signatureName);
}

IdVector<OperatorId, std::string> shortOperatorNames(const Model& model)
{
    std::vector<Path> paths;
    paths.reserve(model.operators.size());
    for (const Operator& op : model.operators) {
        paths.emplace_back(principalPart(model, op));
    }
    const std::vector<std::string_view> scopes = neighbouringScopes(model, paths);

    IdVector<OperatorId, std::string> names;
    std::map<std::string_view, std::vector<int>> groups;
    for (const Operator& op : model.operators) {
        const int index = names.count();
        const bool hasOutput = !op.outputs.empty() && model.tensors.has(op.outputs[0]);
        const std::string signature = hasOutput ? printable(model.tensors[op.outputs[0]].signatureName) : "";
        if (paths[index].kept >= 0) {
            groups[paths[index].at(0)].push_back(index);
            names.add(printable(paths[index].at(0)));
        } else if (!scopes[index].empty()) {
            names.add(printable(scopes[index]) + '/' + typeInLowerCase(op));
        } else {
            names.add(saysNothing(signature) ? typeInLowerCase(op) : signature);
        }
    }
    for (const auto& [name, group] : groups) {
        if (group.size() > 1) {
            tellApart(group, paths, names);
        }
    }
    if (model.dialect == Dialect::Tosa) {
        std::ranges::transform(names, names.begin(), withoutDialect);
    }
    makeUnique(model, names);
    return names;
}

std::string regionName(int region)
{
    switch (region) {
    case program::constantsRegion: return "const";
    case program::arenaRegion: return "arena";
    case program::cacheRegion: return "cache";
    case program::inputRegion: return "input";
    case program::outputRegion: return "output";
    case program::shramRegion: return "table";
    case program::noRegion: return "none";
    default: return region >= program::chainRegion ? "chain" : "r" + std::to_string(region);
    }
}

} // namespace weir::analyse
