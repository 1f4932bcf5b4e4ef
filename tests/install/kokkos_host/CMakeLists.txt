cmake_minimum_required(VERSION 3.16)
project(host C CXX)

find_package(sumac 0.1 REQUIRED COMPONENTS kokkos)
add_executable(kokkos_host kokkos_host.cpp)
target_link_libraries(kokkos_host PRIVATE sumac::kokkos ${KOKKOS})
sumac_add_physics(kokkos_host physics/reaction.c)
sumac_add_kokkos_physics(kokkos_host reaction_kernels physics/reaction.c)
