cmake_minimum_required(VERSION 3.16)
project(sumac_with_dealii C CXX)

find_package(deal.II 9.4 REQUIRED)
find_package(sumac REQUIRED)

add_executable(dealii_client client.cpp)
deal_ii_setup_target(dealii_client RELEASE)
target_link_libraries(dealii_client sumac::sumac)
# The two libraries do the work, so optimizing this program would only slow its build.
target_compile_options(dealii_client PRIVATE -O0 -g0 -U_FORTIFY_SOURCE)
