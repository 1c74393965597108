// What the readers that use Arrow share.
#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>
#include <arrow/util/type_fwd.h>
#include <parquet/type_fwd.h>

#include <string>
#include <string_view>

#include "ledgerwood/base/context.h"
#include "ledgerwood/base/error.h"
#include "ledgerwood/io/limits.h"
#include "ledgerwood/table/table.h"

namespace ledgerwood {

void checked(const arrow::Status& status, const std::string& source);

template <class T>
T checked(arrow::Result<T> result, const std::string& source) {
  checked(result.status(), source);
  return std::move(*result);
}

// From the file's metadata alone. Throws an InputError if its table is past a limit.
std::int64_t checked_parquet_rows(const parquet::FileMetaData& layout, const std::string& source, Allowance& allowance);

// By a file's first bytes.
arrow::Compression::type compression_of(std::string_view start);

// Its text is not yet interpreted.
Table table_of(const arrow::Table& stored, const std::string& source, const Context& context);

}  // namespace ledgerwood
