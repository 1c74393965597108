// The choice of model: its options, their defaults, and which of them go together.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "ledgerwood/analysis/efficiency/levels.h"
#include "ledgerwood/base/error.h"

namespace ledgerwood {
namespace {

void refuse_if(bool clash, std::string_view message) {
  if (clash) throw InputError("{}", message);
}

}  // namespace

void LevelOptions::declare(OptionSet& options) {
  options.choice("model", model, {"auto", "radial", "sbm", "directional", "range", "fdh", "dynamic"},
                 "The measure. Auto is radial, or SBM with a bad output. Range is the direction that allows losses.");
  options.choice("rts", returns, {"crs", "vrs", "nirs", "ndrs"},
                 "Returns to scale: constant, variable, non-increasing or non-decreasing.");
  options.choice("orientation", orientation, {"input", "output", "none", "auto"},
                 "What is to improve. Auto is the inputs for radial and FDH, and everything for the others.");
  options.flag("super", super, "Score each bank against the others alone, which ranks those on the frontier.");
  options.flag("pooled", pooled, "Score against one frontier of all periods, instead of each period's own.");
  options.text("reference", reference, "A file of the banks that make the frontier, with the same columns.");
  options.text("reference_where", reference_where, "A test that the rows which make the frontier must pass.");
  options.choice("slacks", slacks, {"relative", "sum"},
                 "What targets maximise once the score is fixed: slacks as shares, or their sum as in the textbooks.");
  options.choice("disposal", disposal, {"weak", "free"},
                 "For the directional model: whether bad outputs can fall only with good ones.");
  options.list("link", links,
               "For the dynamic model, whether each carry-over is good, bad, free or fixed. Good if not given.");
  options.integer("bootstrap", bootstrap.draws, 0, 100'000,
                  "Draws for intervals on radial scores and Malmquist indices. 2000 is usual.");
  options.number("level", bootstrap.level, 0.5, 0.999, "The share that those intervals are to cover.");
}

LevelOptions LevelOptions::settled(const FigureOptions& figures) const {
  LevelOptions own = *this;
  if (model == Kind::automatic) own.model = figures.bad.empty() && orientation != Aim::none ? Kind::radial : Kind::sbm;
  const bool one_sided = own.model == Kind::radial || own.model == Kind::fdh;
  if (orientation == Aim::automatic) own.orientation = one_sided ? Aim::input : Aim::none;
  if (figures.bad.empty() || own.model != Kind::directional) own.disposal = Disposal::free;
  if (links.size() <= 1) own.links.assign(figures.carry.size(), links.empty() ? "good" : links[0]);

  refuse_if(one_sided && orientation == Aim::none,
            "That --model moves either inputs or outputs. For both at once, use --model sbm or directional.");
  refuse_if((model == Kind::range || model == Kind::fdh) && returns != ReturnsToScale::vrs,
            "That --model is defined under variable returns alone. Leave out --rts.");
  refuse_if(super && has_reference(),
            "--super leaves each bank out of its own frontier, so it takes no reference set.");
  refuse_if(super && own.disposal == Disposal::weak && returns != ReturnsToScale::crs,
            "--super with weak disposal needs --rts crs. Add that, or --disposal free.");
  refuse_if(model == Kind::dynamic && (super || pooled || has_reference()),
            "--model dynamic scores whole histories, so it takes no --super, --pooled or reference set.");
  refuse_if(model == Kind::dynamic && figures.carry.empty(),
            "--model dynamic links periods. Name the link with --carry.");
  refuse_if(model != Kind::dynamic && !links.empty(), "--link is for --model dynamic. Add that, or leave it out.");
  refuse_if(own.link_kinds().size() != figures.carry.size(), "Give --link one word, or one for each --carry.");
  refuse_if(bootstrap.draws > 0 && bootstrap.draws < 50, "--bootstrap takes at least 50 draws, and 2000 is usual.");
  return own;
}

DeaMethod LevelOptions::method() const {
  using enum DeaMeasure;
  constexpr std::array kMeasures = {radial, radial, sbm, directional, directional, fdh, sbm};
  return {kMeasures[std::to_underlying(model)],
          returns,
          static_cast<Orientation>(orientation),
          slacks,
          model == Kind::range,
          disposal == Disposal::weak};
}

std::vector<LinkKind> LevelOptions::link_kinds() const {
  std::vector<LinkKind> kinds(links.size());
  for (std::size_t i = 0; i < links.size(); ++i) {
    OptionSet word;
    word.choice("link", kinds[i], {"good", "bad", "free", "fixed"}, "");
    word.set("link", links[i]);
  }
  return kinds;
}

std::string LevelOptions::description() const {
  constexpr std::array kModels = {"",
                                  "the radial measure",
                                  "the slacks-based measure (SBM)",
                                  "the directional distance",
                                  "the range directional measure",
                                  "the free disposal hull (FDH)",
                                  "the dynamic slacks-based measure"};
  constexpr std::array kAims = {"input-oriented", "output-oriented", "non-oriented"};
  constexpr std::array kReturns = {"constant", "variable", "non-increasing", "non-decreasing"};
  return fmt::format("{}, {}, under {} returns to scale{}", kModels[std::to_underlying(model)],
                     kAims[std::to_underlying(orientation)], kReturns[std::to_underlying(returns)],
                     super ? ", with super-efficiency" : "");
}

}  // namespace ledgerwood
