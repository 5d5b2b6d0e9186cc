// What the bytes of a LAS point record mean.
#pragma once

#include "app/io/las/header.hpp"

namespace pixelrace {

constexpr size_t kExtraDescriptorBytes = 192;
constexpr double kDegreesAScanStep = 0.006;

/// The fields that the header's extra-bytes descriptors name.
std::vector<Field> las_extra_fields(const LasHeader& header);
/// The descriptor of a field whose name has 32 bytes at most.
std::string las_descriptor_of(const Field& field);

/// `sample` holds some whole point records, from which the grid's centre is chosen.
RecordLayout las_layout(const LasHeader& header, std::string_view sample = {});

}  // namespace pixelrace
