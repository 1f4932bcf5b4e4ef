! Each rank prints the number of ranks, and the sum of their cells.
program ranks
  use mpi_f08
  use sumac
  implicit none
  type(sumac_comm) :: comm
  type(sumac_comm_info) :: about
  type(sumac_mesh) :: mesh, part
  type(sumac_mesh_info) :: counts
  real(c_double) :: cells(1)

  call MPI_Init()
  call check(sumac_comm_create_fortran(MPI_COMM_WORLD%mpi_val, comm))
  call check(sumac_comm_get_info(comm, about))
  call check(sumac_mesh_create_box(sumac_box_options(dim=2, cells=[4, 3, 0]), mesh))
  call check(sumac_mesh_partition(comm, mesh, part=part))
  call check(sumac_mesh_get_info(part, counts))
  cells = real(counts%cells, c_double)
  call check(sumac_comm_sum(comm, cells, 1))
  print '(i0, " ", i0)', about%ranks, nint(cells)
  call sumac_mesh_destroy(part)
  call sumac_mesh_destroy(mesh)
  call sumac_comm_destroy(comm)
  call MPI_Finalize()

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= SUMAC_OK) error stop sumac_last_error()
  end subroutine
end program
