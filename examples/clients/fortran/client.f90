! Hands the mesh and the numbering of fem.f90 to sumac, and compares the apply, the assembled matrix and a solve with
! that code's own. The solution goes to ring.vtkhdf.
module callbacks
  use sumac
  implicit none
contains
  ! A sumac_function for the plane factor x, whose context is the address of the factor.
  subroutine plane(x, values, context) bind(c)
    real(c_double), intent(in) :: x(*)
    real(c_double), intent(inout) :: values(*)
    type(c_ptr), value :: context
    real(c_double), pointer :: factor
    call c_f_pointer(context, factor)
    values(1) = factor*x(1)
  end subroutine
end module

program client
  use callbacks
  use fem
  use sumac
  implicit none

  integer(c_int64_t), parameter :: n = n_unknowns
  real(dp), target :: points(2, n_points), factor = 0.25d0
  integer :: corners(4, n_cells), unknowns(9, n_cells)
  integer, allocatable :: inner_edges(:, :), inner_unknowns(:)
  real(dp), allocatable :: matrix(:, :), load(:), inner_x(:)
  type(sumac_device) :: device
  type(sumac_space) :: space

  allocate (matrix(n, n), load(n))
  call make_mesh(points, corners, unknowns, inner_edges, inner_unknowns, inner_x)
  call assemble(points, corners, unknowns, matrix, load)

  call check(sumac_device_open('cpu', device))
  call create_space()
  call compare_products()
  call compare_solutions()
  call sumac_space_destroy(space)
  call sumac_device_destroy(device)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= SUMAC_OK) error stop sumac_last_error()
  end subroutine

  subroutine compare(what, ours, theirs, tolerance)
    character(*), intent(in) :: what
    real(dp), intent(in) :: ours(:), theirs(:), tolerance
    real(dp) :: difference
    difference = norm2(ours - theirs)/norm2(ours)
    print '(a, " differs by", es9.1)', what, difference
    if (.not. difference < tolerance) error stop 'that is too much'
  end subroutine

  ! sumac counts from 0, and copies the arrays.
  subroutine create_space()
    integer(c_int64_t), allocatable, target :: cells(:, :), faces(:, :)
    integer(c_int32_t), allocatable, target :: tags(:), map(:, :)
    type(sumac_mesh) :: mesh
    allocate (cells, source=int(corners - 1, c_int64_t))
    allocate (faces, source=int(inner_edges - 1, c_int64_t))
    allocate (tags(size(faces, 2)), source=7)
    allocate (map, source=unknowns - 1)
    call check(sumac_mesh_create(sumac_mesh_arrays(cell_type=SUMAC_QUADRILATERAL, node_order=SUMAC_ORDER_TENSOR, &
                                                   n_points=n_points, points=c_loc(points), &
                                                   n_cells=n_cells, cells=c_loc(cells), n_tagged_faces=size(tags), &
                                                   tagged_faces=c_loc(faces), face_tags=c_loc(tags)), mesh))
    call check(sumac_space_create_numbered(mesh, sumac_space_options(degree=2), &
                                           sumac_numbering(unknowns=n, map=c_loc(map), map_length=size(map)), space))
    call sumac_mesh_destroy(mesh)
  end subroutine

  subroutine compare_products()
    real(dp), target :: x(n), y(n)
    type(sumac_operator) :: laplace
    type(sumac_vector) :: from, to
    call random_number(x)
    call check(sumac_operator_create(device, space, sumac_laplace(), op=laplace))
    call check(sumac_vector_wrap(device, c_loc(x), n, SUMAC_FLOAT64, from))
    call check(sumac_vector_wrap(device, c_loc(y), n, SUMAC_FLOAT64, to))
    call check(sumac_operator_apply(laplace, from, to))
    call compare('the apply', matmul(matrix, x), y, 1d-13)
    call compare('the matrix', [matrix], [dense_matrix(laplace)], 1d-13)
    call sumac_vector_destroy(from)
    call sumac_vector_destroy(to)
    call sumac_operator_destroy(laplace)
  end subroutine

  function dense_matrix(op) result(dense)
    type(sumac_operator), intent(in) :: op
    real(dp), allocatable :: dense(:, :)
    type(sumac_matrix) :: sparse
    type(sumac_csr) :: csr
    integer(c_int32_t), pointer :: offsets(:), columns(:)
    real(c_double), pointer :: values(:)
    integer :: row, k
    call check(sumac_matrix_create(device, matrix=sparse))
    call check(sumac_operator_assemble(op, sparse))
    call check(sumac_matrix_get_arrays(sparse, csr))
    if (csr%index_bytes /= 4) error stop 'a small matrix has narrow indices'
    call c_f_pointer(csr%offsets, offsets, [csr%rows + 1])
    call c_f_pointer(csr%indices, columns, [csr%entries])
    call c_f_pointer(csr%values, values, [csr%entries])
    allocate (dense(n, n), source=0d0)
    do row = 1, n_unknowns
      do k = offsets(row) + 1, offsets(row + 1)
        dense(row, columns(k) + 1) = values(k)
      end do
    end do
    call sumac_matrix_destroy(sparse)
  end function

  subroutine compare_solutions()
    character(2, c_char), target :: inner = '7'//c_null_char
    real(dp) :: values(n)
    type(sumac_constraints) :: fixed
    type(sumac_operator) :: laplace, source
    type(sumac_vector) :: u
    call check(sumac_constraints_create(space, fixed))
    call check(sumac_constraints_fix(fixed, sumac_fix_options(tag=c_loc(inner), function=c_funloc(plane), &
                                                              context=c_loc(factor))))
    call check(sumac_operator_create(device, space, sumac_laplace(), sumac_operator_options(constraints=fixed), laplace))
    call check(sumac_operator_create(device, space, sumac_load(), op=source))
    call check(sumac_solve(laplace, source, fixed, sumac_solver_options(preconditioner=SUMAC_JACOBI, tolerance=1d-13), u))
    call check(sumac_vector_get_values(u, values, n))
    call compare('the solution', eliminate(matrix, load, inner_unknowns, factor*inner_x), values, 1d-11)
    call check(sumac_solution_write(space, u, 'ring.vtkhdf'))
    call sumac_vector_destroy(u)
    call sumac_operator_destroy(source)
    call sumac_operator_destroy(laplace)
    call sumac_constraints_destroy(fixed)
  end subroutine
end program
