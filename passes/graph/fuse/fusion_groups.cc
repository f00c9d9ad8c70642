// Decides which calls of a graph are fused.
//
// A group joins another only if that holds all the readers of its result. So each group has one
// result, groups form no cycle, and no work is done twice. Going from the last call to the first
// settles the readers before their producer, which closes diamonds without any search.

#include "passes/graph/fuse/fusion_groups.h"

#include <deque>

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/survival.h"
#include "ir/relax/effect_order.h"
#include "ir/relax/lattice.h"
#include "ir/tir/kernel_traits.h"
#include "passes/graph/weights.h"
#include "support/remarks.h"

using namespace mlir;

namespace tir {
namespace {

using Kind = KernelTraits::Kind;
using Read = KernelTraits::Read;

/// What the user wrote: an operator, whose kernel has its location, or else a call of a kernel. It
/// is placed by the name of its imported node, or else by its line.
std::string describe(relax::CallTirOp call, FuncOp callee) {
  Location loc = call.getLoc();
  std::string name = (callee.getLoc() == loc ? getCalleeStem(call) : "@" + call.getCallee()).str();
  if (auto node = loc->findInstanceOf<NameLoc>())
    return name + " \"" + node.getName().str() + "\"";
  if (auto source = loc->findInstanceOf<FileLineColLoc>())
    return name + " (line " + std::to_string(source.getLine()) + ")";
  return name;
}

struct Node {
  relax::CallTirOp call;
  std::string name;
  KernelTraits traits;
  bool isConstant;
  /// A transpose inside a matrix product, where anything before it would be computed many times.
  bool feedsProduct = false;
  /// Each element of its result goes only into the same one of its group's result.
  bool reachesRootInPlace = true;

  /// The last node of the group, which alone holds what follows.
  Node *root = this;
  SmallVector<Node *, 1> members = {this};
  unsigned numBlocks = traits.numBlocks;
  const Node *anchor = traits.kind == Kind::Anchor ? this : nullptr;
};

/// Of the 1024 bytes that every OpenCL device takes, the rest is for the result, the flag of checks
/// and the sizes that the host derives.
constexpr int64_t kMaxArgumentBytes = 768;

/// What a launch of these groups as one would pass: a handle and an offset for each input, and each
/// symbol.
int64_t countArgumentBytes(ArrayRef<const Node *> groups) {
  llvm::SmallDenseSet<Value> inputs;
  SetVector<Expr> symbols;
  for (const Node *group : groups) {
    for (Node *member : group->members) {
      inputs.insert_range(member->call.getArgs());
      symbols.insert_range(relax::getSymbolsIn(member->call.getArgs().getTypes()));
    }
  }
  for (const Node *group : groups)
    for (Node *member : group->members)
      for (Value result : member->call.getResults())
        inputs.erase(result);
  return int64_t(16 * inputs.size() + 8 * symbols.size());
}

/// Why a node stays apart from one of its readers.
struct Obstacle {
  const Node *reader;
  std::string reason;
};

class Partition {
public:
  Partition(relax::FuncOp graph, const KernelTable &kernels, unsigned maxBlocks, bool isForDevice)
      : maxBlocks(maxBlocks), isForDevice(isForDevice), order(graph) {
    SetVector<Operation *> constantOps = findConstantOps(graph);
    DenseMap<Operation *, KernelTraits> traits;
    graph.walk([&](relax::CallTirOp call) {
      FuncOp callee = kernels.getCallee(call);
      auto [known, isNew] = traits.try_emplace(callee);
      if (isNew)
        known->second = KernelTraits::of(callee);
      nodeOf[call] = &nodes.emplace_back(call, describe(call, callee), known->second,
                                         constantOps.contains(call));
    });
  }

  SmallVector<FusionGroup> findGroups() {
    // Of two anchors that meet in a sum, each keeps its own bias and activation.
    for (Node &node : nodes)
      if (node.anchor && isOnlyReadInPlace(node) && feedsChain(node))
        tryToJoin(node);
    // Element-wise edges go next, so that an anchor gets its epilogue before a later reduction or
    // transpose can take that as a producer.
    for (Node &node : llvm::reverse(nodes))
      if (node.root == &node && isOnlyReadInPlace(node))
        tryToJoin(node);
    for (Node &node : llvm::reverse(nodes))
      if (node.root == &node)
        if (std::optional<Obstacle> obstacle = tryToJoin(node))
          remarkMissed(node.call, "fusion", "{0} is not fused with {1}: {2}", node.name,
                       obstacle->reader->name, obstacle->reason);

    llvm::MapVector<Node *, FusionGroup> groups;
    for (Node &node : nodes)
      if (node.root->members.size() > 1)
        groups[node.root].push_back(node.call);
    return llvm::to_vector(llvm::make_second_range(groups));
  }

private:
  /// Null unless the use is by a call in the producer's region.
  Node *getReader(const Node &producer, OpOperand &use) const {
    bool isLocal = use.getOwner()->getBlock() == producer.call->getBlock();
    return isLocal ? nodeOf.lookup(use.getOwner()) : nullptr;
  }

  bool isOnlyReadInPlace(const Node &node) const {
    return llvm::all_of(node.call->getUses(), [&](OpOperand &use) {
      Node *reader = getReader(node, use);
      return reader && reader->traits.reads[use.getOperandNumber()] == Read::InPlace;
    });
  }

  /// Whether the node has one reader, which reads no other call's result in place.
  bool feedsChain(const Node &node) const {
    if (!node.call->hasOneUse())
      return false;
    const Node *reader = nodeOf.lookup(*node.call->user_begin());
    return llvm::none_of(reader->call->getOpOperands(), [&](OpOperand &operand) {
      const Node *producer = nodeOf.lookup(operand.get().getDefiningOp());
      return producer && producer != &node &&
             reader->traits.reads[operand.getOperandNumber()] == Read::InPlace;
    });
  }

