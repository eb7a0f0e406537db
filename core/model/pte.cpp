#include "model/pte.h"

#include "base/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace weir::pte {
namespace {

/// With the shape that the stream gives it, and the type and scale of the tensor that it is a copy of.
Tensor scratchCopyOf(const Tensor& original, const ScratchTensor& place, std::string name)
{
    Tensor copy{.name = std::move(name), .shape = place.shape, .type = place.type};
    while (copy.shape.size() > original.shape.size() && copy.shape.front() == 1) {
        copy.shape.erase(copy.shape.begin());
    }
    if (bitsOf(original.type) == bitsOf(place.type)) {
        copy.type = original.type;
        copy.quantisation = original.quantisation;
    }
    return copy;
}

Operator operatorOfCall(const Method& method, const Call& call, Model& model)
{
    Operator op{.inputs = call.inputs, .outputs = call.outputs, .customCode = call.kernel};
    const Delegate* delegate = method.ethosDelegateOf(call);
    if (delegate == nullptr) {
        op.customCode = call.delegate < 0 ? call.kernel : method.delegates[call.delegate].backend + " delegate";
        return op;
    }
    op.customCode = npuOperatorCode;
    const auto addCopies = [&](const char* role, const std::vector<TensorId>& originals,
                               const std::vector<ScratchTensor>& places) {
        for (std::size_t i = 0; i < originals.size(); ++i) {
            op.intermediates.push_back(model.tensors.add(scratchCopyOf(
                method.tensors[originals[i]], places[i], fmt::format("delegate {} {} {}", call.delegate, role, i))));
        }
    };
    addCopies("input", call.inputs, delegate->inputs);
    addCopies("output", call.outputs, delegate->outputs);
    return op;
}

std::string cutList(std::vector<std::string> items)
{
    constexpr std::size_t mostItems = 16;
    if (items.size() > mostItems) {
        items.resize(mostItems);
        items.emplace_back("and more");
    }
    return fmt::to_string(fmt::join(items, ", "));
}

std::string delegatesPhrase(const Method& method)
{
    std::vector<std::string> indices;
    for (const auto& [delegate, call] : method.ethosCalls()) {
        indices.push_back(std::to_string(delegate));
    }
    return indices.empty() ? "none" : cutList(std::move(indices));
}

} // namespace

const Delegate* Method::ethosDelegateOf(const Call& call) const
{
    return call.delegate >= 0 && delegates[call.delegate].payload ? &delegates[call.delegate] : nullptr;
}

std::map<int, int> Method::ethosCalls() const
{
    std::map<int, int> firstCalls;
    for (int index = 0; index < std::ssize(calls); ++index) {
        if (ethosDelegateOf(calls[index]) != nullptr) {
            firstCalls.try_emplace(calls[index].delegate, index);
        }
    }
    return firstCalls;
}

int Method::cpuCalls() const
{
    return static_cast<int>(
        std::ranges::count_if(calls, [this](const Call& call) { return ethosDelegateOf(call) == nullptr; }));
}

Bytes Method::scratchBytes() const
{
    Bytes largest = 0;
    for (const auto& [delegate, call] : ethosCalls()) {
        largest = std::max(largest, delegates[delegate].scratchBytes);
    }
    return largest;
}

Bytes Method::plannedBytes() const
{
    return std::accumulate(plannedBuffers.begin(), plannedBuffers.end(), Bytes{0});
}

std::optional<int> Part::delegateIndex() const
{
    return soleCall ? std::optional(method().calls[*soleCall].delegate) : std::nullopt;
}

const Delegate* Part::firstEthosDelegate() const
{
    for (const Call& call : std::span(method().calls).subspan(soleCall.value_or(0))) {
        if (const Delegate* delegate = method().ethosDelegateOf(call)) {
            return delegate;
        }
    }
    return nullptr;
}

std::string Part::phrase() const
{
    const std::string whole = "method " + inQuotes(method().name);
    return soleCall ? fmt::format("delegate {} of {}", *delegateIndex(), whole) : whole;
}

