// Writes and edits the least of ELF that linking needs. LLVM's writers would copy the weights, or
// take only a path, which they fill through drafts of their own.

#include "codegen/cpu/elf_files.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/FormatVariadic.h"

#include "ir/tir/constants.h"
#include "ir/tir/weight_store.h"
#include "runtime/abi.h"

using namespace llvm;
using namespace llvm::ELF;

namespace tir::cpu {
namespace {

/// Both kinds of file have the first three.
enum Section { kNoSection, kNames, kSymbols, kWeights, kStackNote, kDynamic = kSymbols + 1 };

template <typename File>
void describeTables(File &file, Elf64_Half type, Elf64_Word symbolsType, const Triple &triple) {
  file.header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                 .e_type = type,
                 .e_machine = Elf64_Half(triple.isAArch64() ? EM_AARCH64 : EM_X86_64),
                 .e_version = EV_CURRENT,
                 .e_shoff = offsetof(File, sections),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = Elf64_Half(std::size(file.sections)),
                 .e_shstrndx = kNames};
  file.sections[kNames] = {
      .sh_type = SHT_STRTAB, .sh_offset = offsetof(File, names), .sh_size = sizeof file.names};
  file.sections[kSymbols] = {.sh_type = symbolsType,
                             .sh_offset = offsetof(File, symbols),
                             .sh_size = sizeof file.symbols,
                             .sh_link = kNames,
                             .sh_info = 1, // The first global symbol.
                             .sh_entsize = sizeof(Elf64_Sym)};
}

constexpr StringLiteral kWeightsSection = ".lrodata";
/// The weights start a page, so that their place in it does not depend on the size of the code. A
/// weight that lies just before an output in its page makes each load wait for a store.
constexpr Elf64_Xword kPageBytes = 4096;

/// All that precedes the weights.
struct alignas(TIR_ALIGNMENT) Front {
  Elf64_Ehdr header;
  Elf64_Shdr sections[kStackNote + 1];
  Elf64_Sym symbols[3];
  /// Room for symbols that spell out each byte of the longest name of a file.
  char names[1272];
};
static_assert(sizeof(Front) == offsetof(Front, names) + sizeof(Front::names), "no padding");

/// A whole shared library.
struct Stub {
  Elf64_Ehdr header;
  Elf64_Shdr sections[kDynamic + 1];
  Elf64_Sym symbols[1];
  Elf64_Dyn dynamic[2];
  char names[16];
};

std::string makeStub(StringRef soname, const Triple &triple) {
  Stub stub{};
  describeTables(stub, ET_DYN, SHT_DYNSYM, triple);
  stub.sections[kDynamic] = {.sh_type = SHT_DYNAMIC,
                             .sh_offset = offsetof(Stub, dynamic),
                             .sh_size = sizeof stub.dynamic,
                             .sh_link = kNames,
                             .sh_entsize = sizeof(Elf64_Dyn)};
  stub.dynamic[0] = {.d_tag = DT_SONAME, .d_un = {.d_val = 1}};
  llvm::copy(soname, stub.names + 1);
  return {reinterpret_cast<const char *>(&stub), sizeof stub};
}

template <typename Entry>
MutableArrayRef<Entry> getTable(std::string &file, uint64_t offset, uint64_t count) {
  return {reinterpret_cast<Entry *>(file.data() + offset), count};
}

Elf64_Ehdr &getHeader(std::string &file) { return getTable<Elf64_Ehdr>(file, 0, 1).front(); }

MutableArrayRef<Elf64_Shdr> getSections(std::string &file) {
  return getTable<Elf64_Shdr>(file, getHeader(file).e_shoff, getHeader(file).e_shnum);
}

} // namespace

