// An ONNX graph, written straight into its protocol buffer. The field numbers are those of onnx.proto.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledgerwood/base/options.h"

namespace ledgerwood {

class ProtoMessage {
 public:
  ProtoMessage& whole(int field, std::int64_t value);
  ProtoMessage& real(int field, float value);
  ProtoMessage& text(int field, std::string_view value);
  ProtoMessage& message(int field, const ProtoMessage& value) { return text(field, value.bytes_); }

  const std::string& bytes() const { return bytes_; }

 private:
  void varint(std::uint64_t value);

  std::string bytes_;
};

enum class OnnxType : std::uint8_t { single = 1, byte = 2, whole = 7, text = 8, flag = 9, real = 11 };

using Wholes = std::vector<std::int64_t>;

// A vector, unless a shape is given.
template <class T>
ProtoMessage onnx_tensor(OnnxType type, const std::vector<T>& values, const Wholes& shape = {}) {
  ProtoMessage tensor;
  for (const std::int64_t size : shape.empty() ? Wholes{std::ssize(values)} : shape) tensor.whole(1, size);
  return tensor.whole(2, static_cast<int>(type))
      .text(9, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

struct OnnxAttribute {
  OnnxAttribute(std::string_view name, int value);
  OnnxAttribute(std::string_view name, OnnxType value) : OnnxAttribute(name, static_cast<int>(value)) {}
  OnnxAttribute(std::string_view name, float value);
  OnnxAttribute(std::string_view name, const Wholes& values);
  OnnxAttribute(std::string_view name, const std::vector<float>& values);
  OnnxAttribute(std::string_view name, const std::vector<std::string>& values);
  OnnxAttribute(std::string_view name, const ProtoMessage& tensor);

  ProtoMessage message;
};

// Each call that makes a value returns its name. Inputs and outputs are matrices with a row for each row scored.
class OnnxGraph {
 public:
  void input(const std::string& name, OnnxType type);
  void output(const std::string& name, const std::string& value, int columns);

  std::string node(std::string_view operation, const std::vector<std::string>& inputs,
                   const std::vector<OnnxAttribute>& attributes = {});
  std::string cast(const std::string& value, OnnxType type) { return node("Cast", {value}, {{"to", type}}); }
  std::string columns(const std::string& matrix, const Wholes& places);
  std::string side_by_side(const std::vector<std::string>& matrices) { return node("Concat", matrices, {{"axis", 1}}); }

  std::string constant(ProtoMessage tensor);
  std::string singles(const std::vector<float>& values) { return constant(onnx_tensor(OnnxType::single, values)); }
  std::string reals(const std::vector<double>& values) { return constant(onnx_tensor(OnnxType::real, values)); }
  std::string flags(const std::vector<char>& values) { return constant(onnx_tensor(OnnxType::flag, values)); }

  // The bytes of an .onnx file.
  std::string model(const Pairs& metadata) const;

 private:
  std::string fresh_name();
  void add_node(std::string_view operation, const std::vector<std::string>& inputs, const std::string& output,
                const std::vector<OnnxAttribute>& attributes);

  ProtoMessage graph_;
  int values_ = 0;
};

}  // namespace ledgerwood
