#!/usr/bin/env bash
# The C++ compiler to give Meson, as CXX, for a Kokkos with CUDA: Meson does not know Kokkos's nvcc_wrapper.
# Files that are compiled for Kokkos go to nvcc, and all else to the host's compiler.
host=${HOST_CXX:-c++}
[[ " $* " == *" --extended-lambda "* ]] || exec "$host" "$@"
exec "${NVCC:-nvcc}" -ccbin "$host" -x cu -forward-unknown-to-host-compiler "${@/#-MQ/-MT}"
