/* sumac's Helmholtz operator on deal.II's mesh, numbering and vectors. It has a vmult, so deal.II's solvers
 * take it in place of a matrix. */
#pragma once

#include <memory>
#include <stdexcept>
#include <vector>

#include <deal.II/dofs/dof_handler.h>
#include <deal.II/fe/fe_tools.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/vector.h>
#include <sumac/sumac.h>

inline void check(sumac_status status)
{
    if (status) throw std::runtime_error(sumac_last_error());
}

template <class T>
using owner = std::unique_ptr<T, void (*)(T *)>;

/* deal.II counts the corners of a cell in tensor order, as sumac does. */
template <int dim>
owner<sumac_mesh> create_mesh(const dealii::Triangulation<dim> &triangulation)
{
    std::vector<double> points;
    std::vector<int64_t> cells;
    for (const auto &vertex : triangulation.get_vertices())
        for (int a = 0; a < dim; a++) points.push_back(vertex[a]);
    for (const auto &cell : triangulation.active_cell_iterators())
        for (const unsigned corner : cell->vertex_indices()) cells.push_back(cell->vertex_index(corner));

    auto arrays = sumac::sized<sumac_mesh_arrays>();
    arrays.cell_type = dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON;
    arrays.node_order = SUMAC_ORDER_TENSOR;
    arrays.n_points = triangulation.n_vertices();
    arrays.points = points.data();
    arrays.n_cells = triangulation.n_active_cells();
    arrays.cells = cells.data();
    sumac_mesh *mesh = nullptr;
    check(sumac_mesh_create(&arrays, &mesh));
    return {mesh, sumac_mesh_destroy};
}

/* FE_Q has sumac's nodes, but lists those at the vertices first. sumac finds the hanging ones itself. */
template <int dim>
owner<sumac_space> create_space(const dealii::DoFHandler<dim> &dofs)
{
    const unsigned degree = dofs.get_fe().degree;
    const auto tensor_order = dealii::FETools::lexicographic_to_hierarchic_numbering<dim>(degree);
    std::vector<dealii::types::global_dof_index> of_cell(tensor_order.size());
    std::vector<sumac_index> map;
    for (const auto &cell : dofs.active_cell_iterators()) {
        cell->get_dof_indices(of_cell);
        for (const unsigned node : tensor_order) map.push_back(static_cast<sumac_index>(of_cell[node]));
    }

    auto options = sumac::sized<sumac_space_options>();
    options.degree = static_cast<int>(degree);
    auto numbering = sumac::sized<sumac_numbering>();
    numbering.unknowns = dofs.n_dofs();
    numbering.map = map.data();
    numbering.map_length = static_cast<int64_t>(map.size());
    const owner<sumac_mesh> mesh = create_mesh(dofs.get_triangulation());
    sumac_space *space = nullptr;
    check(sumac_space_create_from_plain_map(mesh.get(), &options, &numbering, &space));
    return {space, sumac_space_destroy};
}

/* Both the Dirichlet and the hanging unknowns are fixed, so both have 1 on the diagonal. */
inline owner<sumac_constraints> create_fixed(const sumac_space *space, unsigned n_dofs,
                                             const dealii::AffineConstraints<double> &constraints)
{
    std::vector<sumac_index> unknowns;
    for (unsigned i = 0; i < n_dofs; i++)
        if (constraints.is_constrained(i)) unknowns.push_back(static_cast<sumac_index>(i));
    sumac_constraints *created = nullptr;
    check(sumac_constraints_create(space, &created));
    owner<sumac_constraints> fixed(created, sumac_constraints_destroy);
    check(sumac_constraints_fix_unknowns(created, static_cast<int64_t>(unknowns.size()), unknowns.data(),
                                         nullptr));
    return fixed;
}

class sumac_helmholtz_matrix
{
  public:
    sumac_helmholtz_matrix(sumac_device *cpu, const sumac_space *space, const sumac_constraints *fixed)
        : cpu(cpu)
    {
        auto options = sumac::sized<sumac_operator_options>();
        options.constraints = fixed;
        sumac_operator *created = nullptr;
        check(sumac_operator_create(cpu, space, sumac_helmholtz(), &options, &created));
        op.reset(created);
    }

    void vmult(dealii::Vector<double> &y, const dealii::Vector<double> &x) const
    {
        check(sumac_operator_apply_arrays(op.get(), 1, x.data(), 0, y.data()));
    }

    void get_diagonal(dealii::Vector<double> &diagonal) const
    {
        sumac_vector *created = nullptr;
        check(sumac_vector_wrap(cpu, diagonal.data(), diagonal.size(), SUMAC_FLOAT64, &created));
        const owner<sumac_vector> wrapped(created, sumac_vector_destroy);
        check(sumac_operator_diagonal(op.get(), wrapped.get()));
    }

  private:
    sumac_device *cpu; /* the operator keeps it alive */
    owner<sumac_operator> op{nullptr, sumac_operator_destroy};
};
