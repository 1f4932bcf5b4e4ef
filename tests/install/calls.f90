! What the module does beyond passing numbers on. It prints the version.
module watching
  use sumac
  implicit none
contains
  ! Stops in the iteration that the context holds.
  integer(c_int) function monitor(iteration, residual, context) bind(c)
    integer(c_int), value :: iteration
    real(c_double), value :: residual
    type(c_ptr), value :: context
    integer, pointer :: last
    call c_f_pointer(context, last)
    monitor = merge(1, 0, iteration == last .and. residual > 0)
  end function
end module

program calls
  use sumac
  use watching
  implicit none
  character(40) :: padded = 'cpu'
  integer, target :: last = 2
  procedure(sumac_monitor), pointer :: checked
  type(sumac_device) :: device
  type(sumac_device_info) :: about
  type(sumac_mesh) :: mesh
  type(sumac_space) :: space
  type(sumac_operator) :: mass, load, total
  type(sumac_vector) :: b, x
  type(sumac_solver) :: solver
  type(sumac_solve_result) :: outcome
  real(c_double) :: area

  if (sumac_mesh_read('no such mesh.xdmf', mesh) /= SUMAC_ERROR_FILE) error stop 'status'
  if (index(sumac_last_error(), 'no such mesh.xdmf: ') /= 1) error stop 'message'
  if (c_associated(mesh%ptr)) error stop 'handle after a failure'
  if (sumac_device_open(device=device) /= SUMAC_ERROR_ARGUMENT) error stop 'absent string'
  if (len(sumac_string(c_null_ptr)) /= 0) error stop 'null string'

  call check(sumac_device_open(padded, device))
  call check(sumac_device_get_info(device, about))
  if (sumac_string(about%backend)//'.' /= 'cpu.') error stop 'string in a struct'

  call check(sumac_mesh_create_box(sumac_box_options(dim=2, cells=[5, 4, 0], upper=[2, 3, 0], perturb=0.2d0), mesh))
  call check(sumac_space_create(mesh, space=space))
  call sumac_mesh_destroy(mesh)
  if (c_associated(mesh%ptr)) error stop 'handle after its destroy'
  call sumac_mesh_destroy(mesh)

  call check(sumac_vector_create(device, 30_c_int64_t, SUMAC_FLOAT64, b))
  call check(sumac_vector_create(device, 30_c_int64_t, SUMAC_FLOAT64, x))
  call check(sumac_operator_create(device, space, sumac_load(), op=load))
  call check(sumac_operator_set_parameter(load, 'f', [2d0], 1))
  call check(sumac_operator_create_sum(2, [load, load], [1d0, 0.5d0], total))
  call check(sumac_operator_apply(total, y=b))
  call check(sumac_vector_sum(b, area))
  if (abs(area - 3*6) > 1d-12) error stop 'arrays of numbers and of handles'

  checked => monitor
  call check(sumac_operator_create(device, space, sumac_mass(), op=mass))
  call check(sumac_solver_create(mass, sumac_solver_options(monitor=c_funloc(checked), context=c_loc(last)), solver))
  if (sumac_solver_solve(solver, b, x, outcome) /= SUMAC_ERROR_SOLVE) error stop 'callback'
  if (outcome%reason /= SUMAC_STOPPED .or. outcome%iterations /= last) error stop 'result'

  if (abs(mixed_volume() - 1d0/2) > 1d-14) error stop 'blocks of several shapes'
  print '(a)', sumac_version()

contains

  ! Of a pyramid and a tetrahedron on one of its sides, as the sum of a load.
  real(c_double) function mixed_volume()
    real(c_double), target :: points(3, 6)
    integer(c_int64_t), target :: pyramid(5), tetrahedron(4)
    type(sumac_cell_block) :: blocks(2)
    type(sumac_space_info) :: counts
    points = reshape([0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 1, -1, 0, 0], shape(points))
    pyramid = [0, 1, 2, 3, 4]
    tetrahedron = [0, 3, 5, 4]
    blocks(1) = sumac_cell_block(cell_type=SUMAC_PYRAMID, n_cells=1, cells=c_loc(pyramid))
    blocks(2) = sumac_cell_block(cell_type=SUMAC_TETRAHEDRON, n_cells=1, cells=c_loc(tetrahedron))
    call check(sumac_mesh_create_mixed(sumac_mesh_arrays(n_points=6, points=c_loc(points)), 2, blocks, mesh))
    call check(sumac_space_create(mesh, sumac_space_options(degree=3), space))
    call check(sumac_space_get_info(space, counts))
    call check(sumac_vector_create(device, counts%unknowns, SUMAC_FLOAT64, b))
    call check(sumac_operator_create(device, space, sumac_load(), op=load))
    call check(sumac_operator_apply(load, y=b))
    call check(sumac_vector_sum(b, mixed_volume))
  end function

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= SUMAC_OK) error stop sumac_last_error()
  end subroutine
end program
