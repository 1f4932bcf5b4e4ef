# Debian calls the build without MPI hdf5-serial, and may point plain hdf5 at one with MPI.
hdf5 = dependency('hdf5-serial', version: '>=1.10.5', include_type: 'system', required: false)
if not hdf5.found()
  hdf5 = dependency('hdf5', version: '>=1.10.5', include_type: 'system')
endif
# From 2.9.11 on, libxml2 can limit the work of an XPath search.
library_dependencies += [hdf5, dependency('libxml-2.0', version: '>=2.9.11', include_type: 'system')]

# Shared by the readers, then the readers, then the writers.
library_sources += files(
  'cdf_classic.c', 'enriched.c', 'entities.c', 'formats.c', 'hdf.c', 'hdf_read.c', 'hdf_tags.c', 'hdf_virtual.c',
  'input.c', 'names.c', 'node_order.c', 'numbers.c', 'periodic.c', 'points.c', 'read.c', 'solid_serendipity.c',
  'tag_arrays.c', 'to_mesh.c', 'to_node_tags.c', 'triangle_serendipity.c', 'vtk_types.c', 'xml.c', 'xml_select.c',
  'tensor/recognize_order.c', 'tensor/serendipity.c',

  'bare.c', 'exodus_format.c', 'gmsh.c', 'gmsh_mesh.c', 'gmsh_periodic.c', 'gmsh_types.c', 'med.c', 'plex.c',
  'plex_graph.c', 'vtkhdf.c', 'xdmf.c', 'xdmf_grid.c', 'xdmf_item.c', 'xdmf_sets.c', 'xdmf_topology.c',

  'destination.c', 'hdf_write.c', 'mesh_grid.c', 'output.c', 'vtk_pyramids.c', 'vtkhdf_write.c', 'xdmf_write.c')

# netCDF brings dozens of libraries with it, so it is not linked: cdf.c loads it by its soname.
netcdf = dependency('netcdf', method: 'pkg-config', include_type: 'system', required: get_option('netcdf'))
if netcdf.found()
  netcdf_folder = netcdf.get_variable('libdir')
  netcdf_header = run_command('objdump', '-p', netcdf_folder / 'libnetcdf.so', check: true).stdout()
  netcdf_library = netcdf_folder / netcdf_header.split('SONAME')[1].split()[0]
  library_dependencies += [
    netcdf.partial_dependency(compile_args: true, includes: true),
    declare_dependency(compile_args: '-DNETCDF_LIBRARY="@0@"'.format(netcdf_library))]
  library_sources += files('cdf.c', 'exodus.c', 'exodus_triangle.c')
endif
summary('Exodus II (netCDF)', netcdf.found(), bool_yn: true, section: 'Mesh files')

# Reading needs nothing of the later stages, whose kernels take long to compile with a fuzzer's instrumentation.
sources_up_to_formats = library_sources
