// Decides which calls of a graph are fused.
//
// A group joins another only if that holds all the readers of its result. So each group has one
// result, groups form no cycle, and no work is done twice. Going from the last call to the first
// settles the readers before their producer, which closes diamonds without any search.

#include "passes/relax/fusion_groups.h"

#include <deque>

#include "llvm/ADT/MapVector.h"

#include "ir/annotations/keys.h"
#include "ir/annotations/survival.h"
#include "passes/relax/graph.h"
#include "passes/relax/kernel_traits.h"
#include "support/remarks.h"

using namespace mlir;

namespace tir {
namespace {

using Kind = KernelTraits::Kind;
using Read = KernelTraits::Read;

/// Why two groups stay apart; empty if they need not.
using Obstacle = StringRef;

struct Node {
  relax::CallTirOp call;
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
  bool hasAnchor = traits.kind == Kind::Anchor;
};

class Partition {
public:
  Partition(relax::FuncOp graph, const KernelTable &kernels, unsigned maxBlocks)
      : maxBlocks(maxBlocks) {
    SetVector<Operation *> constantOps = findConstantOps(graph);
    DenseMap<Operation *, KernelTraits> traits;
    graph.walk([&](relax::CallTirOp call) {
      FuncOp callee = kernels.getCallee(call);
      auto [known, isNew] = traits.try_emplace(callee);
      if (isNew)
        known->second = KernelTraits::of(callee);
      nodeOf[call] = &nodes.emplace_back(call, known->second, constantOps.contains(call));
    });
  }

  SmallVector<FusionGroup> findGroups() {
    // Of two anchors that meet in a sum, each keeps its own bias and activation.
    for (Node &node : nodes)
      if (node.hasAnchor && isOnlyReadInPlace(node) && feedsChain(node))
        tryToJoin(node);
    // Element-wise edges go next, so that an anchor gets its epilogue before a later reduction or
    // transpose can take that as a producer.
    for (Node &node : llvm::reverse(nodes))
      if (node.root == &node && isOnlyReadInPlace(node))
        tryToJoin(node);
    for (Node &node : llvm::reverse(nodes))
      if (node.root == &node)
        if (Obstacle obstacle = tryToJoin(node); !obstacle.empty())
          explain(node, obstacle);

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

  static bool mayNotFuse(const Node &node) {
    return kNoFuse.getOr(node.call, false).value_or(true);
  }

  static Obstacle checkEdge(const Node &producer, const Node &reader, Read read) {
    if (mayNotFuse(producer) || mayNotFuse(reader))
      return "one of them has 'tir.no_fuse'";
    if (producer.traits.kind == Kind::Opaque || reader.traits.kind == Kind::Opaque)
      return "one of them is opaque: it has loops, calls, layouts, several results or annotations "
             "in its signature";
    if (producer.isConstant != reader.isConstant)
      return "it depends on constants alone, and can be folded";
    if (producer.traits.isCheaperAsView || reader.traits.isCheaperAsView)
      return "one of them is a reshape, which is free as a view";
    if (reader.feedsProduct)
      return "a matrix product would compute each element many times";
    if (producer.hasAnchor && reader.root->hasAnchor)
      return "each is in a group with a reduction or contraction";
    if (producer.hasAnchor)
      return read == Read::InPlace ? "" : "the reader has another shape, or other indices";
    if (reader.traits.kind != Kind::Anchor || read == Read::ReducedOnce)
      return "";
    if (read == Read::AsMatrix && producer.traits.isPermutation && producer.members.size() == 1)
      return "";
    return "the reader is a contraction or a pooling, or reads elements more than once";
  }

  Obstacle checkGroups(const Node &a, const Node &b) const {
    if (a.numBlocks + b.numBlocks > maxBlocks)
      return "the kernel would have too many blocks";
    for (Node *x : a.members)
      if (!x->call->getDiscardableAttrDictionary().empty())
        for (Node *y : b.members)
          if (!annotationsAgree(x->call, y->call))
            return "they differ in 'tir.placement' or another annotation";
    return "";
  }

  Obstacle tryToJoin(Node &producer) {
    Node *group = nullptr;
    bool feedsProduct = false, isInPlace = true;
    for (OpOperand &use : producer.call->getUses()) {
      Node *reader = getReader(producer, use);
      if (!reader || (group && reader->root != group))
        return "its result has other users";
      group = reader->root;
      Read read = reader->traits.reads[use.getOperandNumber()];
      if (Obstacle obstacle = checkEdge(producer, *reader, read); !obstacle.empty())
        return obstacle;
      feedsProduct |= read == Read::AsMatrix;
      isInPlace &= read == Read::InPlace && reader->reachesRootInPlace;
    }
    if (!group)
      return "";
    if (producer.hasAnchor && !isInPlace)
      return "the reader's group has another shape, or other indices";
    if (Obstacle obstacle = checkGroups(producer, *group); !obstacle.empty())
      return obstacle;

    producer.feedsProduct = feedsProduct;
    for (Node *member : producer.members) {
      member->root = group;
      group->members.push_back(member);
      member->reachesRootInPlace &= isInPlace;
    }
    group->numBlocks += producer.numBlocks;
    group->hasAnchor |= producer.hasAnchor;
    return "";
  }

  void explain(Node &producer, Obstacle obstacle) const {
    for (Operation *user : producer.call->getUsers())
      if (Node *reader = nodeOf.lookup(user))
        return remarkMissed(producer.call, "fusion", "@{0} is not fused with @{1}: {2}",
                            producer.call.getCallee(), reader->call.getCallee(), obstacle);
  }

  unsigned maxBlocks;
  std::deque<Node> nodes;
  DenseMap<Operation *, Node *> nodeOf;
};

} // namespace

SmallVector<FusionGroup> findFusionGroups(relax::FuncOp graph, const KernelTable &kernels,
                                          unsigned maxBlocks) {
  return Partition(graph, kernels, maxBlocks).findGroups();
}

} // namespace tir
