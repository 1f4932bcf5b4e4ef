cmake_minimum_required(VERSION 3.16)
project(fortran_client Fortran)

find_package(sumac 0.1 REQUIRED)
add_executable(client client.f90 fem.f90 "${sumac_FORTRAN_MODULE}")
target_link_libraries(client PRIVATE sumac::sumac)
