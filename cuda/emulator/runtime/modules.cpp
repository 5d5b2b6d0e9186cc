#include "cuda/emulator/runtime/modules.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {
namespace {

/// nvcc wraps a source file's code in these. A linked binary lists the files' own in `parts`.
struct FatbinWrapper {
  uint32_t magic, version;
  Word fatbin, parts;
};
struct FatbinHeader {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t bytes;
};
struct FatbinEntry {
  uint16_t kind, version;
  uint32_t header_bytes;
  uint64_t bytes;
  uint32_t compressed_bytes, options, ptx_version, architecture;
};
constexpr uint32_t kFatbinMagic = 0xBA55ED50, kLinkedVersion = 2;
constexpr uint16_t kPtxKind = 1;
constexpr size_t kLongestKernelName = 60;

/// Gives zeros for a library that has been unloaded.
template <class T>
T value_at(const Guest& guest, Word address) {
  T value{};
  return guest.read(address, {reinterpret_cast<uint8_t*>(&value), sizeof value}) ? value : T{};
}

[[noreturn]] void refuse_foreign_code() {
  throw KernelError(
      Verdict::kError,
      {{Remark::Kind::kError, 0, "this kernel was not compiled under pixelrace run, so it cannot be checked"},
       {Remark::Kind::kHint, 0,
        "Build it afresh there, as in: pixelrace run -- make clean test. The emulator cannot run machine "
        "code (SASS), "
        "which is all that prebuilt libraries and frameworks such as PyTorch have"}});
}

}  // namespace

void Modules::read_registrations(Word latest) {
  using preload::Registration;
  std::vector<std::pair<Word, Registration>> added;
  for (Word at = latest; at != 0 && known_.insert(at).second; at = added.back().second.next)
    added.emplace_back(at, value_at<Registration>(guest_, at));
  std::ranges::reverse(added);
  for (const auto& [address, each] : added) {
    if (each.kind == Registration::Kind::kBinary) {
      binaries_[address] = binary_at(each.on_host);
      continue;
    }
    const Name name{each.binary, each.on_host, guest_.text_at(each.name)};
    (each.kind == Registration::Kind::kKernel ? kernels_ : variables_)[each.on_host] = name;
    if (each.kind == Registration::Kind::kManagedVariable) binaries_[each.binary].managed.push_back(name);
  }
}

Modules::Binary Modules::binary_at(Word wrapper) {
  Binary binary;
  const auto outer = value_at<FatbinWrapper>(guest_, wrapper);
  if (outer.version != kLinkedVersion) add_file(outer.fatbin, binary);
  for (Word at = outer.parts; outer.version == kLinkedVersion && value_at<Word>(guest_, at) != 0;
       at += sizeof(Word))
    add_file(value_at<Word>(guest_, at), binary);
  return binary;
}

void Modules::add_file(Word fatbin, Binary& binary) {
  const auto header = value_at<FatbinHeader>(guest_, fatbin);
  const Word end = fatbin + header.header_bytes + header.bytes;
  for (Word at = fatbin + header.header_bytes; header.magic == kFatbinMagic && at < end;) {
    const auto entry = value_at<FatbinEntry>(guest_, at);
    if (entry.header_bytes == 0) return;
    if (entry.kind == kPtxKind && entry.compressed_bytes == 0) {
      binary.files.emplace_back(at + entry.header_bytes, entry.bytes);
      architecture_ = std::max(architecture_, static_cast<int>(entry.architecture));
      return;
    }
    at += entry.header_bytes + entry.bytes;
  }
}

std::vector<std::string> Modules::ptx_of(const Binary& binary) {
  std::vector<std::string> files;
  for (const auto& [address, bytes] : binary.files) {
    std::string& ptx = files.emplace_back(bytes, '\0');
    guest_.read(address, {reinterpret_cast<uint8_t*>(ptx.data()), ptx.size()});
    ptx.resize(std::strlen(ptx.c_str()));
    observer_.add_files_of(ptx);
  }
  return files;
}

std::pair<ModulePtr, std::vector<std::string>> Modules::code_of(const Program& kernel) {
  const auto found = std::ranges::find_if(binaries_, [&](const auto& entry) {
    return entry.second.loader != nullptr &&
           entry.second.loader->module()->find(kernel.mangled_name) == &kernel;
  });
  return {found->second.loader->module(), ptx_of(found->second)};
}

void Modules::load(Word address) {
  Binary& binary = binaries_[address];
  if (binary.loader == nullptr)
    binary.loader = std::make_unique<ModuleLoader>(linked_program(ptx_of(binary), *observer_.source()),
                                                   observer_.source(), kLimitsOfAProgram);
  if (!binary.first_region) binary.first_region = memory_.load(binary.loader->module());
  for (const Name& name : binary.managed) {
    const size_t region = region_of(name);
    if (memory_[region].residence == Residence::kManaged) continue;
    memory_.make_managed(region);
    guest_.write(name.on_host, {reinterpret_cast<const uint8_t*>(&memory_[region].address), sizeof(Word)});
    variables_[memory_[region].address] = name;
  }
}

void Modules::unload(Site site) {
  for (auto& [address, binary] : binaries_) {
    if (!binary.first_region || !binary.managed.empty()) continue;
    for (size_t index = 0; index < binary.loader->module()->variables.size(); ++index)
      memory_.free(*binary.first_region + index, site);
    binary.first_region.reset();
  }
}

const Program* Modules::kernel(Word stub) {
  const auto found = kernels_.find(stub);
  if (found == kernels_.end()) return nullptr;
  load(found->second.binary);
  ModuleLoader& loader = *binaries_[found->second.binary].loader;
  std::vector<Program>& programs = loader.module()->programs;
  const auto own = std::ranges::find(programs, found->second.mangled, &Program::mangled_name);
  if (own == programs.end()) refuse_foreign_code();
  // A frame of unoptimised code is several times as large as a card's.
  loader.lowered(own - programs.begin(), std::clamp(4 * stack_bytes, kRecursionBytes, 2 * kMostStackBytes));
  // A library's template arguments may fill a screen.
  if (const size_t open = own->name.find('<');
      own->name.size() > kLongestKernelName && open != std::string::npos)
    own->name = own->name.substr(0, open) + "<...>";
  own->require_runnable();
  return &*own;
}

size_t Modules::region_of(const Name& name) {
  const Binary& binary = binaries_[name.binary];
  const std::optional<size_t> index = binary.loader->find_variable(name.mangled);
  if (!index) refuse_foreign_code();
  return binary.first_region.value() + *index;
}

std::optional<size_t> Modules::region_of_variable(Word shadow) {
  const auto found = variables_.find(shadow);
  if (found == variables_.end()) return std::nullopt;
  load(found->second.binary);
  return region_of(found->second);
}

}  // namespace pixelrace::emu
