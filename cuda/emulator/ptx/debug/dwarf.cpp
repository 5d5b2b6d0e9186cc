// Reads as much of DWARF 2 as NVIDIA's compilers write. The numbers are those of the standard's chapter 7.
#include <algorithm>

#include "cuda/emulator/ptx/debug/debug_info.hpp"

namespace pixelrace::emu {
namespace {

// clang-format off
enum Tag : uint8_t {
  kArrayTag = 0x01, kClassTag = 0x02, kEnumTag = 0x04, kParameterTag = 0x05, kMemberTag = 0x0D, kPointerTag = 0x0F,
  kReferenceTag = 0x10, kStructTag = 0x13, kTypedefTag = 0x16, kUnionTag = 0x17, kInheritanceTag = 0x1C,
  kSubrangeTag = 0x21, kBaseTag = 0x24, kConstTag = 0x26, kFunctionTag = 0x2E, kVariableTag = 0x34,
  kVolatileTag = 0x35, kRestrictTag = 0x37, kRvalueTag = 0x42
};
enum Attribute : uint16_t {
  kLocation = 0x02, kName = 0x03, kByteSize = 0x0B, kBitOffset = 0x0C, kBitSize = 0x0D, kLowPc = 0x11,
  kAbstractOrigin = 0x31, kCount = 0x37, kMemberLocation = 0x38, kFile = 0x3A, kLine = 0x3B, kEncoding = 0x3E,
  kSpecification = 0x47, kType = 0x49, kLinkageName = 0x2007
};
// clang-format on
constexpr Word kPlusConstant = 0x23, kInRegister = 0x90;
constexpr int kDeepestEntry = 100;

[[noreturn]] void refuse_debug_info() { refuse(0, "the machine cannot read this PTX's debug information"); }

struct SectionReader {
  const Section& section;
  size_t at = 0;

  Word fixed(size_t bytes) {
    if (bytes > section.bytes.size() - std::min(at, section.bytes.size())) refuse_debug_info();
    Word value = 0;
    std::memcpy(&value, &section.bytes[std::exchange(at, at + bytes)], bytes);
    return value;
  }
  Word leb128(bool is_signed = false) {
    Word value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const Word byte = fixed(1);
      value |= (byte & 127) << shift;
      if (byte < 128) return is_signed && byte >= 64 && shift < 57 ? value | ~Word{0} << (shift + 7) : value;
    }
    refuse_debug_info();
  }
};

/// A location is reduced to its register, or to the symbol that it starts from and the constant that it adds.
struct AttributeValue {
  Word number = 0;
  std::string text, register_name;
  /// The number is an offset into the section of location lists.
  bool is_a_list = false;
};

AttributeValue read_location(SectionReader& in, Word bytes) {
  const size_t end = in.at + std::min<Word>(bytes, in.section.bytes.size());
  AttributeValue value;
  if (const auto symbol = in.section.symbols.find(in.at + 1);
      symbol != in.section.symbols.end() && bytes > 8) {
    value.text = symbol->second;
    in.at += 1 + sizeof(Word);
  }
  const Word operation = in.at < end ? in.fixed(1) : 0;
  if (operation == kPlusConstant) value.number = in.leb128();
  // A register's number is the letters of its name.
  for (Word letters = operation == kInRegister ? in.leb128() : 0; letters != 0; letters >>= 8)
    value.register_name.insert(0, 1, static_cast<char>(letters));
  in.at = end;
  return value;
}

AttributeValue read_form(SectionReader& in, Word form) {
  // This is the size of each form that is a plain number.
  constexpr std::array<uint8_t, 21> kBytes{0, 8, 0, 0, 0, 2, 4, 8, 0, 0, 0, 1, 1, 0, 4, 0, 8, 1, 2, 4, 8};
  if (form < kBytes.size() && kBytes.at(form) > 0)
    return {.number = in.fixed(kBytes.at(form)), .is_a_list = form == 0x06};
  if (form == 0x0D || form == 0x0F) return {in.leb128(form == 0x0D)};
  if (form == 0x03 || form == 0x0A) return read_location(in, in.fixed(form == 0x03 ? 2 : 1));
  if (form != 0x08) refuse_debug_info();
  AttributeValue value;
  while (const Word letter = in.fixed(1)) value.text += static_cast<char>(letter);
  return value;
}

/// A "debugging information entry".
struct DebugEntry {
  Word tag = 0;
  std::map<Word, AttributeValue> attributes;
  std::vector<const DebugEntry*> children;
};

class DebugInfo {
 public:
  DebugInfo(Syntax& syntax, const std::optional<Section>& locations, const LineTable& lines)
      : syntax_(syntax), locations_(locations), lines_(lines) {
    for (Function& function : syntax.functions) functions_[function.name] = &function;
    for (Variable& variable : syntax.variables) variables_[variable.name] = &variable;
  }

