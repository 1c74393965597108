#include "ledgerwood/io/pieces.h"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/reader.h>

#include <algorithm>

#include "ledgerwood/base/error.h"
#include "ledgerwood/io/arrow_tables.h"
#include "ledgerwood/io/formats.h"
#include "ledgerwood/io/layout.h"
#include "ledgerwood/table/names.h"

namespace ledgerwood {
namespace {

PieceReader parquet_pieces(const std::shared_ptr<arrow::io::RandomAccessFile>& stored, const std::string& source,
                           std::size_t piece_bytes, const ReadOptions& options, const Context& context) {
  parquet::ReaderProperties by_pages;
  by_pages.enable_buffered_stream();
  by_pages.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  if (!builder.Open(stored, by_pages).ok()) return {};
  const parquet::FileMetaData& layout = *builder.raw_reader()->metadata();
  Allowance allowance(checked(stored->GetSize(), source));
  checked_parquet_rows(layout, source, allowance);
  const auto rows = static_cast<std::int64_t>(piece_bytes / sizeof(double) / std::max(1, layout.num_columns()) + 1);
  if (layout.num_rows() <= 2 * rows) return {};
  parquet::ArrowReaderProperties by_batches(context.threads() > 1);
  // Of one size, so that the last is not too short to show how it should be read.
  by_batches.set_batch_size(layout.num_rows() / (layout.num_rows() / rows + 1) + 1);
  by_batches.set_pre_buffer(false);
  const std::shared_ptr reader = checked(builder.properties(by_batches)->Build(), source);
  const std::shared_ptr batches = checked(reader->GetRecordBatchReader(), source);
  return [reader, batches, source, total = layout.num_rows(), reading = options,
          &context]() mutable -> std::optional<FilePiece> {
    const std::shared_ptr<arrow::RecordBatch> batch = checked(batches->Next(), source);
    if (batch == nullptr) return {};
    const auto table = checked(arrow::Table::FromRecordBatches({batch}), source);
    reading.rows_follow = reading.rows_before + batch->num_rows() < total;
    FilePiece piece{InputFile::of_table(table_of(*table, source, context)), reading,
                    reading.rows_before + static_cast<std::size_t>(batch->num_rows()), static_cast<std::size_t>(total)};
    reading.rows_before += batch->num_rows();
    return piece;
  };
}

class TextPieces {
 public:
  TextPieces(std::shared_ptr<arrow::io::RandomAccessFile> stored, std::string_view magic, std::string source,
             std::size_t piece_bytes, ReadOptions options, const Context& context)
      : stored_(std::move(stored)),
        stream_(stored_),
        source_(std::move(source)),
        allowance_(checked(stored_->GetSize(), source_)),
        piece_bytes_(piece_bytes),
        encoding_(std::exchange(options.encoding, "")),
        reading_(std::move(options)),
        context_(context) {
    if (const arrow::Compression::type method = compression_of(magic); method != arrow::Compression::UNCOMPRESSED) {
      codec_ = checked(arrow::util::Codec::Create(method), source_);
      stream_ = checked(arrow::io::CompressedInputStream::Make(codec_.get(), stream_), source_);
    }
  }

  // False if the text is short, is not delimited text in which a line break is one byte, or has a column a period.
  bool start() {
    read_more();
    const std::string_view opening = std::string_view(raw_).substr(0, 512);
    const std::size_t first = opening.find_first_not_of("\xef\xbb\xbf \t\r\n");
    if (ended_ || first == std::string_view::npos || opening.contains('\0') || is_statistics_file(opening) ||
        std::string_view("{[<%").contains(opening[first]))
      return false;
    decode_lines();
    const CsvHead head = csv_head(text_, source_, reading_);
    head_ = text_.substr(0, head.length);
    text_.erase(0, head.length);
    reading_.delimiter = head.delimiter;
    return std::ranges::count_if(head.names, names_period) < 2;
  }

  std::optional<FilePiece> next() {
    std::size_t length = 0;
    // Reading ahead keeps the last piece from being a footnote or a blank line alone.
    while (length == 0 && !ended_) {
      length = whole_csv_rows(text_, reading_.delimiter[0]);
      if (length == 0 && text_.size() + raw_.size() > 2 * piece_bytes_ + kLongestRow) {
        throw InputError("{}: a row after row {} never ends. Look there for a quotation mark that is not closed.",
                         source_, reading_.rows_before + 1);
      }
      read_more();
      decode_lines();
    }
    if (ended_) length = text_.size();
    if (length == 0) return {};
    const std::string_view rows = std::string_view(text_).substr(0, length);
    reading_.rows_follow = !ended_;
    FilePiece piece{InputFile::of_bytes(source_, std::string(head_).append(rows)), reading_,
                    static_cast<std::size_t>(checked(stored_->Tell(), source_)),
                    static_cast<std::size_t>(checked(stored_->GetSize(), source_))};
    reading_.rows_before += std::ranges::count(rows, '\n');
    text_.erase(0, length);
    return piece;
  }

 private:
  void read_more() {
    const std::shared_ptr<arrow::Buffer> more =
        checked(stream_->Read(static_cast<std::int64_t>(piece_bytes_)), source_);
    allowance_.take(source_, more->size());
    raw_ += std::string_view(*more);
    ended_ = std::cmp_less(more->size(), piece_bytes_);
  }

  // A character may lie across two reads, but not across two lines.
  void decode_lines() {
    const std::size_t length = ended_ ? raw_.size() : raw_.rfind(raw_.contains('\n') ? '\n' : '\r') + 1;
    text_ += decode_text({source_, std::string_view(raw_).substr(0, length)}, encoding_, context_).view;
    raw_.erase(0, length);
  }

  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::RandomAccessFile> stored_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string source_;
  Allowance allowance_;
  std::size_t piece_bytes_;
  std::string encoding_;
  ReadOptions reading_;
  const Context& context_;
  std::string raw_;   // read, and not yet decoded
  std::string text_;  // decoded, and not yet handed out
  std::string head_;
  bool ended_ = false;
};

}  // namespace

PieceReader open_in_pieces(const InputFile& file, std::size_t piece_bytes, const ReadOptions& options,
                           const Context& context) {
  std::error_code ignored;
  if (file.in_memory() || !std::filesystem::is_regular_file(file.path, ignored)) return {};
  // Whatever is wrong with the file, the reader of whole files says so.
  const std::string source = file.path.string();
  const auto stored = arrow::io::ReadableFile::Open(source);
  if (!stored.ok()) return {};
  const std::string magic = checked((*stored)->Read(4), source)->ToString();
  if (magic == "PAR1") return parquet_pieces(*stored, source, piece_bytes, options, context);
  const bool small = std::filesystem::file_size(file.path) < 2 * piece_bytes;
  if ((small && compression_of(magic) == arrow::Compression::UNCOMPRESSED) || !(*stored)->Seek(0).ok()) return {};
  const auto pieces = std::make_shared<TextPieces>(*stored, magic, source, piece_bytes, options, context);
  if (!pieces->start()) return {};
  return [pieces] { return pieces->next(); };
}

}  // namespace ledgerwood
