#include "analyse/names.h"
#include "base/text.h"
#include "program/program.h"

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

/// The converter joins the names of all that it fused with ';'. The layer's own is the one that did the arithmetic.
std::string_view principalPart(std::string_view name)
{
    const Parts parts = splitAt(name, ';');
    for (const std::string_view part : parts) {
        if (withoutNumber(part).ends_with("BiasAdd")) {
            return part;
        }
    }
    const auto weighted = std::find_if(parts.rbegin(), parts.rend(), [](std::string_view part) {
        part = withoutNumber(part);
        return part.ends_with("Conv2D") || part.ends_with("depthwise") || part.ends_with("MatMul");
    });
    return weighted != parts.rend() ? *weighted : parts.empty() ? "" : parts.back();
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
    name = withoutNumber(name);
    return name.empty() || name == "Identity" || name.ends_with("PartitionedCall") || name == "Identity_int";
}

struct Path {
    Parts segments;
    int kept = -1; ///< The segment that names it, if any says something.

    explicit Path(std::string_view name) : segments(splitAt(principalPart(name), '/'))
    {
        std::transform(segments.begin(), segments.end(), segments.begin(), withoutSuffixes);
        const int count = static_cast<int>(segments.size());
        const int preferred = count >= 3 ? count - 2 : count - 1;
        kept = preferred >= 0 && !saysNothing(segments[preferred]) ? preferred : -1;
    }

    /// The segment this far from the kept one, or nothing.
    [[nodiscard]] std::string_view at(int offset) const
    {
        return kept + offset >= 0 && kept + offset < std::ssize(segments) ? segments[kept + offset] : "";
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

} // namespace

std::string shortTensorName(const Tensor& tensor)
{
    const Path path(tensor.name);
    return printable(path.kept >= 0 ? path.at(0) : tensor.signatureName);
}

IdVector<OperatorId, std::string> shortOperatorNames(const Model& model)
{
    IdVector<OperatorId, std::string> names;
    std::vector<Path> paths;
    std::map<std::string_view, std::vector<int>> groups;
    for (const Operator& op : model.operators) {
        const Tensor* output =
            !op.outputs.empty() && model.tensors.has(op.outputs[0]) ? &model.tensors[op.outputs[0]] : nullptr;
        const Path& path = paths.emplace_back(output ? std::string_view(output->name) : "");
        if (path.kept >= 0) {
            groups[path.at(0)].push_back(names.count());
        }
        std::string name = output ? shortTensorName(*output) : "";
        if (name.empty()) {
            name = printable(op.typeName());
            std::transform(name.begin(), name.end(), name.begin(),
                           [](unsigned char c) { return c < 0x80 ? std::tolower(c) : c; });
        }
        names.add(std::move(name));
    }
    for (const auto& [name, group] : groups) {
        if (group.size() > 1) {
            tellApart(group, paths, names);
        }
    }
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
    case program::shramRegion: return "SHRAM";
    default: return "r" + std::to_string(region);
    }
}

} // namespace weir::analyse
