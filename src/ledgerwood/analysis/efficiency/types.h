// Performance types: BIRCH groups the banks by their five factors, and a rule names each group.
//
// The rule is a reconstruction of Wei, Ye and Zhang (2021) from their prose. Types are relative to the sample.
#pragma once

#include "ledgerwood/analysis/efficiency/placer.h"
#include "ledgerwood/cluster/birch.h"
#include "ledgerwood/evaluate/bootstrap.h"

namespace ledgerwood {

enum class BankType : std::uint8_t { sueci, tpei, dpcl, sutecl, unclassified };

struct TypeName {
  const char* code;
  const char* title;
  const char* meaning;
};

inline constexpr std::array kTypes = {
    TypeName{"SuECI", "Sustainable efficiency improved",
             "These banks are catching up with best practice, mostly by gathering deposits and keeping loans sound. "
             "Their gains do not rest on income alone."},
    TypeName{"TPEI", "Traditional, purely economic improvement",
             "These banks are ahead on the strength of income from their inputs. Check that deposits and loan quality "
             "keep pace."},
    TypeName{"DPCL", "Dynamic progress limited",
             "Once deposits and bad loans count, best practice among banks like these has moved more slowly than "
             "elsewhere. Look at funding and loan quality before costs."},
    TypeName{"SuTECL", "Sustainable technical efficiency limited",
             "These banks are falling behind the best of their own size. Look at how they use their inputs, starting "
             "from their peers."},
    TypeName{
        "unclassified", "No clear type",
        "No rule fits: these banks move much as the average bank does, or differ in scale or plain progress alone."}};

inline const TypeName& name_of(BankType type) { return kTypes[static_cast<std::size_t>(type)]; }

// The profile is centred on the average bank. A difference within the margin counts as none.
BankType type_of(const Profile& profile, double margin);

struct TypeOptions {
  void declare(OptionSet& options);

  BirchOptions birch;
  double margin = 0.005;
  std::string groups;
};

// How often one way of placing held-out banks is right. The first of a list is the booster.
struct Agreement {
  std::string name;
  std::string title;
  Estimate share;
  Estimate lead;  // the booster's, over this
  double adjusted_rand = kMissing;
};

struct BankCluster {
  std::size_t banks = 0;
  Profile profile{};
  BankType type;
};

// Vectors follow `members`.
struct Types {
  BankType type(std::size_t member) const { return clusters[cluster[member]].type; }
  bool borderline(std::size_t member) const { return !held_out.empty() && held_out[member] != type(member); }

  Rows members;  // the panel's firms that have factors
  Profile centre{};
  std::vector<Profile> profiles;  // less the centre
  std::vector<int> cluster;
  std::vector<BankCluster> clusters;
  Placer placer;
  std::vector<BankType> held_out;  // by a booster that had not seen the bank; empty if there are too few banks
  std::vector<Agreement> placement;
  std::vector<Agreement> against_groups;  // empty without reference groups
};

Types find_types(const Banks& banks, const std::vector<FiveFactors>& factors, const TypeOptions& options,
                 const Learner& booster, const Context& context);
// A row for each of the panel's firms.
Table type_table(const Banks& banks, const Types& types, double margin);

}  // namespace ledgerwood
