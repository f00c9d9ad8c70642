// The features of a schedule, and XGBoost's trees over them.

#include "tuning/cost_model.h"

#include <cmath>

#include "xgboost/c_api.h"

namespace tir::tuning {
namespace {

constexpr int kRounds = 40;
constexpr float kWeightOfSimilar = 0.1;
constexpr std::pair<const char *, const char *> kSettings[] = {
    {"max_depth", "5"},          {"eta", "0.2"},        {"min_child_weight", "0.2"},
    {"colsample_bynode", "0.7"}, {"base_score", "0.5"}, {"nthread", "1"},
    {"verbosity", "0"}};

std::shared_ptr<void> makeMatrix(const std::vector<float> &features, size_t rows) {
  DMatrixHandle matrix = nullptr;
  XGDMatrixCreateFromMat(features.data(), rows, features.size() / rows, NAN, &matrix);
  return {matrix, XGDMatrixFree};
}

} // namespace

/// Trees cannot multiply, so they are given each tile's waste, and the product of all tiles.
void CostModel::addFeatures(const Choices &choices, bool isOwn,
                            std::vector<float> &features) const {
  double volume = 1, use = 1;
  for (const auto &[name, knob] : space) {
    auto chosen = choices.find(name);
    double value = chosen == choices.end() ? NAN : double(chosen->second);
    features.push_back(float(value));
    if (knob.extent == 0)
      continue;
    double filled =
        isOwn && value > 0 ? knob.extent / (std::ceil(knob.extent / value) * value) : NAN;
    features.push_back(float(filled));
    use *= std::isnan(filled) ? 1 : filled;
    if (name.ends_with(".rows") || name.ends_with(".columns") || name.ends_with(".vectors"))
      volume *= value > 0 ? value : 1;
  }
  features.insert(features.end(), {float(volume), float(use), float(isOwn)});
}

CostModel::CostModel(const Space &space, llvm::ArrayRef<Trial> own, llvm::ArrayRef<Trial> similar,
                     int64_t seed)
    : space(space) {
  std::vector<float> features, labels, weights;
  for (bool isOwn : {true, false}) {
    for (const Trial &trial : isOwn ? own : similar) {
      addFeatures(trial.choices, isOwn, features);
      labels.push_back(float(trial.speedup));
      // What matters is the order of the fast ones.
      weights.push_back((0.2f + labels.back()) * (isOwn ? 1 : kWeightOfSimilar));
    }
  }
  std::shared_ptr<void> matrix = makeMatrix(features, labels.size());
  DMatrixHandle handle = matrix.get();
  XGDMatrixSetFloatInfo(handle, "label", labels.data(), labels.size());
  XGDMatrixSetFloatInfo(handle, "weight", weights.data(), weights.size());
  BoosterHandle created = nullptr;
  XGBoosterCreate(&handle, 1, &created);
  booster = {created, XGBoosterFree};
  for (auto [name, value] : kSettings)
    XGBoosterSetParam(created, name, value);
  XGBoosterSetParam(created, "seed", std::to_string(seed).c_str());
  for (int round = 0; round < kRounds; ++round)
    XGBoosterUpdateOneIter(created, round, handle);
}

std::vector<float> CostModel::predict(llvm::ArrayRef<Choices> candidates) const {
  std::vector<float> features, scores(candidates.size());
  for (const Choices &choices : candidates)
    addFeatures(choices, /*isOwn=*/true, features);
  bst_ulong count = 0;
  const float *predicted = nullptr;
  if (!candidates.empty() &&
      XGBoosterPredict(booster.get(), makeMatrix(features, candidates.size()).get(),
                       /*option_mask=*/0,
                       /*ntree_limit=*/0, /*training=*/0, &count, &predicted) == 0 &&
      count == scores.size())
    scores.assign(predicted, predicted + count);
  return scores;
}

} // namespace tir::tuning
