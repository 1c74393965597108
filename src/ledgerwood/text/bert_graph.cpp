#include "ledgerwood/text/bert_graph.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>

namespace ledgerwood {
namespace {

constexpr const char* kFusedOperators = "com.microsoft";

// What each family calls its settings and weights.
struct Family {
  const char* name;
  const char* activation;
  const char* layers;
  const char* heads;
  const char* layer;
  const char* query;
  const char* key;
  const char* value;
  const char* merge;
  const char* attention_norm;
  const char* widen;
  const char* narrow;
  const char* output_norm;
};

constexpr std::array<Family, 2> kFamilies = {{
    {"bert", "hidden_act", "num_hidden_layers", "num_attention_heads", "encoder.layer", "attention.self.query",
     "attention.self.key", "attention.self.value", "attention.output.dense", "attention.output.LayerNorm",
     "intermediate.dense", "output.dense", "output.LayerNorm"},
    {"distilbert", "activation", "n_layers", "n_heads", "transformer.layer", "attention.q_lin", "attention.k_lin",
     "attention.v_lin", "attention.out_lin", "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"},
}};

const Family* family_of(const nlohmann::json& config) {
  const auto* found = std::ranges::find(kFamilies, config.value("model_type", ""), &Family::name);
  return found == kFamilies.end() ? nullptr : found;
}

// Mapped, so that of a large vocabulary's table only the rows in use are ever read.
std::shared_ptr<void> map_file(const std::filesystem::path& file, std::size_t size) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED) throw std::runtime_error("its weights cannot be read");
  return {start, [size](void* mapped) { munmap(mapped, size); }};
}

struct Attribute {
  const char* name = nullptr;
  std::int64_t whole = 0;
  float real = 0;  // if it is not 0
};

class GraphWriter {
 public:
  // A safetensors file is the length of a JSON index, the index, and the values.
  GraphWriter(std::span<char> file, const Family& family, float epsilon) : family_(family), epsilon_(epsilon) {
    std::uint64_t length = 0;
    std::memcpy(&length, file.data(), std::min(file.size(), sizeof length));
    if (file.size() < sizeof length || length > file.size() - sizeof length)
      throw std::runtime_error("its weights are cut short, or are not safetensors");
    index_ = nlohmann::json::parse(std::string_view(file.data() + sizeof length, length));
    values_ = file.subspan(sizeof length + length);
  }

  std::string node(const char* operation, const std::vector<std::string>& inputs, Attribute attribute = {},
                   const char* domain = "") {
    std::string output = fmt::format("value{}", ++nodes_);
    std::vector<Ort::OpAttr> attributes;
    if (attribute.real != 0) {
      attributes.emplace_back(attribute.name, &attribute.real, 1, ORT_OP_ATTR_FLOAT);
    } else if (attribute.name != nullptr) {
      attributes.emplace_back(attribute.name, &attribute.whole, 1, ORT_OP_ATTR_INT);
    }
    Ort::Node made(operation, domain, output, inputs, {output}, attributes);
    graph.AddNode(made);
    return output;
  }

  // A checkpoint with a head puts the family before each name, and old ones call a norm's weights gamma and beta.
  std::string weights(const std::string& part, const char* kind = "weight", const char* old_kind = "gamma") {
    for (const std::string& owner : {part, fmt::format("{}.{}", family_.name, part)}) {
      for (const std::string& name : {owner + "." + kind, owner + "." + old_kind}) {
        if (index_.contains(name)) return tensor(name);
      }
    }
    throw std::runtime_error(fmt::format("its weights lack {}.{}", part, kind));
  }

  std::string look_up(const char* table, const char* ids) {
    return node("Gather", {weights(fmt::format("embeddings.{}_embeddings", table)), ids});
  }

  std::string dense(const std::string& input, const std::string& part) {
    return node("Gemm", {input, weights(part), weights(part, "bias")}, {"transB", 1});
  }

  std::string norm_of_sum(const std::string& a, const std::string& b, const std::string& part) {
    return node("SkipLayerNormalization", {a, b, weights(part), weights(part, "bias", "beta")},
                {.name = "epsilon", .real = epsilon_}, kFusedOperators);
  }

