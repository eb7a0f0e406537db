#include "formats/pte/reader.h"

#include "base/text.h"
#include "formats/pte/stored_program.h"
#include "model/limits.h"
#include "model/validate.h"

#include <algorithm>
#include <set>

namespace weir::pte {
namespace {

using formats::sizeOf;
using formats::tablesOf;
using formats::textOf;
using formats::within;

/// A type that Weir has no name for has no size either.
DataType typeOfScalar(int number)
{
    using enum DataType;
    static const std::map<int, DataType> types = {
        {0, UInt8},     {1, Int8},        {2, Int16},       {3, Int32},   {4, Int64},   {5, Float16}, {6, Float32},
        {7, Float64},   {9, Complex64},   {10, Complex128}, {11, Bool},   {12, Int8},   {13, UInt8},  {14, Int32},
        {15, BFloat16}, {23, Float8E5M2}, {24, Float8E4M3}, {27, UInt16}, {28, UInt32}, {29, UInt64}};
    return types.contains(number) ? types.at(number) : Variant;
}

/// Follows a method's instructions in their order, and keeps the calls and the tensors between them.
class MethodReader {
public:
    MethodReader(StoredProgram& program, const wire::Method& stored) : m_program(program), m_stored(stored) {}

    Method read()
    {
        m_method.name = m_program.copyOf(textOf(m_stored.name()));
        readPlannedBuffers();
        readValues();
        for (const wire::Delegate* delegate : tablesOf(m_stored.delegates())) {
            within([&] { return fmt::format("delegate {}", m_method.delegates.size()); },
                   [&] { m_method.delegates.push_back(readDelegate(m_program, *delegate)); });
        }
        within([] { return "its inputs"; }, [&] { m_method.inputs = tensorsAmong(m_stored.inputs()); });
        for (std::size_t i = 0; i < m_method.inputs.size(); ++i) {
            noteWrite(m_method.inputs[i], fmt::format("input {}", i));
        }
        for (const wire::Chain* chain : tablesOf(m_stored.chains())) {
            m_program.countInstructions(sizeOf(chain->instructions()));
            for (int i = 0; i < sizeOf(chain->instructions()); ++i) {
                within([i] { return fmt::format("instruction {}", i); },
                       [&] { follow(*chain->instructions()->Get(i)); });
            }
        }
        within([] { return "its outputs"; }, [&] { m_method.outputs = tensorsAmong(m_stored.outputs()); });
        for (std::size_t i = 0; i < m_method.outputs.size(); ++i) {
            if (Tensor& output = m_method.tensors[m_method.outputs[i]]; !output.name.starts_with("input ")) {
                output.name = fmt::format("output {}", i);
            }
        }
        m_program.countValues(std::ssize(m_method.inputs) + std::ssize(m_method.outputs));
        return std::move(m_method);
    }

private:
    /// The first entry stands for no buffer.
    void readPlannedBuffers()
    {
        require(sizeOf(m_stored.planned_sizes()) <= limits::parameters, "it has {} planned buffers",
                sizeOf(m_stored.planned_sizes()));
        const std::vector<std::int64_t> sizes = formats::valuesOf(m_stored.planned_sizes());
        for (std::size_t i = 1; i < sizes.size(); ++i) {
            require(sizes[i] >= 0 && sizes[i] <= limits::allTensorBytes,
                    "planned buffer {} has {} bytes, and Weir's limit is {}", i, sizes[i],
                    formatBytes(limits::allTensorBytes));
            m_method.plannedBuffers.push_back(sizes[i]);
        }
    }

    void readValues()
    {
        m_program.countValues(sizeOf(m_stored.values()));
        m_values = tablesOf(m_stored.values());
        m_tensorOf.assign(m_values.size(), none<TensorId>);
        for (std::size_t i = 0; i < m_values.size(); ++i) {
            if (const wire::Tensor* stored = m_values[i]->content_as_Tensor()) {
                m_tensorOf[i] = m_method.tensors.add({.name = fmt::format("value {}", i)});
                within([i] { return fmt::format("value {}", i); }, [&] { readTensor(*stored, m_tensorOf[i]); });
            }
        }
    }