void renameSymbols(std::string &object, function_ref<std::string(StringRef)> rename) {
  MutableArrayRef<Elf64_Shdr> sections = getSections(object);
  const Elf64_Shdr &table =
      *find_if(sections, [](const Elf64_Shdr &section) { return section.sh_type == SHT_SYMTAB; });
  // The names of sections are in the same table, so the old names stay.
  Elf64_Shdr &old = sections[table.sh_link];
  std::string names = object.substr(old.sh_offset, old.sh_size);
  for (Elf64_Sym &symbol :
       getTable<Elf64_Sym>(object, table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
    StringRef before = object.data() + old.sh_offset + symbol.st_name;
    if (std::string after = rename(before); after != before) {
      symbol.st_name = names.size();
      names += after + '\0';
    }
  }
  old.sh_offset = object.size();
  old.sh_size = names.size();
  object += names;
}

void WeightsSection::add(const Manifest &manifest, std::string symbol) {
  parts.push_back({&manifest, std::move(symbol), alignTo(getSize(), kPageBytes)});
}

uint64_t WeightsSection::getSize() const {
  return parts.empty() ? 0 : parts.back().offset + parts.back().manifest->getWeightsBytes();
}

std::string WeightsSection::startObject(const Triple &triple, bool isRoom) const {
  Front front{};
  Elf64_Word used = 1;
  auto addName = [&](StringRef name) {
    std::memcpy(front.names + used, name.data(), name.size());
    return std::exchange(used, used + name.size() + 1);
  };

  describeTables(front, ET_REL, SHT_SYMTAB, triple);
  front.sections[kNames].sh_name = addName(".strtab");
  front.sections[kSymbols].sh_name = addName(".symtab");
  bool isArm = triple.isAArch64();
  // The linker puts a large section last, where even gigabytes come between no code and its data.
  front.sections[kWeights] = {.sh_name = addName(isArm && !isRoom ? ".rodata" : kWeightsSection),
                              .sh_type = isRoom ? SHT_NOBITS : SHT_PROGBITS,
                              .sh_flags = isArm ? SHF_ALLOC : SHF_ALLOC | SHF_X86_64_LARGE,
                              .sh_offset = sizeof(Front),
                              .sh_size = getSize(),
                              .sh_addralign = kPageBytes};
  // Without it, GNU's linker gives the program a stack that can be executed.
  front.sections[kStackNote] = {.sh_name = addName(".note.GNU-stack"), .sh_type = SHT_PROGBITS};
  for (auto [part, symbol] : zip(parts, drop_begin(front.symbols))) {
    symbol = {.st_name = addName(part.symbol),
              .st_other = STV_HIDDEN,
              .st_shndx = kWeights,
              .st_value = part.offset,
              .st_size = Elf64_Xword(part.manifest->getWeightsBytes())};
    symbol.setBindingAndType(STB_GLOBAL, STT_OBJECT);
  }
  front.sections[kSymbols].sh_size = (1 + parts.size()) * sizeof(Elf64_Sym);
  return {reinterpret_cast<const char *>(&front), sizeof front};
}

void WeightsSection::write(raw_ostream &stream) const {
  uint64_t start = stream.tell();
  auto skipTo = [&](uint64_t offset) { stream.write_zeros(start + offset - stream.tell()); };
  for (const Part &part : parts) {
    for (const Manifest::Constant &constant : part.manifest->constants) {
      skipTo(part.offset + constant.offset);
      ArrayRef<char> bytes = getConstantBytes(constant.value);
      stream.write(bytes.data(), bytes.size());
      if (auto weights = dyn_cast<WeightsAttr>(constant.value))
        WeightStore::get(weights.getContext()).dropPages(weights);
    }
  }
  skipTo(getSize());
}

std::string getWeightsScript() {
  return formatv("SECTIONS {{ {0} : {{ *({0}) } } INSERT AFTER {1};", kWeightsSection,
                 TIR_DESCRIPTOR_SECTION);
}

void expectWeightsAtEnd(std::string &library) {
  const Elf64_Ehdr &header = getHeader(library);
  const char *names = library.data() + getSections(library)[header.e_shstrndx].sh_offset;
  uint64_t end = library.size();
  for (Elf64_Shdr &section : getSections(library)) {
    for (Elf64_Phdr &segment : getTable<Elf64_Phdr>(library, header.e_phoff, header.e_phnum)) {
      if (names + section.sh_name != kWeightsSection || section.sh_size == 0 ||
          segment.p_type != PT_LOAD || segment.p_vaddr != section.sh_addr)
        continue;
      end = alignTo(end, segment.p_align, segment.p_vaddr);
      section.sh_type = SHT_PROGBITS;
      section.sh_offset = segment.p_offset = end;
      segment.p_filesz = segment.p_memsz;
    }
  }
  library.resize(end);
}

std::vector<std::string> makeSystemLibraryStubs(const Triple &triple) {
  // musl's loader takes glibc's names as its own.
  bool isAndroid = triple.isAndroid();
  return {makeStub(isAndroid ? "libm.so" : "libm.so.6", triple),
          makeStub(isAndroid ? "libc.so" : "libc.so.6", triple)};
}

} // namespace tir::cpu
