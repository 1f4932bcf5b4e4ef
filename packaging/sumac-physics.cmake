# sumac_add_physics(TARGET FILE...)
#
# For each physics file NAME.c, gives the target the header NAME_physics.h and the function NAME_physics(). Call it in
# the folder that creates the target.
function(sumac_add_physics target)
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "sumac_add_physics writes C files: add C to the languages of the project")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_physics")
  foreach(file IN LISTS ARGN)
    get_filename_component(file "${file}" ABSOLUTE)
    get_filename_component(name "${file}" NAME_WLE)
    set(outputs .h .c _2d_f64.c _2d_f32.c _3d_f64.c _3d_f32.c)
    list(TRANSFORM outputs PREPEND "${folder}/${name}_physics")
    add_custom_command(OUTPUT ${outputs}
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND sumac::sumac-physics "${file}" "${folder}"
      DEPENDS "${file}" sumac::sumac-physics
      VERBATIM)
    target_sources(${target} PRIVATE ${outputs})
    # CMake's default build type has no optimization, without which the loops do not vectorize.
    set_property(SOURCE ${outputs} APPEND PROPERTY COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3>")
  endforeach()
  target_include_directories(${target} PRIVATE "${folder}")
  # Unlike target_link_libraries, this goes with either of the forms in which the caller uses that.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES sumac::sumac m)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES sumac::sumac m)
endfunction()

# sumac_add_kokkos_physics(TARGET FUNCTION FILE...)
#
# Gives the target the portable kernels of the physics files, which FUNCTION() returns.
function(sumac_add_kokkos_physics target function)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_${function}.cpp")
  set(files "")
  foreach(file IN LISTS ARGN)
    get_filename_component(file "${file}" ABSOLUTE)
    list(APPEND files "${file}")
  endforeach()
  add_custom_command(OUTPUT "${output}"
    COMMAND sumac::sumac-kokkos-physics ${function} "${output}" ${files}
    DEPENDS ${files} sumac::sumac-kokkos-physics
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
