// A Kokkos code that lets sumac apply an operator, with a physics of its own, to its Views.
//
// For u = x y on the unit cube, u . A u is the integral of |grad u|^2 + 24 x u^2, which is 2/3 + 2.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include <sumac/kokkos.hpp>

// The build writes these two from physics/reaction.c, with sumac-physics and sumac-kokkos-physics.
extern "C" const sumac_physics *reaction_physics(void);
extern "C" const sumac_kokkos_kernels *reaction_kernels(void);

using vector_view = Kokkos::View<double *, sumac::memory_space>;

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    std::fprintf(stderr, "kokkos_host: %s\n", sumac_last_error());
    std::exit(EXIT_FAILURE);
}

static sumac_space *create_space()
{
    auto box = sumac::sized<sumac_box_options>();
    box.dim = 3;
    box.cells[0] = 5, box.cells[1] = 4, box.cells[2] = 3;
    box.perturb = 0.2;
    auto options = sumac::sized<sumac_space_options>();
    options.degree = 4;
    sumac_mesh *mesh = nullptr;
    sumac_space *space = nullptr;
    check(sumac_mesh_create_box(&box, &mesh));
    check(sumac_space_create(mesh, &options, &space));
    sumac_mesh_destroy(mesh);
    return space;
}

// The host's kernels and sumac's run on one execution space instance, so nothing need wait between them.
static double energy(const sumac_space *space, sumac_kokkos_choice choice)
{
    const Kokkos::DefaultExecutionSpace instance;
    const double rate = 24;
    sumac_device *device = nullptr;
    sumac_operator *op = nullptr;
    auto info = sumac::sized<sumac_space_info>();
    check(sumac_space_get_info(space, &info));
    check(sumac::open_device(instance, &device, choice, reaction_kernels()));
    check(sumac_operator_create(device, space, reaction_physics(), nullptr, &op));
    check(sumac_operator_set_parameter(op, "rate", &rate, 1));

    const int64_t n = info.unknowns;
    const vector_view positions("positions", 3 * n), u("u", n), result("result", n);
    const auto mirror = Kokkos::create_mirror_view(positions);
    check(sumac_space_get_positions(space, mirror.data(), 3 * n));
    Kokkos::deep_copy(positions, mirror);

    const Kokkos::RangePolicy<> unknowns(instance, 0, n);
    double sum = 0;
    Kokkos::parallel_for(
        unknowns, KOKKOS_LAMBDA(int64_t i) { u(i) = positions(3 * i) * positions(3 * i + 1); });
    check(sumac::apply(op, u, result));
    Kokkos::parallel_reduce(
        unknowns, KOKKOS_LAMBDA(int64_t i, double &part) { part += u(i) * result(i); }, sum);

    sumac_operator_destroy(op);
    sumac_device_destroy(device);
    return sum;
}

int main(int argc, char **argv)
{
    const Kokkos::ScopeGuard kokkos(argc, argv);
    sumac_space *space = create_space();
    const double exact = 8.0 / 3;
    const double tuned = energy(space, SUMAC_KOKKOS_AUTO), portable = energy(space, SUMAC_KOKKOS_PORTABLE);
    sumac_space_destroy(space);
    std::printf("u . A u is %.15f with the tuned kernels and %.15f with the portable ones; exactly, %.15f\n",
                tuned, portable, exact);
    return std::fabs(tuned - exact) < 1e-11 && std::fabs(portable - exact) < 1e-11 ? EXIT_SUCCESS
                                                                                   : EXIT_FAILURE;
}