  // Between layers each token is a row. Only attention needs to know where a text ends, which `shape` says.
  std::string layer(const std::string& input, const std::string& shape, int place, int heads) {
    const auto part = [&](const char* name) { return fmt::format("{}.{}.{}", family_.layer, place, name); };
    std::vector<std::string> projections;
    for (const char* name : {family_.query, family_.key, family_.value})
      projections.push_back(node("Reshape", {dense(input, part(name)), shape}));
    const std::string attended =
        node("Flatten", {node("MultiHeadAttention", projections, {"num_heads", heads}, kFusedOperators)}, {"axis", 2});
    const std::string mixed = norm_of_sum(dense(attended, part(family_.merge)), input, part(family_.attention_norm));
    const std::string wide = node("Gelu", {dense(mixed, part(family_.widen))}, {}, kFusedOperators);
    return norm_of_sum(dense(wide, part(family_.narrow)), mixed, part(family_.output_norm));
  }

  Ort::Graph graph;

 private:
  std::string tensor(const std::string& name) {
    const nlohmann::json& entry = index_[name];
    const std::vector<std::int64_t> shape = entry.at("shape");
    const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::size_t, std::size_t>>();
    if (begin > end || end > values_.size()) throw std::runtime_error("its weights are cut short");
    const bool half = entry.at("dtype") == "F16";
    if (!half && entry.at("dtype") != "F32") throw std::runtime_error("its weights are neither F32 nor F16");
    Ort::Value value = Ort::Value::CreateTensor(
        Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault), values_.data() + begin, end - begin,
        shape.data(), shape.size(), half ? ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
    // ONNX Runtime must own any tensor of under 128 bytes.
    const bool borrowed = end - begin >= 128;
    if (!borrowed) {
      Ort::Value own = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size(),
                                                value.GetTensorTypeAndShapeInfo().GetElementType());
      std::memcpy(own.GetTensorMutableRawData(), value.GetTensorRawData(), own.GetTensorSizeInBytes());
      value = std::move(own);
    }
    graph.AddInitializer(name, value, borrowed);
    return half ? node("Cast", {name}, {"to", ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT}) : name;
  }

  const Family& family_;
  float epsilon_;
  nlohmann::json index_;
  std::span<char> values_;
  int nodes_ = 0;
};

Ort::ValueInfo port(const std::string& name, ONNXTensorElementDataType type, std::size_t rank) {
  const Ort::TensorTypeAndShapeInfo tensor(type, std::vector<std::int64_t>(rank, -1));
  return Ort::ValueInfo(name, Ort::TypeInfo::CreateTensorInfo(tensor.GetConst()).GetConst());
}

}  // namespace

bool BertGraph::fits(const nlohmann::json& config) {
  const Family* family = family_of(config);
  return family != nullptr && config.value(family->activation, "gelu") == "gelu" && !config.contains("auto_map") &&
         config.value("position_embedding_type", "absolute") == "absolute";
}

BertGraph BertGraph::over(const std::filesystem::path& weights, const nlohmann::json& config) {
  const Family& family = *family_of(config);
  const std::size_t size = std::filesystem::file_size(weights);
  BertGraph built{map_file(weights, size), Ort::Model({{"", 17}, {kFusedOperators, 1}})};
  GraphWriter writer({static_cast<char*>(built.mapping.get()), size}, family, config.value("layer_norm_eps", 1e-12F));

  std::vector<Ort::ValueInfo> inputs;
  const auto look_up = [&](const char* table, const char* ids) {
    inputs.push_back(port(ids, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64, 2));
    return writer.look_up(table, ids);
  };
  std::string words = look_up("word", "input_ids");
  if (&family == &kFamilies.front()) words = writer.node("Add", {words, look_up("token_type", "token_type_ids")});
  const std::string embedded = writer.norm_of_sum(words, look_up("position", "position_ids"), "embeddings.LayerNorm");
  const std::string shape = writer.node("Shape", {words});
  std::string states = writer.node("Flatten", {embedded}, {"axis", 2});
  for (int place = 0; place < config.at(family.layers).get<int>(); ++place)
    states = writer.layer(states, shape, place, config.at(family.heads));

  std::vector<Ort::ValueInfo> outputs;
  outputs.push_back(port(states, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, 2));
  writer.graph.SetInputs(inputs);
  writer.graph.SetOutputs(outputs);
  built.model.AddGraph(writer.graph);
  return built;
}

}  // namespace ledgerwood
