// Exports are written from a model's saved document, part by part. A kind of part, or a field of one, that an exporter
// does not list is refused, so that nothing new can be dropped unnoticed.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ledgerwood/analysis/supervised/schema.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/base/json.h"

namespace ledgerwood {

// All that an export is made from.
struct ExportSubject {
  std::vector<InputSpec> inputs;
  std::vector<std::string> classes;  // empty for a number
  Json model;                        // as Model::save gives it
};

// Its message is a noun phrase: "a support vector machine".
class NotExportable : public InputError {
 public:
  using InputError::InputError;
};

// `known` is separated by bars. Fields that are null or empty hold nothing to lose.
void refuse_other_fields(const Json& saved, std::string_view known);

[[noreturn]] void refuse_kind(const std::string& kind);

// Throws NotExportable if the part has a field that its kind is not known to have.
std::string checked_kind(const Json& part);

template <class Handler>
Handler handler_for(const std::map<std::string, Handler>& handlers, const Json& part) {
  const auto found = handlers.find(checked_kind(part));
  if (found == handlers.end()) refuse_kind(part.at("kind"));
  return found->second;
}

}  // namespace ledgerwood
