#include "render/model/model.hpp"

#include "render/cloud/layer_builder.hpp"
#include "render/cloud/shared_system.hpp"
#include "render/core/sampling.hpp"
#include "render/model/spacing.hpp"

namespace pixelrace {

namespace {

/// The points that ranges and histograms are taken from.
constexpr size_t kPointsForTheRange = 1 << 15;

Extent extent_among(const Model& model, const std::vector<PointId>& sample) {
  std::vector<PointId> fewer;
  for (const size_t index : sample_indices(sample.size(), kPointsForTheSurvey))
    fewer.push_back(sample[index]);
  return extent_of(positions_of(*model.cloud, fewer), model.survey.stretch);
}

void check_systems(const Cloud& cloud, const NamedUnits& named) {
  std::vector<const Summary*> files;
  std::vector<std::string> labels;
  for (size_t layer = 0; layer < cloud.layers.size(); ++layer) {
    files.push_back(&cloud.layers[layer]->summary);
    labels.push_back(cloud.names[layer].label);
  }
  require_one_system(files, labels, named);
}

void add_survey(Model& model, const Model* earlier) {
  const Cloud& cloud = *model.cloud;
  if (earlier != nullptr && earlier->request.units == model.request.units) {
    model.survey = earlier->survey;
    model.sample = earlier->sample;
    return;
  }
  check_systems(cloud, model.request.units);
  std::vector<std::vector<PointId>> samples = sample_points(cloud, {kPointsForTheSurvey, kPointsForTheRange});
  const std::vector<PointId> surveyed = without_placeholders(cloud, samples[0]);
  model.survey = survey_cloud(cloud, surveyed, model.request.units);
  if (cloud.size() > 0) model.survey.spacing = typical_spacing(cloud, surveyed, model.survey.stretch);
  model.sample = without_placeholders(cloud, samples[1]);
}

void add_filters(Model& model, const Model* earlier, Progress& progress) {
  const Cloud& cloud = *model.cloud;
  const ModelRequest& request = model.request;
  model.rules = rules_of(request.filtering, cloud, model.up());
  model.columns->make_room_for(2 * model.rules.values.size());
  const bool has_same_axes = earlier != nullptr && earlier->request.up_axis == request.up_axis;
  for (const Filter& filter : request.filtering.filters) {
    const std::string field = field_meant_by(cloud, filter.field).value_or(filter.field);
    const std::span<const Histogram> known =
        has_same_axes ? earlier->histograms : std::span<const Histogram>();
    const auto found = std::ranges::find(known, field, &Histogram::field);
    model.histograms.push_back(found != known.end() ? *found
                                                    : histogram_of(cloud, field, model.sample, model.up(),
                                                                   *model.columns, progress));
  }
  if (has_same_axes && earlier->request.filtering == request.filtering &&
      earlier->request.units == request.units) {
    model.filtered = earlier->filtered;
    model.filtered_sample = earlier->filtered_sample;
    model.filtered_extent = earlier->filtered_extent;
    model.filtered_spacing = earlier->filtered_spacing;
    return;
  }
  model.filtered = narrowed(Selection(cloud), model.rules, cloud, *model.columns, progress);
  model.filtered_sample = sample_of(model.filtered, cloud, model.sample);
  const bool is_all_or_none = model.filtered.count == cloud.size() || model.filtered_sample.empty();
  model.filtered_extent = is_all_or_none ? model.survey : extent_among(model, model.filtered_sample);
  // A rare class is a scatter of dots and no surface, so points grow only so far.
  const Survey& survey = model.survey;
  model.filtered_spacing = survey.spacing;
  if (is_all_or_none || request.filtering.filters.empty()) return;
  model.filtered_spacing = std::max(
      survey.spacing,
      spacing_among(cloud, &model.filtered, model.filtered_sample, survey.stretch, 3 * survey.spacing));
}

void add_cuts(Model& model, const Model* earlier, Progress& progress) {
  const Cloud& cloud = *model.cloud;
  const ModelRequest& request = model.request;
  Rules cuts;
  if (request.profile.cuts())
    add_rules(model.section.emplace(request.profile, model.survey, model.up()), cuts);
  if (request.clip.cuts()) add_rules(request.clip, {request.clip, cloud, model.survey, model.up()}, cuts);
  model.rules.places.insert(model.rules.places.end(), cuts.places.begin(), cuts.places.end());
  ModelRequest recoloured = earlier != nullptr ? earlier->request : ModelRequest();
  recoloured.colouring = request.colouring;
  if (earlier != nullptr && recoloured == request) {
    model.shown = earlier->shown;
    model.framed = earlier->framed;
    return;
  }
  model.shown = narrowed(model.filtered, cuts, cloud, *model.columns, progress);
  const bool is_all_or_none = model.shown.count == model.filtered.count || model.shown.count == 0;
  model.framed = is_all_or_none ? model.filtered_extent
                                : extent_among(model, sample_of(model.shown, cloud, model.sample));
}

void add_tiles(Model& model) {
  const Cloud& own = *model.cloud;
  for (size_t tile = 0; tile < own.tiles.size(); ++tile) {
    ClusterArrays& clusters = model.tiles.emplace_back(model.paint.apply(own, tile)).clusters;
    clusters.masks = model.shown.tiles[tile].masks.as<LeafMask>();
    if (model.shown.tiles[tile].count == 0) clusters.group_count = 0;
  }
}

}  // namespace

ModelRequest::ModelRequest(const Scene& scene)
    : colouring(scene.colours_by_depth() ? Colouring{.tints = scene.colouring.tints} : scene.colouring),
      up_axis(scene.camera.up_axis),
      filtering(scene.filtering),
      units(scene.units),
      clip(scene.clip.cuts() ? scene.clip : Clip()),
      profile(scene.profile.cuts() ? scene.profile : Profile()),
      is_on_paper(scene.camera.plan.is_on) {}

void ModelRequest::impose_on(Scene& scene) const {
  const ModelRequest wanted(scene);
  if (wanted.colouring != colouring) scene.colouring = colouring;
  scene.camera.up_axis = up_axis;
  scene.filtering = filtering;
  scene.units = units;
  scene.camera.plan.is_on = is_on_paper;
  if (wanted.clip != clip && clip.cuts()) scene.clip = clip;
  if (wanted.clip != clip) scene.clip.is_on = clip.cuts();
  if (wanted.profile != profile && profile.cuts()) scene.profile = profile;
  if (wanted.profile != profile) scene.profile.is_on = profile.cuts();
}

glm::dvec3 Model::up(UpAxis axis) const {
  if (axis == UpAxis::kAuto) return survey.up;
  glm::dvec3 unit{0};
  unit[(static_cast<int>(axis) - 1) % 3] = axis >= UpAxis::kMinusX ? -1 : 1;
  return unit;
}

ModelPtr prepare(CloudPtr cloud, const ModelRequest& request, Progress& progress, const Model* earlier) {
  auto model = std::make_shared<Model>();
  model->cloud = std::move(cloud);
  model->request = request;
  model->columns = earlier != nullptr ? earlier->columns : std::make_shared<ColumnCache>();
  if (earlier != nullptr && earlier->cloud != model->cloud) earlier = nullptr;
  add_survey(*model, earlier);
  add_filters(*model, earlier, progress);
  add_cuts(*model, earlier, progress);

  const Cloud& own = *model->cloud;
  model->paint = choose_paint({own, model->filtered_sample.empty() ? model->sample : model->filtered_sample,
                               *model->columns, earlier != nullptr ? &earlier->paint : nullptr},
                              request.colouring, model->up(), progress);
  if (request.is_on_paper) model->paint.no_colour = kNoValue;
  add_tiles(*model);
  return model;
}

ModelPtr prepare_for_depths(CloudPtr cloud, const ModelRequest& request, size_t sample_size,
                            Progress& progress) {
  auto model = std::make_shared<Model>();
  model->cloud = std::move(cloud);
  model->request = request;
  const Cloud& own = *model->cloud;
  check_systems(own, request.units);
  model->columns = std::make_shared<ColumnCache>();
  model->sample = without_placeholders(own, sample_points(own, {sample_size})[0]);
  model->survey = survey_cloud(own, model->sample, request.units);
  add_filters(*model, nullptr, progress);
  add_cuts(*model, nullptr, progress);
  model->paint.tints.resize(own.layers.size(), kNoTint);
  add_tiles(*model);
  return model;
}

CloudPtr build_cloud(PieceSource source, bool on_gpu, Progress& progress) {
  BuildContext context(on_gpu, progress);
  LayerBuilder builder(context, 0, true);
  const auto memory = std::make_shared<Store>();
  builder.build(std::move(source), memory);
  context.pool.finish();
  if (builder.failure()) std::rethrow_exception(builder.failure());
  return std::make_shared<Cloud>(std::vector{builder.layer()}, memory);
}

}  // namespace pixelrace