  void read(const Section& info, const Section& abbreviations) {
    SectionReader shapes{abbreviations};
    for (Word code = shapes.leb128(); code != 0; code = shapes.leb128()) {
      Abbreviation& made = abbreviations_[code] = {shapes.leb128(), shapes.fixed(1) != 0};
      while (const Word attribute = shapes.leb128()) made.forms.emplace_back(attribute, shapes.leb128());
      shapes.leb128();
    }
    constexpr size_t kHeaderBytes = 11;
    SectionReader in{info, kHeaderBytes};
    if (const DebugEntry* unit = read_entry(in, 0)) collect(*unit, nullptr, false);
    // Only pointers make cycles, so their targets come last. They may add more pointers.
    while (!pointers_.empty()) {
      const auto [pointer, target] = pointers_.back();
      pointers_.pop_back();
      pointer->target = type_of(target, 0);
    }
  }

 private:
  struct Abbreviation {
    Word tag;
    bool has_children;
    std::vector<std::pair<Word, Word>> forms;
  };

  /// Gives null at the end of a list.
  const DebugEntry* read_entry(SectionReader& in, int depth) {
    const size_t offset = in.at;
    const Word code = in.leb128();
    if (code == 0) return nullptr;
    if (!abbreviations_.contains(code) || depth > kDeepestEntry) refuse_debug_info();
    const Abbreviation& shape = abbreviations_[code];
    DebugEntry& entry = entries_[offset] = {shape.tag};
    for (const auto& [attribute, form] : shape.forms) entry.attributes[attribute] = read_form(in, form);
    while (const DebugEntry* child = shape.has_children ? read_entry(in, depth + 1) : nullptr)
      entry.children.push_back(child);
    return &entry;
  }

  const DebugEntry* entry_at(Word offset) const {
    const auto found = entries_.find(offset);
    return found == entries_.end() ? nullptr : &found->second;
  }

  /// An inlined copy or a definition leaves most attributes to the entry that it refers to.
  const AttributeValue& get(const DebugEntry& entry, Attribute attribute, int depth = 0) const {
    static const AttributeValue kNone;
    if (const auto own = entry.attributes.find(attribute); own != entry.attributes.end()) return own->second;
    for (const Attribute link : {kAbstractOrigin, kSpecification}) {
      const auto found = entry.attributes.find(link);
      const DebugEntry* other = found == entry.attributes.end() ? nullptr : entry_at(found->second.number);
      if (other != nullptr && depth < 2) return get(*other, attribute, depth + 1);
    }
    return kNone;
  }

  const DebugEntry* type_entry(const DebugEntry& entry) const { return entry_at(get(entry, kType).number); }

  void collect(const DebugEntry& entry, Function* function, bool is_its_child) {
    if (entry.tag == kFunctionTag) {
      const std::string& linked = get(entry, kLinkageName).text;
      const auto found = functions_.find(linked.empty() ? get(entry, kName).text : linked);
      function = found != functions_.end() && entry.attributes.contains(kLowPc) ? found->second : nullptr;
    }
    if (entry.tag == kVariableTag || (entry.tag == kParameterTag && function != nullptr))
      declare(entry, function, entry.tag == kParameterTag, is_its_child);
    for (const DebugEntry* child : entry.children) collect(*child, function, entry.tag == kFunctionTag);
  }

