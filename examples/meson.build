# Each example checks its own result, so it is also a test.
libm = cc.find_library('m', required: false)
example_environment = {'SUMAC_CACHE_DIR': meson.current_build_dir() / 'kernel-cache'}

test('example_own_physics',
  executable('own_physics', 'own_physics.c', sumac_physics.process('physics/conduction.c'),
    dependencies: [sumac_dep, libm]),
  suite: 'cpu', env: example_environment, timeout: 600)

test('example_stokes',
  executable('stokes', 'stokes.c', sumac_physics.process('../tests/operator/physics/stokes.c'),
    dependencies: [sumac_dep, libm]),
  suite: 'cpu', timeout: 600)

energy_example = executable('energy', 'energy.c', dependencies: [sumac_dep, libm])
foreach name, mesh : {'example_energy': 'pipe.xdmf', 'example_energy_tetrahedra': 'rod.xdmf'}
  test(name, energy_example, args: files('../data' / mesh), suite: 'cpu', env: example_environment, timeout: 600)
endforeach

foreach name : ['adaptive_corner', 'boundary_values', 'matrix', 'meshes', 'robin']
  test('example_' + name, executable(name, name + '.c', dependencies: [sumac_dep, libm]),
    suite: 'cpu', env: example_environment, timeout: 600)
endforeach

p4est = [cc.find_library('p4est', required: false), cc.find_library('sc', required: false), mpi]
if p4est[0].found() and mpi.found() and cc.has_header('p8est_lnodes.h', dependencies: p4est)
  # One process needs neither Open MPI's daemon nor its networks. Open MPI leaks, so leaks are not looked for.
  test('example_p4est_host', executable('p4est_host', 'p4est_host.c', dependencies: [sumac_dep, libm, p4est]),
    suite: 'cpu', timeout: 600,
    env: {'OMPI_MCA_ess_singleton_isolated': '1', 'OMPI_MCA_pml': 'ob1', 'OMPI_MCA_btl': 'self',
          'LSAN_OPTIONS': 'detect_leaks=0'})
else
  message('There is no p4est, so the example p4est_host and its test are left out')
endif

test('example_convergence', executable('convergence', 'convergence.c', dependencies: [sumac_dep, libm]),
  args: files('../data/plate.xdmf'), suite: 'cpu', env: example_environment, timeout: 600)

poisson_example = executable('poisson', 'poisson.c', dependencies: sumac_dep)
test('example_poisson', poisson_example,
  args: [files('../data/plate.xdmf'), meson.current_build_dir() / 'poisson.vtkhdf'],
  suite: 'cpu', env: example_environment, timeout: 600)
foreach name, physics : {'heat': [], 'neo_hookean': sumac_physics.process('physics/solid.c')}
  test('example_' + name, executable(name, name + '.c', physics, dependencies: [sumac_dep, libm]),
    args: 'cpu', workdir: meson.current_build_dir(), suite: 'cpu', env: example_environment, timeout: 600)
endforeach

if have_kokkos
  reaction_kernels = custom_target('reaction_kernels', input: 'physics/reaction.c', output: 'reaction_kernels.cpp',
    command: [kokkos_physics_tool, 'reaction_kernels', '@OUTPUT@', '@INPUT@'])
  test('example_kokkos_host',
    executable('kokkos_host', 'kokkos_host.cpp', reaction_kernels,
      link_with: static_library('reaction', sumac_physics.process('physics/reaction.c'), dependencies: sumac_dep),
      dependencies: [sumac_kokkos_dep, libm], override_options: 'optimization=1'),
    suite: 'kokkos', env: example_environment, timeout: 600)
endif

if mpirun.found() and metis.found()
  test('example_ranks', mpirun,
    args: ['-n', '3', executable('ranks', 'ranks.c', dependencies: [sumac_dep, libm, mpi], build_rpath: '$ORIGIN/..'),
           'cpu'],
    depends: mpi_modules, suite: 'cpu', env: example_environment + mpirun_environment, timeout: 600)
endif
