#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <sstream>

#include "binding.h"
#include "ledgerwood/analysis/remote/portable.h"
#include "ledgerwood/analysis/remote/typed_options.h"
#include "ledgerwood/analysis/supervised/fitted_model.h"
#include "ledgerwood/io/read.h"
#include "ledgerwood/verbs/verb.h"

namespace ledgerwood::python {
namespace {

nb::bytes bytes_of(std::string_view contents) { return nb::bytes(contents.data(), contents.size()); }

// The array keeps the table alive.
template <class T>
nb::object array_of(const std::vector<T>& values, const nb::capsule& owner) {
  return nb::ndarray<nb::numpy, const T, nb::ndim<1>>(values.data(), {values.size()}, owner).cast();
}

nb::list columns_of(const std::shared_ptr<const Table>& table, const Outcome& outcome) {
  using Kept = std::pair<std::shared_ptr<const Table>, std::shared_ptr<const void>>;
  const nb::capsule owner(new Kept(table, outcome.owner), [](void* kept) noexcept { delete static_cast<Kept*>(kept); });
  nb::list columns;
  for (const Column& column : table->columns) {
    nb::list levels;
    for (const std::string& level : column.levels) levels.append(text_of(level));
    const bool text = column.kind == Column::Kind::text;
    const char* kind = text ? "text" : column.kind == Column::Kind::date ? "date" : "number";
    columns.append(nb::make_tuple(text_of(column.name), kind,
                                  text ? array_of(column.codes, owner) : array_of(column.numbers, owner), levels));
  }
  return columns;
}

const OutputFile& file_named(const Outcome& outcome, const std::string& name) {
  const auto found = std::ranges::find(outcome.files, name, &OutputFile::name);
  if (found == outcome.files.end()) throw nb::key_error(name.c_str());
  return *found;
}

// `remote` outlives the run, and is not called after it.
Workers workers_of(nb::handle remote) {
  if (remote.is_none()) return {};
  const auto run = [remote](const std::string& task) {
    const nb::gil_scoped_acquire held;
    const auto answer = nb::cast<nb::bytes>(remote.attr("run")(bytes_of(task)));
    return std::string(answer.c_str(), answer.size());
  };
  return {run, nb::cast<std::size_t>(remote.attr("slots"))};
}

// Each source is a path, or a name with either bytes or an Arrow stream.
Outcome run_verb(const std::string& verb, const nb::list& sources, const std::filesystem::path& config,
                 const std::string& options, nb::handle remote) {
  Job job(find_verb(verb));
  job.configure(config, typed_options(Json::parse(options), job.options()));
  std::vector<InputFile> files;
  std::vector<void*> streams(sources.size());
  for (const nb::handle source : sources) {
    if (!nb::isinstance<nb::tuple>(source)) {
      files.push_back({nb::cast<std::filesystem::path>(source)});
    } else if (nb::bytes contents; nb::try_cast(source[1], contents)) {
      files.push_back(InputFile::of_bytes(nb::cast<std::string>(source[0]), {contents.c_str(), contents.size()}));
    } else {
      streams[files.size()] = arrow_stream(source[1]);
      files.push_back({nb::cast<std::string>(source[0])});
    }
  }
  const Workers workers = workers_of(remote);
  Outcome outcome;
  const auto work = [&](Observer observer) {
    if (job.quiet()) observer.notice = nullptr;
    const Context context = job.context(std::move(observer), workers);
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (streams[i] != nullptr) files[i] = InputFile::of_table(read_arrow_stream(streams[i], files[i].path, context));
    }
    outcome = job.run(files, context);
    if (!job.out().empty()) outcome.save(job.out());
  };
  run_interruptibly(work, [&] {
    if (!remote.is_none()) remote.attr("stop")();
  });
  return outcome;
}

nb::list describe_options(const std::string& verb) {
  Job job(find_verb(verb));
  nb::list described;
  for (const Option& option : job.options().all())
    described.append(nb::make_tuple(option.name, option.accepts, option.value().dump(), option.help));
  return described;
}

void restore_outcome(Outcome* outcome, const std::string& summary, const nb::dict& contents) {
  new (outcome) Outcome{summary};
  for (const auto [name, value] : contents) {
    const auto bytes = nb::cast<nb::bytes>(value);
    outcome->files.push_back({nb::cast<std::string>(name),
                              [kept = std::string(bytes.c_str(), bytes.size())](std::ostream& out) { out << kept; }});
  }
}

void bind_outcome(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def("__init__", restore_outcome)
      .def_prop_ro("summary", [](const Outcome& outcome) { return text_of(outcome.summary); })
      .def_prop_ro("files",
                   [](const Outcome& outcome) {
                     nb::dict is_table;
                     for (const OutputFile& file : outcome.files) is_table[file.name.c_str()] = bool{file.table};
                     return is_table;
                   })
      .def("contents",
           [](const Outcome& outcome, const std::string& name) {
             const OutputFile& file = file_named(outcome, name);
             std::ostringstream contents;
             run_interruptibly([&](const Observer&) { file.write(contents); });
             return bytes_of(contents.view());
           })
      .def("columns", [](const Outcome& outcome,
                         const std::string& name) { return columns_of(file_named(outcome, name).table(), outcome); })
      .def("save", [](const Outcome& outcome, const std::filesystem::path& folder) {
        run_interruptibly([&](const Observer&) { outcome.save(folder); });
      });
}

}  // namespace

void bind_verbs(nb::module_& module) {
  bind_outcome(module);
  module.def("run", run_verb, nb::arg("verb"), nb::arg("sources"), nb::arg("config"), nb::arg("options"),
             nb::arg("remote").none());
  module.def("verbs", [] {
    nb::list names;
    for (const Verb& verb : verbs()) names.append(verb.name);
    return names;
  });
  module.def("options", describe_options);
  module.def("check_model", [](const std::filesystem::path& file) {
    const nb::gil_scoped_release released;
    read_model({file});
  });
  module.def("answer_task", [](const nb::bytes& task, int threads) {
    std::string answer;
    const std::string_view asked(task.c_str(), task.size());
    run_interruptibly([&](const Observer& observer) { answer = answer_task(asked, threads, observer.cancelled); });
    return bytes_of(answer);
  });
}

}  // namespace ledgerwood::python