  void declare(const DebugEntry& entry, Function* function, bool is_parameter, bool is_its_child) {
    const AttributeValue& place = get(entry, kLocation);
    const bool is_in_depot = place.text.starts_with(kDepotPrefix);
    const Declaration made{get(entry, kName).text, type_of(type_entry(entry), 0),
                           lines_.line_of(get(entry, kFile).number, get(entry, kLine).number), is_parameter,
                           is_in_depot ? std::optional(place.number) : std::nullopt};
    if (!place.text.empty() && !is_in_depot && !is_parameter) {
      if (const auto found = variables_.find(place.text); found != variables_.end())
        found->second->declared = made;
    } else if (function != nullptr) {
      if (locations_ && made.type->is_scalar() && made.line > 0) watch(*function, place, *locations_);
      function->declarations.push_back(made);
      if (is_parameter && is_its_child) function->signature.push_back(made);
    }
  }

  /// A variable stays in one register, or has a list that says from which label on it is in which.
  void watch(Function& function, const AttributeValue& place, const Section& locations) const {
    const size_t variable = function.declarations.size();
    for (size_t at = 0; at < function.statements.size() && !place.register_name.empty(); ++at) {
      const Statement& statement = function.statements[at];
      if (!statement.operands.empty() && statement.operands[0].name == place.register_name &&
          !statement.opcode.starts_with("st."))
        function.watches.emplace(at + 1, std::pair(variable, place.register_name));
    }
    for (SectionReader in{locations, place.number}; place.is_a_list && locations.symbols.contains(in.at);) {
      const auto label = syntax_.look_up(locations.symbols.at(in.at), function.scope);
      in.at += 2 * sizeof(Word);
      const std::string name = read_location(in, in.fixed(2)).register_name;
      if (label && !name.empty()) function.watches.emplace(label->first.index, std::pair(variable, name));
    }
  }

  std::string spelling(const DebugEntry* entry, int depth) const {
    if (entry == nullptr || depth > kDeepestEntry) return "void";
    const auto inner = [&] { return spelling(type_entry(*entry), depth + 1); };
    switch (entry->tag) {
      case kPointerTag:
        return inner() +
               (type_entry(*entry) != nullptr && type_entry(*entry)->tag == kArrayTag ? "[]*" : "*");
      case kReferenceTag:
      case kRvalueTag:
        return inner() + '&';
      case kConstTag:
      case kVolatileTag: {
        const std::string qualified = inner();
        return qualified.ends_with('*') ? qualified
                                        : (entry->tag == kConstTag ? "const " : "volatile ") + qualified;
      }
      case kRestrictTag:
      case kArrayTag:
        return inner();
      default:
        return plain_name(get(*entry, kName).text);
    }
  }

  DataType& add(DataType type) { return syntax_.types.back()->emplace_back(std::move(type)); }

  const DataType* type_of(const DebugEntry* entry, int depth) {
    if (const auto known = types_.find(entry); known != types_.end()) return known->second;
    if (depth > kDeepestEntry) refuse_debug_info();
    DataType type{.name = spelling(entry, 0)};
    if (entry != nullptr) describe(*entry, type, depth + 1);
    DataType& made = add(std::move(type));
    if (made.kind == DataType::Kind::kPointer) {
      // A typedef or a qualifier stands before the pointer itself.
      const DebugEntry* pointer = entry;
      while (pointer->tag != kPointerTag && pointer->tag != kReferenceTag && pointer->tag != kRvalueTag)
        pointer = type_entry(*pointer);
      pointers_.emplace_back(&made, type_entry(*pointer));
    }
    return types_[entry] = &made;
  }

