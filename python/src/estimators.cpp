#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <optional>

#include "binding.h"
#include "ledgerwood/analysis/remote/typed_options.h"
#include "ledgerwood/io/read.h"
#include "ledgerwood/verbs/arrays/estimator.h"
#include "ledgerwood/verbs/verb.h"

namespace ledgerwood::python {
namespace {

using AnyMatrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using NamesAndCategories = std::vector<std::pair<std::string, std::vector<std::string>>>;

// Fewer rows are scored in less time than a thread takes to start.
constexpr std::size_t kRowsForThreads = 128;

ArrayView view_of(const AnyMatrix& matrix) {
  const bool single = matrix.dtype() == nb::dtype<float>();
  if (!single && matrix.dtype() != nb::dtype<double>()) throw nb::type_error("the matrix must be float32 or float64");
  return {matrix.data(), single, matrix.shape(0), matrix.shape(1), matrix.stride(0), matrix.stride(1)};
}

template <class T>
std::vector<T> copy_of(const Vector<T>& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

template <class T>
nb::ndarray<nb::numpy, T> new_array(std::initializer_list<std::size_t> shape) {
  std::size_t size = 1;
  for (const std::size_t length : shape) size *= length;
  T* values = new T[size];
  return {values, shape, nb::capsule(values, [](void* kept) noexcept { delete[] static_cast<T*>(kept); })};
}

template <class T, class From>
nb::ndarray<nb::numpy, T> array_from(const std::vector<From>& values) {
  auto array = new_array<T>({values.size()});
  std::ranges::copy(values, array.data());
  return array;
}

LabelledArray labelled(const AnyMatrix& matrix, const NamesAndCategories& columns, const Vector<double>& target,
                       const std::vector<std::string>& classes) {
  LabelledArray rows{.array = view_of(matrix), .target = copy_of(target), .classes = classes};
  for (const auto& [name, categories] : columns)
    rows.inputs.push_back({.name = name, .source = name, .categories = categories});
  return rows;
}

void score_rows(std::size_t rows, int threads, const std::function<void(const Context&)>& work) {
  if (rows >= kRowsForThreads)
    return run_interruptibly([&](const Observer& observer) { work(Context(threads, 0, observer)); });
  const Context context(1);
  {
    const nb::gil_scoped_release released;
    work(context);
  }
  for (const std::string& notice : context.notices()) log_notice(notice);
}

Estimator fit_estimator(const std::string& recipe, const AnyMatrix& matrix, const NamesAndCategories& columns,
                        const Vector<double>& target, const std::vector<std::string>& classes,
                        const Vector<double>& weights, const Vector<std::int32_t>& firms, int threads,
                        std::uint64_t seed) {
  LabelledArray rows = labelled(matrix, columns, target, classes);
  rows.weights = copy_of(weights);
  rows.firms = copy_of(firms);
  std::optional<Estimator> fitted;
  run_interruptibly([&](const Observer& observer) {
    fitted = Estimator::fit(Json::parse(recipe), rows, Context(threads, seed, observer));
  });
  return std::move(*fitted);
}

nb::ndarray<nb::numpy, double> scores_of(const Estimator& estimator, const AnyMatrix& matrix, int threads, bool raw) {
  const ArrayView view = view_of(matrix);
  auto scores = new_array<double>({view.rows, raw ? estimator.outputs() : estimator.predictions()});
  score_rows(view.rows, threads, [&](const Context& context) {
    const std::span out(scores.data(), scores.size());
    raw ? estimator.raw_scores(view, out, context) : estimator.predict(view, out, context);
  });
  return scores;
}

nb::tuple contributions_of(const Estimator& estimator, const AnyMatrix& matrix, int threads) {
  const ArrayView view = view_of(matrix);
  auto values = new_array<double>({view.rows, view.columns, estimator.outputs()});
  std::vector<double> bases;
  score_rows(view.rows, threads,
             [&](const Context& context) { bases = estimator.explain(view, {values.data(), values.size()}, context); });
  return nb::make_tuple(values, bases);
}

Outcome export_estimator(const Estimator& estimator, const std::string& options) {
  Outcome outcome;
  run_interruptibly([&](const Observer& observer) {
    const Context context(1, 0, observer);
    outcome = Outcome::of(
        export_subject(estimator.subject(), options_from<ExportOptions>(Json::parse(options)), context), context);
  });
  return outcome;
}

nb::tuple invent(const std::string& recipe, const AnyMatrix& matrix, const NamesAndCategories& columns,
                 const Vector<double>& target, const std::vector<std::string>& classes, int threads,
                 std::uint64_t seed) {
  const LabelledArray rows = labelled(matrix, columns, target, classes);
  Dataset added;
  run_interruptibly([&](const Observer& observer) {
    added = invented_rows(Json::parse(recipe), rows, Context(threads, seed, observer));
  });
  auto by_column = new_array<float>({columns.size(), added.rows()});
  for (float* out = by_column.data(); const Input& input : added.inputs.columns)
    out = std::ranges::copy(input.view(), out).out;
  return nb::make_tuple(by_column, array_from<std::int64_t>(added.target));
}

nb::list splits(nb::handle keys, const Vector<double>& events, const std::string& options, std::uint64_t seed) {
  void* stream = arrow_stream(keys);
  std::vector<Trial> trials;
  run_interruptibly([&](const Observer& observer) {
    const Context context(1, seed, observer);
    trials = panel_splits(read_arrow_stream(stream, "groups", context), copy_of(events), Json::parse(options), context);
  });
  nb::list pairs;
  for (const Trial& trial : trials)
    pairs.append(nb::make_tuple(array_from<std::int64_t>(trial.train), array_from<std::int64_t>(trial.test)));
  return pairs;
}

}  // namespace

void bind_estimators(nb::module_& module) {
  nb::class_<Estimator>(module, "Estimator")
      .def_static("fit", fit_estimator)
      .def("scores", scores_of)
      .def("contributions", contributions_of)
      .def("export", export_estimator)
      .def("__getstate__",
           [](const Estimator& estimator) {
             const std::string saved = estimator.save();
             return nb::bytes(saved.data(), saved.size());
           })
      .def("__setstate__", [](Estimator& estimator, const nb::bytes& saved) {
        new (&estimator) Estimator(Estimator::load({saved.c_str(), saved.size()}));
      });
  module.def("invent", invent);
  module.def("splits", splits);
}

}  // namespace ledgerwood::python
