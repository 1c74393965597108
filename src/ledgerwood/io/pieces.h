// A large CSV or Parquet file as a series of small ones, so that only one need be in memory.
#pragma once

#include <functional>
#include <optional>

#include "ledgerwood/base/context.h"
#include "ledgerwood/io/input_file.h"
#include "ledgerwood/io/read_options.h"

namespace ledgerwood {

// Whole rows, under the file's own header.
struct FilePiece {
  InputFile file;
  ReadOptions reading;  // the caller's, with what the first piece settled and this one's place in the file
  std::size_t done;     // with this piece, of `total`, in any unit
  std::size_t total;
};

// Gives each piece in turn, and then nothing.
using PieceReader = std::function<std::optional<FilePiece>()>;

// Empty if the file is small, or is of a kind that must be read whole. It refers to the context.
PieceReader open_in_pieces(const InputFile& file, std::size_t piece_bytes, const ReadOptions& options,
                           const Context& context);

}  // namespace ledgerwood
