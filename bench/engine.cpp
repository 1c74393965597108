// Times one learner on arrays that the Python benchmarks write, so that no file parsing is counted.
//
//   ledgerwood-bench FOLDER COLUMNS CLASSES THREADS EXPLAINED_ROWS LEARNER [KEY=VALUE...] [--OPTION=VALUE...]
//
// FOLDER holds train.f32 and test.f32, by column, and target.f64. Predictions go to predictions.f64.
// OPTION is a pipeline option. The LEARNER "none" times the pipeline's steps alone, "isolation" the isolation forest,
// and "birch" the clustering of the training rows, whose labels are its predictions.
#include <hwy/targets.h>

#include <chrono>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <ranges>

#include "ledgerwood/analysis/recipe.h"
#include "ledgerwood/cluster/birch.h"
#include "ledgerwood/learn/isolation_forest.h"
#include "ledgerwood/model/pipeline.h"

namespace ledgerwood {
namespace {

template <class T>
std::vector<T> read_array(const std::filesystem::path& file) {
  std::vector<T> values(std::filesystem::file_size(file) / sizeof(T));
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
  return values;
}

Inputs read_inputs(const std::filesystem::path& file, std::size_t columns) {
  const std::vector<float> values = read_array<float>(file);
  Inputs inputs{.rows = values.size() / columns};
  for (const auto column : values | std::views::chunk(inputs.rows)) {
    inputs.columns.push_back(Input::of_numbers(std::to_string(inputs.columns.size()), {column.begin(), column.end()}));
  }
  return inputs;
}

double seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double processor_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void prepare(Dataset data, const RecipeOptions& recipe, const Context& context) {
  for (const Preparation& step : preparation_of(recipe)) data = transformed(data, *step(data, context), context);
  resample(data, recipe.resampling, context);
}

std::vector<double> birch_labels(const Inputs& inputs, const Context& context) {
  std::vector<double> points;
  for (std::size_t row = 0; row < inputs.rows; ++row) {
    for (const Input& input : inputs.columns) points.push_back(input.view()[row]);
  }
  return {std::from_range, birch(points, inputs.columns.size(), {}, context).labels};
}

void run(const std::vector<std::string>& args) {
  if (std::getenv("LEDGERWOOD_BENCH_AVX2") != nullptr) hwy::DisableTargets(HWY_AVX2 - 1);
  const std::filesystem::path folder = args.at(0);
  const std::size_t columns = std::stoul(args.at(1));
  const Dataset data{read_inputs(folder / "train.f32", columns), read_array<double>(folder / "target.f64"),
                     std::stoi(args.at(2))};
  const Inputs test = read_inputs(folder / "test.f32", columns);
  const Inputs explained = test.take(all_rows(std::min<std::size_t>(test.rows, std::stoul(args.at(4)))));
  const Context context(std::stoi(args.at(3)));
  RecipeOptions recipe{.learner = args.at(5), .calibration = RecipeOptions::Calibration::none};
  OptionSet options;
  recipe.declare(options);
  for (const std::string& arg : std::span(args).subspan(6)) {
    const std::size_t equals = arg.find('=');
    arg.starts_with("--") ? options.set(arg.substr(2, equals - 2), arg.substr(equals + 1)) : options.set("set", arg);
  }

  ModelPtr model;
  std::vector<double> predictions;
  Json times;
  const auto fit = [&] {
    if (recipe.learner == "none") return prepare(data, recipe, context);
    if (recipe.learner == "birch") return predictions.assign_range(birch_labels(data.inputs, context));
    model = recipe.learner == "isolation" ? fit_isolation_forest(data.inputs, context)
                                          : build_learner(recipe)->fit(data, context);
  };
  // Peers are timed in a warm process, and a very short fit would otherwise be mostly first touches of memory.
  times["fit_cpu"] = processor_seconds([&] { times["fit"] = seconds(fit); });
  for (int again = 0; again < 4 && times["fit"] < 0.03; ++again)
    times["fit"] = std::min(times["fit"].get<double>(), seconds(fit));
  const auto score = [&] { predictions = model ? model->predict(test, context) : predictions; };
  times["score_cpu"] = processor_seconds([&] { times["score"] = seconds(score); });
  if (explained.rows > 0) times["explain"] = seconds([&] { model->explain(explained, 0, context); });
  std::ofstream(folder / "predictions.f64", std::ios::binary)
      .write(reinterpret_cast<const char*>(predictions.data()), predictions.size() * sizeof(double));
  std::cout << times << '\n';
}

}  // namespace
}  // namespace ledgerwood

int main(int argc, char** argv) {
  try {
    ledgerwood::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
