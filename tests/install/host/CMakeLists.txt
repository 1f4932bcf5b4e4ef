cmake_minimum_required(VERSION 3.16)
project(host C)

find_package(sumac 0.1 REQUIRED)

add_executable(poisson poisson.c)
target_link_libraries(poisson PRIVATE sumac::sumac)

add_executable(own_physics own_physics.c)
target_link_libraries(own_physics PRIVATE sumac::sumac)
sumac_add_physics(own_physics physics/conduction.c)
