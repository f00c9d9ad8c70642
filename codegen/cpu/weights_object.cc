// Writes an ELF object: the headers and tables first, and then the weights as they are.

#include "codegen/cpu/weights_object.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "llvm/BinaryFormat/ELF.h"

#include "ir/tir/constants.h"
#include "runtime/abi.h"

using namespace llvm;
using namespace llvm::ELF;

namespace tir::cpu {
namespace {

enum Section { kNoSection, kNames, kSymbols, kWeights, kStackNote, kNumSections };

/// All that precedes the weights.
struct alignas(TIR_ALIGNMENT) Front {
  Elf64_Ehdr header;
  Elf64_Shdr sections[kNumSections];
  Elf64_Sym symbols[2];
  /// Room for a symbol that spells out each byte of the longest name of a file.
  char names[912];
};
static_assert(sizeof(Front) == offsetof(Front, names) + sizeof(Front::names), "no padding");

Front makeFront(uint64_t weightsBytes, StringRef symbol, bool isArm) {
  Front front{};
  Elf64_Word used = 1;
  auto addName = [&](StringRef name) {
    std::memcpy(front.names + used, name.data(), name.size());
    return std::exchange(used, used + name.size() + 1);
  };

  front.header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                  .e_type = ET_REL,
                  .e_machine = Elf64_Half(isArm ? EM_AARCH64 : EM_X86_64),
                  .e_version = EV_CURRENT,
                  .e_shoff = offsetof(Front, sections),
                  .e_ehsize = sizeof(Elf64_Ehdr),
                  .e_shentsize = sizeof(Elf64_Shdr),
                  .e_shnum = kNumSections,
                  .e_shstrndx = kNames};
  front.sections[kNames] = {.sh_name = addName(".strtab"),
                            .sh_type = SHT_STRTAB,
                            .sh_offset = offsetof(Front, names),
                            .sh_size = sizeof(front.names)};
  front.sections[kSymbols] = {.sh_name = addName(".symtab"),
                              .sh_type = SHT_SYMTAB,
                              .sh_offset = offsetof(Front, symbols),
                              .sh_size = sizeof(front.symbols),
                              .sh_link = kNames,
                              .sh_info = 1, // The first global symbol.
                              .sh_entsize = sizeof(Elf64_Sym)};
  // The linker puts a large section last, where even gigabytes come between no code and its data.
  front.sections[kWeights] = {.sh_name = addName(isArm ? ".rodata" : ".lrodata"),
                              .sh_type = SHT_PROGBITS,
                              .sh_flags = isArm ? SHF_ALLOC : SHF_ALLOC | SHF_X86_64_LARGE,
                              .sh_offset = sizeof(Front),
                              .sh_size = weightsBytes,
                              .sh_addralign = TIR_ALIGNMENT};
  // Without it, GNU's linker gives the program a stack that can be executed.
  front.sections[kStackNote] = {.sh_name = addName(".note.GNU-stack"), .sh_type = SHT_PROGBITS};
  front.symbols[1] = {.st_name = addName(symbol),
                      .st_other = STV_HIDDEN,
                      .st_shndx = kWeights,
                      .st_size = weightsBytes};
  front.symbols[1].setBindingAndType(STB_GLOBAL, STT_OBJECT);
  return front;
}

} // namespace

void writeWeightsObject(const Manifest &manifest, StringRef symbol, bool isArm,
                        raw_ostream &stream) {
  Front front = makeFront(manifest.getWeightsBytes(), symbol, isArm);
  stream.write(reinterpret_cast<const char *>(&front), sizeof front);
  int64_t written = 0;
  for (const Manifest::Constant &constant : manifest.constants) {
    ArrayRef<char> bytes = getConstantBytes(constant.value);
    stream.write_zeros(constant.offset - written).write(bytes.data(), bytes.size());
    written = constant.offset + bytes.size();
  }
}

} // namespace tir::cpu
