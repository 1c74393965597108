// `export`: a saved model in a format that other programs score.
#pragma once

#include "ledgerwood/export/saved_parts.h"
#include "ledgerwood/io/output_folder.h"

namespace ledgerwood {

struct ExportOptions {
  enum class Format : std::uint8_t { automatic, onnx, xgboost };

  void declare(OptionSet& options);

  Format format = Format::automatic;
};

struct ExportResult {
  std::string onnx;     // empty if it was not made
  std::string xgboost;  // likewise
  Json summary;
};

// Both throw an InputError that names any part which the format cannot hold.
ExportResult export_model(std::span<const InputFile> files, const ExportOptions& options, const Context& context);
ExportResult export_subject(const ExportSubject& subject, const ExportOptions& options, const Context& context);

// The files refer to the result.
std::vector<OutputFile> output_files(const ExportResult& result, const Context& context);
std::string terminal_summary(const ExportResult& result);

}  // namespace ledgerwood
