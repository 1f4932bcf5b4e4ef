/* A deal.II program that compares its assembled matrix of -div grad u + u with sumac's operator.
 *
 * The mesh is a shell, refined in scattered places. In 3D its cells are turned against each other. The inner
 * boundary is fixed.
 */
#include <cmath>
#include <cstdio>
#include <random>

#include <deal.II/base/quadrature_lib.h>
#include <deal.II/dofs/dof_renumbering.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/grid/tria.h>
#include <deal.II/lac/diagonal_matrix.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/solver_cg.h>
#include <deal.II/lac/sparse_matrix.h>
#include <deal.II/numerics/matrix_tools.h>

#include "sumac_helmholtz.hpp"

using namespace dealii;

/* Without manifolds each new vertex lies in the middle of its edge, where sumac looks for a hanging one. */
template <int dim>
static void make_mesh(Triangulation<dim> &triangulation)
{
    GridGenerator::hyper_shell(triangulation, Point<dim>(), 0.5, 1, 6, true);
    triangulation.reset_all_manifolds();
    std::mt19937 random(1);
    for (int round = 0; round < 6 - dim; round++) {
        for (const auto &cell : triangulation.active_cell_iterators())
            if (random() % (round + 3) < 2 - (round > 0)) cell->set_refine_flag();
        triangulation.execute_coarsening_and_refinement();
    }
}

/* deal.II's matrices of the cells, condensed by its constraints. */
template <int dim>
static void assemble(const DoFHandler<dim> &dofs, const AffineConstraints<double> &constraints,
                     SparsityPattern &pattern, SparseMatrix<double> &matrix)
{
    DynamicSparsityPattern couplings(dofs.n_dofs());
    DoFTools::make_sparsity_pattern(dofs, couplings, constraints, false);
    pattern.copy_from(couplings);
    matrix.reinit(pattern);
    SparseMatrix<double> mass(pattern);
    const QGauss<dim> rule(dofs.get_fe().degree + 1);
    const Function<dim> *one = nullptr;
    MatrixCreator::create_laplace_matrix(dofs, rule, matrix, one, constraints);
    MatrixCreator::create_mass_matrix(dofs, rule, mass, one, constraints);
    matrix.add(1, mass);
}

/* deal.II puts a number of its own choice on the diagonal of a constrained unknown, and sumac puts 1. */
static void set_constrained_diagonal(const AffineConstraints<double> &constraints,
                                     SparseMatrix<double> &matrix)
{
    for (const auto &line : constraints.get_lines()) matrix.diag_element(line.index) = 1;
}

static double difference(Vector<double> got, const Vector<double> &want)
{
    got -= want;
    return got.l2_norm() / want.l2_norm();
}

/* How many cells have any of these bits in their mask. */
static int count_cells(const sumac_space *space, unsigned n_cells, unsigned n_nodes, unsigned bits)
{
    std::vector<sumac_index> row(n_nodes);
    int count = 0;
    for (unsigned cell = 0; cell < n_cells; cell++) {
        uint16_t mask = 0;
        check(sumac_space_get_cell_unknowns(space, cell, row.data(), n_nodes, &mask));
        count += (mask & bits) != 0;
    }
    return count;
}

static bool agree(const sumac_helmholtz_matrix &ours, const SparseMatrix<double> &theirs)
{
    Vector<double> x(theirs.m()), got(x.size()), want(x.size());
    std::mt19937 random(2);
    for (double &entry : x) entry = std::uniform_real_distribution<double>(-1, 1)(random);
    ours.vmult(got, x);
    theirs.vmult(want, x);
    const double product = difference(got, want);

    DiagonalMatrix<Vector<double>> jacobi(x);
    ours.get_diagonal(jacobi.get_vector());
    for (unsigned i = 0; i < x.size(); i++) want[i] = theirs.diag_element(i);
    const double diagonal = difference(jacobi.get_vector(), want);

    /* deal.II's CG solves with sumac's operator, and deal.II's matrix takes the residual. */
    for (double &entry : jacobi.get_vector()) entry = 1 / entry;
    SolverControl control(1000, 1e-11 * x.l2_norm());
    got = 0;
    SolverCG<Vector<double>>(control).solve(ours, got, x, jacobi);
    const double residual = theirs.residual(want, got, x) / x.l2_norm();

    std::printf("product %.1e, diagonal %.1e, residual %.1e\n", product, diagonal, residual);
    return product < 1e-13 && diagonal < 1e-13 && residual < 1e-10;
}

template <int dim>
static bool run(sumac_device *cpu, unsigned degree)
{
    Triangulation<dim> triangulation;
    make_mesh(triangulation);
    DoFHandler<dim> dofs(triangulation);
    dofs.distribute_dofs(FE_Q<dim>(degree));
    DoFRenumbering::Cuthill_McKee(dofs);

    AffineConstraints<double> constraints;
    DoFTools::make_hanging_node_constraints(dofs, constraints);
    DoFTools::make_zero_boundary_constraints(dofs, 0, constraints);
    constraints.close();
    SparsityPattern pattern;
    SparseMatrix<double> theirs;
    assemble(dofs, constraints, pattern, theirs);
    set_constrained_diagonal(constraints, theirs);

    const owner<sumac_space> space = create_space(dofs);
    const owner<sumac_constraints> fixed = create_fixed(space.get(), dofs.n_dofs(), constraints);
    const sumac_helmholtz_matrix ours(cpu, space.get(), fixed.get());

    const unsigned n_cells = triangulation.n_active_cells(), n_nodes = dofs.get_fe().n_dofs_per_cell();
    std::printf("%dD, degree %u: %u unknowns, %u cells, %d with hanging faces, %d with lone edges; ", dim,
                degree, dofs.n_dofs(), n_cells,
                count_cells(space.get(), n_cells, n_nodes, 7 * SUMAC_MASK_FACE(0)),
                count_cells(space.get(), n_cells, n_nodes, 7 * SUMAC_MASK_EDGE(0)));
    return agree(ours, theirs);
}

int main()
{
    try {
        sumac_device *opened = nullptr;
        check(sumac_device_open("cpu", &opened));
        const owner<sumac_device> cpu(opened, sumac_device_destroy);
        bool all_agree = true;
        for (unsigned degree = 1; degree <= 6; degree++) all_agree &= run<2>(cpu.get(), degree);
        for (unsigned degree = 1; degree <= 4; degree++) all_agree &= run<3>(cpu.get(), degree);
        return all_agree ? 0 : 1;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "dealii_client: %s\n", error.what());
        return 1;
    }
}
