# The pictures of mapping.md.
mapping_picture() {
    name=$1
    shift
    "$GRIDSCOPE" export "$@" --device classroom --part mapping --size 900x480 -o "docs/images/$name.png"
}

mapping_picture mapping-textbook vector-add
mapping_picture mapping-product matmul-5x5
mapping_picture mapping-faults vector-add --arg n=300 --block 72 --buffer c=290
mapping_picture mapping-orbit stencil-3d --orbit