int usualMethodOf(const std::vector<Method>& methods)
{
    const auto rankOf = [](const Method& method) {
        return std::pair(!method.ethosCalls().empty(), method.name == "forward");
    };
    return static_cast<int>(std::ranges::max_element(methods, {}, rankOf) - methods.begin());
}

Model modelOf(const Part& part, SharedBlob file)
{
    const Method& method = part.method();
    Model model{.file = std::move(file), .dialect = Dialect::ExecuTorch, .ptePart = std::make_shared<const Part>(part)};
    if (part.soleCall) {
        Operator op = operatorOfCall(method, method.calls[*part.soleCall], model);
        const auto firstOutput = op.intermediates.begin() + std::ssize(op.inputs);
        model.inputs = op.inputs = std::vector(op.intermediates.begin(), firstOutput);
        model.outputs = op.outputs = std::vector(firstOutput, op.intermediates.end());
        model.operators.add(std::move(op));
        return model;
    }
    model.tensors = method.tensors;
    model.inputs = method.inputs;
    model.outputs = method.outputs;
    for (const Call& call : method.calls) {
        model.operators.add(operatorOfCall(method, call, model));
    }
    return model;
}

Result<Model> partNamed(const Model& present, const PartName& name)
{
    Part part{present.ptePart->methods, present.ptePart->methodIndex};
    if (const std::vector<Method>& methods = *part.methods; !name.method.empty()) {
        part.methodIndex = static_cast<int>(std::ranges::find(methods, name.method, &Method::name) - methods.begin());
        if (part.methodIndex == std::ssize(methods)) {
            std::vector<std::string> names(methods.size());
            std::ranges::transform(methods, names.begin(), [](const Method& method) { return inQuotes(method.name); });
            return fail("there is no method {}; the file has {}", inQuotes(name.method), cutList(std::move(names)));
        }
    }
    if (name.delegate) {
        const std::map<int, int> calls = part.method().ethosCalls();
        if (!calls.contains(*name.delegate)) {
            return fail("{} has no Ethos-U delegate {}; it has {}", part.phrase(), *name.delegate,
                        delegatesPhrase(part.method()));
        }
        part.soleCall = calls.at(*name.delegate);
    }
    return modelOf(part, present.file);
}

std::vector<Model> delegatesOf(const Model& part, bool ofAllMethods)
{
    const Part& own = *part.ptePart;
    if (own.soleCall && !ofAllMethods) {
        return {part};
    }
    std::vector<Model> delegates;
    for (int index = 0; index < std::ssize(*own.methods); ++index) {
        if (ofAllMethods || index == own.methodIndex) {
            for (const auto& [delegate, call] : (*own.methods)[index].ethosCalls()) {
                delegates.push_back(modelOf({own.methods, index, call}, part.file));
            }
        }
    }
    return delegates;
}

Result<Model> soleDelegateOf(const Model& part)
{
    std::vector<Model> delegates = delegatesOf(part);
    if (delegates.empty()) {
        return fail("{} has no Ethos-U delegate, and Weir does not run ExecuTorch's kernels", part.ptePart->phrase());
    }
    if (delegates.size() > 1) {
        return fail("Weir does not run ExecuTorch's kernels, so it takes data for one delegate at a time. Choose one "
                    "(--delegate): {} has {}",
                    part.ptePart->phrase(), delegatesPhrase(part.ptePart->method()));
    }
    return std::move(delegates.front());
}

std::string_view shortNameOf(std::string_view kernel)
{
    const std::size_t scope = kernel.rfind("::");
    kernel.remove_prefix(scope == std::string_view::npos ? 0 : scope + 2);
    return kernel.substr(0, kernel.find('.'));
}

bool convertsFloats(std::string_view kernel)
{
    return shortNameOf(kernel) == "quantize_per_tensor" || shortNameOf(kernel) == "dequantize_per_tensor";
}

} // namespace weir::pte
