#include "base/require.h"
#include "model/tosa_check.h"

#include <algorithm>

namespace weir::tosa {
namespace {

class TypeRules {
public:
    TypeRules(const Model& model, const Node& node) : m_model(model), m_node(node) {}

    void check() const
    {
        using enum DataType;
        switch (m_node.op) {
        case Op::Conv2D:
        case Op::Conv3D:
        case Op::DepthwiseConv2D:
        case Op::TransposeConv2D:
        case Op::MatMul: return checkProduct();
        case Op::Rescale: return checkRescale();
        case Op::AvgPool2D:
        case Op::Negate:
            m_node.op == Op::Negate ? keeps({Int8, Int16, Int32}) : keeps({Int8, Int16});
            zeroPoint(1, type(0));
            return zeroPoint(2, type(0));
        case Op::Clamp:
            require(m_node.attributes.minimum <= m_node.attributes.maximum, "its minimum is above its maximum");
            return keeps({Int8, Int16});
        case Op::MaxPool2D: return keeps({Int8, Int16});
        case Op::ArgMax: return turns({Int8, Int16}, Int32);
        case Op::Mul: parameter(2, Int8, 1); return turns({Int8, Int16, Int32}, Int32);
        case Op::Table:
            turns({Int8, Int16}, type(0) == Int8 ? Int8 : Int32);
            return parameter(1, type(0), type(0) == Int8 ? 256 : 513);
        case Op::Resize: return turns({Int8, Int16}, m_node.attributes.isBilinear ? sumType() : type(0));
        case Op::Equal:
        case Op::Greater:
        case Op::GreaterEqual: return turns({Int32}, Bool);
        case Op::Cast:
            takes(0, {Bool, Int8, Int16, Int32});
            return require(bitsOf(result()) >= 8 && result() != int48, "it cannot make {}", typeNameOf(result()));
        case Op::Select:
        case Op::Gather:
        case Op::Scatter: return checkChoice();
        case Op::Pad: parameter(2, type(0), 1); break;
        default: break;
        }
        checkUniform();
    }

private:
    using Types = std::initializer_list<DataType>;

    [[nodiscard]] const Tensor& input(int position) const { return m_model.tensors[m_node.inputs[position]]; }
    [[nodiscard]] DataType type(int position) const { return input(position).type; }
    [[nodiscard]] DataType result() const { return m_model.tensors[m_node.output()].type; }
    [[nodiscard]] DataType sumType() const { return type(0) == DataType::Int8 ? DataType::Int32 : int48; }

    void takes(int position, Types types) const
    {
        require(std::ranges::count(types, type(position)) > 0, "input {} cannot be {} here", position,
                typeNameOf(type(position)));
    }

    void makes(DataType wanted) const
    {
        require(result() == wanted, "its output is {}, but its inputs give {}", typeNameOf(result()),
                typeNameOf(wanted));
    }

    /// All its data have one of these types.
    void turns(Types types, DataType wanted) const
    {
        takes(0, types);
        for (int position = 1; position < std::ssize(m_node.data()); ++position) {
            takes(position, {type(0)});
        }
        makes(wanted);
    }

    void keeps(Types types) const { turns(types, type(0)); }

    void parameter(int position, DataType wanted, std::int64_t count) const
    {
        takes(position, {wanted});
        require(input(position).elements() == count, "input {} has {} values, where it takes {}", position,
                input(position).elements(), count);
    }

    void zeroPoint(int position, DataType of, bool isUnsigned = false) const
    {
        parameter(position, of, 1);
        const std::int64_t value = input(position).isConstant() ? integersOf(input(position)).front() : 0;
        require(value == 0 || of == DataType::Int8 || (isUnsigned && value == INT16_MIN),
                "the zero point of {} data must be 0, but input {} is {}", typeNameOf(of), position, value);
    }

    void checkProduct() const
    {
        using enum DataType;
        takes(0, {Int8, Int16});
        if (m_node.op == Op::MatMul) {
            takes(1, {type(0)});
        } else {
            takes(1, {Int8, type(0) == Int8 ? Int4 : Int8});
            takes(2, {sumType()});
        }
        const int first = static_cast<int>(m_node.data().size());
        zeroPoint(first, type(0));
        zeroPoint(first + 1, type(1));
        makes(sumType());
    }

    void checkRescale() const
    {
        using enum DataType;
        const Attributes& attributes = m_node.attributes;
        takes(0, {Int8, Int16, Int32, attributes.scale32 ? Int32 : int48});
        require(result() == Int8 || result() == Int16 || result() == Int32, "it cannot make {}", typeNameOf(result()));
        require(attributes.scale32 || !attributes.roundsTwice, "it can round twice only with 32-bit multipliers");
        require(!attributes.perChannel || !input(0).shape.empty(), "a scalar has no channels to scale");
        const bool hasWideSide = isWide(input(0)) || result() == Int32;
        require(!(attributes.inputUnsigned && attributes.outputUnsigned) &&
                    !((attributes.inputUnsigned || attributes.outputUnsigned) && hasWideSide),
                "only one side can be unsigned, and only between 8 and 16 bits");
        const int scales = attributes.perChannel ? input(0).shape.back() : 1;
        parameter(1, attributes.scale32 ? Int32 : Int16, scales);
        parameter(2, Int8, scales);
        zeroPoint(3, type(0), attributes.inputUnsigned);
        zeroPoint(4, result(), attributes.outputUnsigned);
    }

    void checkChoice() const
    {
        using enum DataType;
        const int chooser = m_node.op == Op::Select ? 0 : 1;
        for (int position = 0; position < std::ssize(m_node.inputs); ++position) {
            takes(position, {position != chooser ? result() : m_node.op == Op::Select ? Bool : Int32});
        }
        takes(1 - chooser, {Bool, Int8, Int16, Int32});
    }

    /// Those whose data and result have one type.
    void checkUniform() const
    {
        using enum DataType;
        switch (m_node.op) {
        case Op::Add:
        case Op::Sub:
        case Op::Abs:
        case Op::Maximum:
        case Op::Minimum:
        case Op::IntDiv:
        case Op::Clz:
        case Op::ReduceSum: return keeps({Int32});
        case Op::LogicalAnd:
        case Op::LogicalOr:
        case Op::LogicalXor:
        case Op::LogicalNot:
        case Op::ReduceAll:
        case Op::ReduceAny: return keeps({Bool});
        case Op::ReduceMax:
        case Op::ReduceMin: return keeps({Int8, Int16, Int32});
        default: return isPointwise(m_node.op) ? keeps({Int8, Int16, Int32}) : keeps({type(0)});
        }
    }

    const Model& m_model;
    const Node& m_node;
};

} // namespace

void requireTypes(const Model& model, const Node& node)
{
    TypeRules(model, node).check();
}

} // namespace weir::tosa