    void readTensor(const wire::Tensor& stored, TensorId id)
    {
        Tensor& tensor = m_method.tensors[id];
        tensor.shape = m_program.copyOf(stored.sizes());
        tensor.type = typeOfScalar(stored.scalar_type());
        formats::requireDone(checkShape(tensor));
        const bool isExternal = stored.info() != nullptr && stored.info()->is_external();
        if (stored.data_index() > 0 || isExternal) {
            m_written.insert(id);
        }
        if (stored.data_index() > 0 && stored.allocation() == nullptr && !isExternal) {
            tensor.data = m_program.constant(stored.data_index(), tensor.bytes());
        }
    }

    [[nodiscard]] const wire::Value& valueAt(int index) const
    {
        require(index >= 0 && index < std::ssize(m_values), "it names value {}, but there are {}", index,
                m_values.size());
        return *m_values[index];
    }

    /// The value itself if it is a tensor, or those that it lists. An optional one that is left out is -1.
    void addTensorsOf(int index, std::vector<TensorId>& tensors)
    {
        const wire::Value& value = valueAt(index);
        const wire::TensorList* list =
            value.content_as_TensorList() ? value.content_as_TensorList() : value.content_as_OptionalTensorList();
        for (const int item : list ? m_program.copyOf(list->items()) : std::vector{index}) {
            if (item != -1 && valueAt(item).content_type() == wire::Content::Tensor && exists(m_tensorOf[item])) {
                tensors.push_back(m_tensorOf[item]);
            }
        }
    }

    std::vector<TensorId> tensorsAmong(const flatbuffers::Vector<std::int32_t>* indices)
    {
        std::vector<TensorId> tensors;
        for (const int index : m_program.copyOf(indices)) {
            addTensorsOf(index, tensors);
        }
        return tensors;
    }

    /// A tensor is named after what first gives it a value.
    void noteWrite(TensorId id, std::string name)
    {
        if (m_written.insert(id).second) {
            m_method.tensors[id].name = std::move(name);
        }
    }

    void follow(const wire::Instruction& instruction)
    {
        const wire::Action kind = instruction.action_type();
        require(kind != wire::Action::NONE && kind <= wire::Action::MAX && instruction.action() != nullptr,
                "it is of an unknown kind, number {}", static_cast<int>(kind));
        if (const wire::Call* kernel = instruction.action_as_KernelCall()) {
            addKernelCall(*kernel);
        } else if (const wire::Call* delegate = instruction.action_as_DelegateCall()) {
            addDelegateCall(*delegate);
        } else if (const wire::Move* move = instruction.action_as_Move()) {
            const bool movesTensor = valueAt(move->source()).content_as_Tensor() != nullptr;
            if (valueAt(move->destination()).content_as_Tensor() != nullptr && movesTensor) {
                m_tensorOf[move->destination()] = m_tensorOf[move->source()];
            }
        }
        m_method.hasBranches = m_method.hasBranches || kind == wire::Action::Jump;
    }

    /// The last argument is the result. What that holds is among the others too, as the place to write to.
    void addKernelCall(const wire::Call& stored)
    {
        const int count = sizeOf(m_stored.operators());
        require(stored.index() >= 0 && stored.index() < count, "it calls operator {}, but there are {}", stored.index(),
                count);
        const wire::Operator& op = *m_stored.operators()->Get(stored.index());
        const std::string_view overload = textOf(op.overload());
        Call call{.kernel = m_program.copyOf(textOf(op.name())) + '.' +
                            m_program.copyOf(overload.empty() ? std::string_view("default") : overload)};
        const std::vector<int> arguments = m_program.copyOf(stored.arguments());
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            addTensorsOf(arguments[i], i + 1 < arguments.size() ? call.inputs : call.outputs);
        }
        const std::set results(call.outputs.begin(), call.outputs.end());
        std::erase_if(call.inputs, [&](TensorId id) { return results.contains(id) && !m_written.contains(id); });
        constexpr std::size_t longestName = 64;
        for (const TensorId id : call.outputs) {
            noteWrite(id, std::string(shortNameOf(call.kernel).substr(0, longestName)));
        }
        if (convertsFloats(call.kernel)) {
            noteScale(shortNameOf(call.kernel).starts_with("de") ? call.inputs : call.outputs, arguments);
        }
        m_method.calls.push_back(std::move(call));
    }