  void describe(const DebugEntry& entry, DataType& type, int depth) {
    using Kind = DataType::Kind;
    const Word bytes = std::min<Word>(get(entry, kByteSize).number, UINT32_MAX);
    switch (entry.tag) {
      case kBaseTag:
      case kEnumTag: {
        constexpr Word kBoolean = 2, kReal = 4, kUnsigned = 7;
        const Word encoding = get(entry, kEncoding).number;
        const char letter = encoding == kReal                               ? 'f'
                            : encoding == kBoolean || encoding >= kUnsigned ? 'u'
                                                                            : 's';
        const std::optional<Type> scalar = type_named(letter + std::to_string(8 * bytes));
        type = {!scalar                ? Kind::kOpaque
                : encoding == kBoolean ? Kind::kBool
                                       : Kind::kNumber,
                type.name, bytes, scalar.value_or(Type())};
        return;
      }
      case kPointerTag:
      case kReferenceTag:
      case kRvalueTag:
        type = {Kind::kPointer, type.name, sizeof(Word), kU64};
        return;
      case kTypedefTag:
      case kConstTag:
      case kVolatileTag:
      case kRestrictTag: {
        std::string name = std::move(type.name);
        type = *type_of(type_entry(entry), depth);
        type.name = std::move(name);
        return;
      }
      case kArrayTag:
        return describe_array(entry, type, depth);
      case kClassTag:
      case kStructTag:
      case kUnionTag:
        if (bytes == 2 && (type.name == "__half" || type.name == "__nv_bfloat16")) {
          type = {Kind::kNumber, type.name, bytes, type.name == "__half" ? kF16 : kBF16};
          return;
        }
        type = {entry.tag == kUnionTag ? Kind::kUnion : Kind::kStruct, type.name, bytes};
        for (const DebugEntry* child : entry.children) add_member(*child, type, depth);
        return;
      default:
        return;
    }
  }

  void describe_array(const DebugEntry& entry, DataType& type, int depth) {
    if (entry.children.size() > kDeepestEntry) refuse_debug_info();
    const DataType* inner = type_of(type_entry(entry), depth);
    const std::string base = type.name;
    std::string sides;
    for (auto side = entry.children.rbegin(); side != entry.children.rend(); ++side) {
      const Word count = std::min<Word>(get(**side, kCount).number, UINT32_MAX);
      sides.insert(0, '[' + std::to_string(count) + ']');
      type = {
          DataType::Kind::kArray, base + sides, std::min<Word>(count * inner->bytes, UINT32_MAX), {}, inner};
      inner = &add(type);
    }
  }

  void add_member(const DebugEntry& entry, DataType& type, int depth) {
    if ((entry.tag != kMemberTag && entry.tag != kInheritanceTag) ||
        !entry.attributes.contains(kMemberLocation))
      return;
    const DataType* own = type_of(type_entry(entry), depth);
    // The front end lowers a base class to a member, and names a nameless union, with two underscores first.
    const std::string& name = get(entry, kName).text;
    DataType::Member member{name.starts_with("__") ? "" : name, own, 8 * get(entry, kMemberLocation).number,
                            8 * own->bytes};
    // A bit field's offset counts from the highest bit of its unit.
    if (const Word bits = get(entry, kBitSize).number; bits > 0) {
      member.first_bit += 8 * get(entry, kByteSize).number - get(entry, kBitOffset).number - bits;
      member.bits = bits;
    }
    if (member.bits <= 8 * type.bytes && member.first_bit <= 8 * type.bytes - member.bits)
      type.members.push_back(std::move(member));
  }

  Syntax& syntax_;
  const std::optional<Section>& locations_;
  const LineTable& lines_;
  std::map<std::string, Function*> functions_;
  std::map<std::string, Variable*> variables_;
  std::map<Word, Abbreviation> abbreviations_;
  std::map<Word, DebugEntry> entries_;
  std::map<const DebugEntry*, const DataType*> types_;
  std::vector<std::pair<DataType*, const DebugEntry*>> pointers_;
};

}  // namespace

void read_debug_info(Syntax& syntax, const Section& info, const Section& abbreviations,
                     const std::optional<Section>& locations, const LineTable& lines) {
  DebugInfo(syntax, locations, lines).read(info, abbreviations);
}

}  // namespace pixelrace::emu
