physics_language = files('declaration.c', 'generate.c', 'scanner.c', 'source.c')

# What a tool needs to read a physics and to write code for it.
physics_tool_parts = declare_dependency(include_directories: private_includes,
  sources: [physics_language, files('../core/memory.c', '../core/options.c', '../core/status.c', '../core/text.c')],
  dependencies: cc.find_library('m', required: false))
physics_tool = executable('sumac-physics', meson.project_source_root() / 'tools/sumac_physics.c',
  dependencies: physics_tool_parts, install: not wheel)
meson.override_find_program('sumac-physics', physics_tool)

physics_outputs = ['@BASENAME@_physics.h', '@BASENAME@_physics.c']
foreach variant : ['2d_f64', '2d_f32', '3d_f64', '3d_f32']
  physics_outputs += '@BASENAME@_physics_' + variant + '.c'
endforeach

# sumac_physics.process('NAME.c') among a target's sources gives it NAME_physics.h and NAME_physics().
sumac_physics = generator(physics_tool, output: physics_outputs,
  arguments: ['@EXTRA_ARGS@', '@INPUT@', '@BUILD_DIR@'])

builtin_physics = []
foreach name : ['advection_diffusion', 'elasticity', 'helmholtz', 'laplace', 'load', 'mass', 'pressure',
                'squared_error']
  builtin_physics += files('builtin' / name + '.c')
endforeach
library_sources += sumac_physics.process(builtin_physics, extra_args: ['--prefix', 'sumac_'])
library_sources += [physics_language, files('handle.c')]