    void noteScale(const std::vector<TensorId>& stored, const std::vector<int>& arguments)
    {
        const wire::Double* scale = arguments.size() > 2 ? valueAt(arguments[1]).content_as_Double() : nullptr;
        const wire::Int* zeroPoint = scale ? valueAt(arguments[2]).content_as_Int() : nullptr;
        if (zeroPoint == nullptr || stored.empty() || !(scale->value() > 0 && scale->value() < 1e30)) {
            return;
        }
        Tensor& tensor = m_method.tensors[stored.front()];
        tensor.quantisation = {{static_cast<float>(scale->value())}, {zeroPoint->value()}};
        if (!isInteger(tensor.type) || !checkTensor(tensor)) {
            tensor.quantisation = {};
        }
    }

    void addDelegateCall(const wire::Call& stored)
    {
        require(stored.index() >= 0 && stored.index() < std::ssize(m_method.delegates),
                "it calls delegate {}, but there are {}", stored.index(), m_method.delegates.size());
        Call call{.delegate = stored.index()};
        // Each call's operator holds the name.
        std::ignore = m_program.copyOf(std::string_view(m_method.delegates[call.delegate].backend));
        const std::vector<TensorId> tensors = tensorsAmong(stored.arguments());
        m_program.countValues(std::ssize(tensors));
        const Delegate* ethos = m_method.ethosDelegateOf(call);
        if (ethos != nullptr && tensors.size() != ethos->inputs.size() + ethos->outputs.size()) {
            refuse("it gives delegate {} {}, but that has {} and {}", call.delegate,
                   counted(std::ssize(tensors), "tensor"), counted(std::ssize(ethos->inputs), "input"),
                   counted(std::ssize(ethos->outputs), "output"));
        }
        // Only its own backend knows which of another delegate's tensors are the outputs.
        for (const TensorId id : tensors) {
            const bool isInput = ethos ? call.inputs.size() < ethos->inputs.size() : m_written.contains(id);
            (isInput ? call.inputs : call.outputs).push_back(id);
        }
        for (std::size_t i = 0; i < call.outputs.size(); ++i) {
            noteWrite(call.outputs[i], fmt::format("delegate {} output {}", call.delegate, i));
        }
        m_method.calls.push_back(std::move(call));
    }

    StoredProgram& m_program;
    const wire::Method& m_stored;
    Method m_method;
    std::vector<const wire::Value*> m_values;
    std::vector<TensorId> m_tensorOf; ///< By value. A move changes it.
    std::set<TensorId> m_written;
};

std::vector<Method> methodsIn(const Blob& file)
{
    StoredProgram program(file);
    const int count = sizeOf(program.root().methods());
    require(count > 0, "the program has no method");
    require(count <= limits::subgraphs, "the program has {} methods, and Weir's limit is {}", count, limits::subgraphs);
    std::vector<Method> methods;
    for (const wire::Method* stored : tablesOf(program.root().methods())) {
        within([&] { return "method " + inQuotes(textOf(stored->name())); },
               [&] { methods.push_back(MethodReader(program, *stored).read()); });
    }
    return methods;
}

} // namespace

Result<Model> readModel(SharedBlob file)
{
    return attempt([&] {
        const auto methods = std::make_shared<const std::vector<Method>>(methodsIn(*file));
        for (int index = 0; index < std::ssize(*methods); ++index) {
            within([&] { return "method " + inQuotes((*methods)[index].name); },
                   [&] { formats::requireDone(validateOperators(modelOf({methods, index}, file))); });
        }
        return modelOf({methods, usualMethodOf(*methods)}, std::move(file));
    });
}

formats::Package readPackage(const Model& part)
{
    formats::Package package;
    for (const OperatorId id : part.operators.ids()) {
        const Delegate* delegate = part.ptePart->method().ethosDelegateOf(part.ptePart->callOf(id));
        if (delegate == nullptr) {
            package.steps.push_back({.cpuOperator = id});
            continue;
        }
        formats::PackageStep step{
            .payload = delegate->payload, .constants = delegate->constants, .arenaBytes = delegate->scratchBytes};
        for (const TensorId copy : part.operators[id].intermediates) {
            const bool isInput = step.inputs.size() < delegate->inputs.size();
            std::vector<TensorId>& side = isInput ? step.inputs : step.outputs;
            package.offsets[copy] = (isInput ? delegate->inputs : delegate->outputs)[side.size()].offset;
            side.push_back(copy);
        }
        package.arenaBytes = std::max(package.arenaBytes, step.arenaBytes);
        package.steps.push_back(std::move(step));
    }
    return package;
}

} // namespace weir::pte
