#include "ledgerwood/export/onnx_graph.h"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "ledgerwood/base/version.h"

namespace ledgerwood {
namespace {

constexpr std::string_view kMachineLearningDomain = "ai.onnx.ml";

ProtoMessage attribute_of(std::string_view name, int type) { return ProtoMessage().text(1, name).whole(20, type); }

ProtoMessage matrix_info(const std::string& name, OnnxType type, int columns) {
  const ProtoMessage shape =
      ProtoMessage().message(1, ProtoMessage().text(2, "rows")).message(1, ProtoMessage().whole(1, columns));
  const ProtoMessage tensor = ProtoMessage().whole(1, static_cast<int>(type)).message(2, shape);
  return ProtoMessage().text(1, name).message(2, ProtoMessage().message(1, tensor));
}

}  // namespace

void ProtoMessage::varint(std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  bytes_ += static_cast<char>(value);
}

ProtoMessage& ProtoMessage::whole(int field, std::int64_t value) {
  varint(field << 3);
  varint(value);
  return *this;
}

ProtoMessage& ProtoMessage::real(int field, float value) {
  varint(field << 3 | 5);
  bytes_.append_range(std::bit_cast<std::array<char, sizeof value>>(value));
  return *this;
}

ProtoMessage& ProtoMessage::text(int field, std::string_view value) {
  varint(field << 3 | 2);
  varint(value.size());
  bytes_ += value;
  return *this;
}

OnnxAttribute::OnnxAttribute(std::string_view name, float value) : message(attribute_of(name, 1).real(2, value)) {}

OnnxAttribute::OnnxAttribute(std::string_view name, int value) : message(attribute_of(name, 2).whole(3, value)) {}

OnnxAttribute::OnnxAttribute(std::string_view name, const ProtoMessage& tensor)
    : message(attribute_of(name, 4).message(5, tensor)) {}

OnnxAttribute::OnnxAttribute(std::string_view name, const std::vector<float>& values) : message(attribute_of(name, 6)) {
  for (const float value : values) message.real(7, value);
}

OnnxAttribute::OnnxAttribute(std::string_view name, const Wholes& values) : message(attribute_of(name, 7)) {
  for (const std::int64_t value : values) message.whole(8, value);
}

OnnxAttribute::OnnxAttribute(std::string_view name, const std::vector<std::string>& values)
    : message(attribute_of(name, 8)) {
  for (const std::string& value : values) message.text(9, value);
}

void OnnxGraph::input(const std::string& name, OnnxType type) { graph_.message(11, matrix_info(name, type, 1)); }

void OnnxGraph::output(const std::string& name, const std::string& value, int columns) {
  add_node("Identity", {value}, name, {});
  graph_.message(12, matrix_info(name, OnnxType::real, columns));
}

std::string OnnxGraph::node(std::string_view operation, const std::vector<std::string>& inputs,
                            const std::vector<OnnxAttribute>& attributes) {
  std::string name = fresh_name();
  add_node(operation, inputs, name, attributes);
  return name;
}

std::string OnnxGraph::columns(const std::string& matrix, const Wholes& places) {
  return node("Gather", {matrix, constant(onnx_tensor(OnnxType::whole, places))}, {{"axis", 1}});
}

std::string OnnxGraph::constant(ProtoMessage tensor) {
  std::string name = fresh_name();
  graph_.message(5, tensor.text(8, name));
  return name;
}

std::string OnnxGraph::model(const Pairs& metadata) const {
  ProtoMessage model;
  model.whole(1, 10).text(2, "ledgerwood").text(3, version()).message(7, ProtoMessage(graph_).text(2, "ledgerwood"));
  model.message(8, ProtoMessage().text(1, "").whole(2, 21));
  model.message(8, ProtoMessage().text(1, kMachineLearningDomain).whole(2, 5));
  for (const auto& [key, value] : metadata) model.message(14, ProtoMessage().text(1, key).text(2, value));
  return model.bytes();
}

std::string OnnxGraph::fresh_name() { return fmt::format("ledgerwood/{}", ++values_); }

void OnnxGraph::add_node(std::string_view operation, const std::vector<std::string>& inputs, const std::string& output,
                         const std::vector<OnnxAttribute>& attributes) {
  ProtoMessage node;
  for (const std::string& name : inputs) node.text(1, name);
  node.text(2, output).text(4, operation);
  if (operation == "TopK") node.text(2, output + "/places");
  for (const OnnxAttribute& attribute : attributes) node.message(5, attribute.message);
  if (operation == "TreeEnsemble" || operation == "LabelEncoder") node.text(7, kMachineLearningDomain);
  graph_.message(1, node);
}

}  // namespace ledgerwood
