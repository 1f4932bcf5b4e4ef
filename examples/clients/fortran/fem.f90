! A small finite-element code that knows nothing of sumac: quadratic quadrilaterals on a quarter of a ring, a dense
! matrix for -div grad u, and Gaussian elimination.
module fem
  implicit none
  private
  public :: dp, n_points, n_cells, n_unknowns, make_mesh, assemble, eliminate

  integer, parameter :: dp = kind(1d0)
  integer, parameter :: nx = 4, ny = 5
  integer, parameter :: n_points = (nx + 1)*(ny + 1), n_cells = nx*ny, n_unknowns = (2*nx + 1)*(2*ny + 1)

contains

  ! Corners and unknowns of a cell count x fastest. The inner arc has the radius 1.
  subroutine make_mesh(points, corners, unknowns, inner_edges, inner_unknowns, inner_x)
    real(dp), intent(out) :: points(2, n_points)
    integer, intent(out) :: corners(4, n_cells), unknowns(9, n_cells)
    integer, allocatable, intent(out) :: inner_edges(:, :), inner_unknowns(:)
    real(dp), allocatable, intent(out) :: inner_x(:)
    integer :: i, j, a, b
    do concurrent (i = 0:nx, j = 0:ny)
      points(:, 1 + i + (nx + 1)*j) = (1 + real(i, dp)/nx)*[cos(acos(0d0)*j/ny), sin(acos(0d0)*j/ny)]
    end do
    do j = 0, ny - 1
      do i = 0, nx - 1
        corners(:, 1 + i + nx*j) = [((1 + i + a + (nx + 1)*(j + b), a=0, 1), b=0, 1)]
        unknowns(:, 1 + i + nx*j) = [((1 + 2*j + b + (2*ny + 1)*(2*i + a), a=0, 2), b=0, 2)]
      end do
    end do
    inner_edges = corners([1, 3], 1::nx)
    inner_unknowns = [(j, j=1, 2*ny + 1)]
    inner_x = [(sum(points(1, 1 + (nx + 1)*ishft([j, j + 1], -1)))/2, j=0, 2*ny)]
  end subroutine

  pure function quadratic(t) result(shapes)
    real(dp), intent(in) :: t
    real(dp) :: shapes(3)
    shapes = [(1 - t)*(1 - 2*t), 4*t*(1 - t), t*(2*t - 1)]
  end function

  pure function slope(t) result(shapes)
    real(dp), intent(in) :: t
    real(dp) :: shapes(3)
    shapes = [4*t - 3, 4 - 8*t, 4*t - 1]
  end function

  pure function tensor(along_x, along_y) result(shapes)
    real(dp), intent(in) :: along_x(3), along_y(3)
    real(dp) :: shapes(9)
    shapes = [along_x*along_y(1), along_x*along_y(2), along_x*along_y(3)]
  end function

  ! The stiffness matrix, and the load of the source 1, by Gauss's rule with 3 x 3 points.
  subroutine assemble(points, corners, unknowns, matrix, load)
    real(dp), intent(in) :: points(2, n_points)
    integer, intent(in) :: corners(4, n_cells), unknowns(9, n_cells)
    real(dp), intent(out) :: matrix(n_unknowns, n_unknowns), load(n_unknowns)
    real(dp), parameter :: at(3) = 0.5d0 + [-1, 0, 1]*sqrt(0.15d0), weights(3) = [5, 8, 5]/18d0
    real(dp) :: s, t, d_s(2), d_t(2), det, weight, by_s(9), by_t(9), gradients(9, 2)
    integer :: cell, i, j, rows(9)
    matrix = 0
    load = 0
    do cell = 1, n_cells
      rows = unknowns(:, cell)
      do j = 1, 3
        do i = 1, 3
          s = at(i)
          t = at(j)
          d_s = matmul(points(:, corners(:, cell)), [t - 1, 1 - t, -t, t])
          d_t = matmul(points(:, corners(:, cell)), [s - 1, -s, 1 - s, s])
          det = d_s(1)*d_t(2) - d_s(2)*d_t(1)
          weight = weights(i)*weights(j)*det
          by_s = tensor(slope(s), quadratic(t))
          by_t = tensor(quadratic(s), slope(t))
          gradients(:, 1) = (d_t(2)*by_s - d_s(2)*by_t)/det
          gradients(:, 2) = (d_s(1)*by_t - d_t(1)*by_s)/det
          matrix(rows, rows) = matrix(rows, rows) + weight*matmul(gradients, transpose(gradients))
          load(rows) = load(rows) + weight*tensor(quadratic(s), quadratic(t))
        end do
      end do
    end do
  end subroutine

  ! Solves matrix u = load, but for given values at the fixed unknowns.
  function eliminate(matrix, load, fixed, values) result(u)
    real(dp), intent(in) :: matrix(n_unknowns, n_unknowns), load(n_unknowns), values(:)
    integer, intent(in) :: fixed(:)
    real(dp) :: u(n_unknowns)
    real(dp), allocatable :: rows(:, :)
    integer :: i, k
    allocate (rows(n_unknowns, n_unknowns + 1))
    rows(:, :n_unknowns) = matrix
    rows(:, n_unknowns + 1) = load
    do k = 1, size(fixed)
      rows(fixed(k), :) = 0
      rows(fixed(k), [fixed(k), n_unknowns + 1]) = [1d0, values(k)]
    end do
    do k = 1, n_unknowns
      rows(k, :) = rows(k, :)/rows(k, k)
      do i = 1, n_unknowns
        if (i /= k) rows(i, :) = rows(i, :) - rows(i, k)*rows(k, :)
      end do
    end do
    u = rows(:, n_unknowns + 1)
  end function
end module