  /// The checks return why two groups stay apart, or nothing if they need not.
  static std::string checkNode(const Node &node) {
    if (isSet(kNoFuse, node.call))
      return node.name + " has 'tir.no_fuse'";
    if (node.traits.kind == Kind::Opaque)
      return node.name + " has loops, calls, layouts, several results or an annotated signature";
    if (node.traits.isCheaperAsView)
      return node.name + " is free as a view of the same memory";
    return "";
  }

  static std::string checkEdge(const Node &producer, const Node &reader, Read read) {
    for (const Node *node : {&producer, &reader})
      if (std::string reason = checkNode(*node); !reason.empty())
        return reason;
    if (producer.isConstant != reader.isConstant)
      return "it depends on constants alone, and can be folded";
    if (reader.feedsProduct)
      return "that is fused into a matrix product, which would compute each element many times";
    if (producer.anchor && reader.root->anchor)
      return "one kernel would hold both " + producer.anchor->name + " and " +
             reader.root->anchor->name + ", which each reduce and need loops of their own";
    if (producer.anchor && read != Read::InPlace)
      return "only element-wise work of the same shape can follow " + producer.anchor->name;
    if (producer.anchor || reader.traits.kind != Kind::Anchor || read == Read::ReducedOnce)
      return "";
    if (read == Read::Staged)
      return producer.traits.isJoin && producer.members.size() == 1
                 ? "its parts are better written in place"
                 : "";
    if (read == Read::AsMatrix && producer.traits.isPermutation && producer.members.size() == 1)
      return "";
    return "a contraction, a pooling or a reduction of several steps reads its operands from "
           "memory";
  }

  /// A group runs where its last call stands, which is `b`.
  std::string checkGroups(const Node &a, const Node &b) {
    if (a.numBlocks + b.numBlocks > maxBlocks)
      return "the kernel would have more than " + std::to_string(maxBlocks) + " blocks";
    if (isForDevice &&
        countArgumentBytes({&a, &b}) >
            std::max({kMaxArgumentBytes, countArgumentBytes(&a), countArgumentBytes(&b)}))
      return "the kernel would have more arguments than every device takes";
    for (Node *x : a.members)
      if (!order.mayDelay(x->call, b.call))
        return x->name + " may fail, and must do so before the print or impure call between them";
    for (Node *x : a.members)
      if (!x->call->getDiscardableAttrDictionary().empty())
        for (Node *y : b.members)
          if (!annotationsAgree(x->call, y->call))
            return x->name + " and " + y->name + " differ in 'tir.placement' or another annotation";
    return "";
  }

  /// Why `use` keeps a result out of `group`.
  std::string checkUse(const Node &producer, OpOperand &use, const Node *group) const {
    if (isa<relax::ReturnOp>(use.getOwner()))
      return "its result is also returned";
    const Node *reader = getReader(producer, use);
    Operation *user = use.getOwner();
    if (!reader && !isa<relax::CallTirOp, relax::OutputOp>(user))
      return "its result is also used by '" + user->getName().getStringRef().str() + "'";
    if (!reader)
      return isa<relax::IfOp, relax::LoopOp>(user->getParentOp())
                 ? "its result is used inside a branch or loop"
                 : "its result is used across the boundary of a dataflow region";
    if (reader->root != group)
      return "its result is also read by " + reader->name + ", in another kernel";
    return "";
  }

  std::optional<Obstacle> tryToJoin(Node &producer) {
    auto users = producer.call->getUsers();
    auto call = llvm::find_if(users, llvm::IsaPred<relax::CallTirOp>);
    if (call == users.end())
      return std::nullopt;
    const Node *first = nodeOf.lookup(*call);
    Node *group = first->root;

    bool feedsProduct = false, isInPlace = true;
    for (OpOperand &use : producer.call->getUses()) {
      if (std::string reason = checkUse(producer, use, group); !reason.empty())
        return Obstacle{first, reason};
      const Node *reader = getReader(producer, use);
      Read read = reader->traits.reads[use.getOperandNumber()];
      if (std::string reason = checkEdge(producer, *reader, read); !reason.empty())
        return Obstacle{reader, reason};
      feedsProduct |= read == Read::AsMatrix;
      isInPlace &= read == Read::InPlace && reader->reachesRootInPlace;
    }
    if (producer.anchor && !isInPlace)
      return Obstacle{first, "that is fused into " + group->name +
                                 ", and only element-wise work of the same shape can follow " +
                                 producer.anchor->name};
    if (std::string reason = checkGroups(producer, *group); !reason.empty())
      return Obstacle{first, reason};

    producer.feedsProduct = feedsProduct;
    for (Node *member : producer.members) {
      member->root = group;
      group->members.push_back(member);
      member->reachesRootInPlace &= isInPlace;
    }
    group->numBlocks += producer.numBlocks;
    if (producer.anchor)
      group->anchor = producer.anchor;
    return std::nullopt;
  }

  unsigned maxBlocks;
  bool isForDevice;
  EffectOrder order;
  std::deque<Node> nodes;
  DenseMap<Operation *, Node *> nodeOf;
};

} // namespace

StringRef getCalleeStem(relax::CallTirOp call) {
  auto [stem, suffix] = call.getCallee().rsplit('_');
  return llvm::all_of(suffix, llvm::isDigit) ? stem : call.getCallee();
}

SmallVector<FusionGroup> findFusionGroups(relax::FuncOp graph, const KernelTable &kernels,
                                          unsigned maxBlocks, bool isForDevice) {
  return Partition(graph, kernels, maxBlocks, isForDevice).findGroups();
}

} // namespace tir
