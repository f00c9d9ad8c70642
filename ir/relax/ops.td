// All the ops of the relax dialect.

include "ir/relax/structure.td"
include "ir/relax/creation.td"
include "ir/relax/elementwise.td"
include "ir/relax/indexing.td"
include "ir/relax/matmul.td"
include "ir/relax/movement.td"
include "ir/relax/normalization.td"
include "ir/relax/ordering.td"
include "ir/relax/reduction.td"
include "ir/relax/window.td"
