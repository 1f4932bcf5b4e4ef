// sumac inside an application's running Kokkos. The last test ends that.
#include <string>
#include <sumac/kokkos.hpp>
#include <vector>

#include "device/kokkos/shim.h"

extern "C" {
#include "operator/grids.h"
#include "support/support.h"
}

// The analyzer cannot follow a View's count of references, and a fixture has nothing to hide.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks,misc-non-private-member-variables-in-classes)
namespace
{

template <class Shape>
using view_of = Kokkos::View<Shape, Kokkos::LayoutRight, sumac::memory_space>;

struct seen_copy {
    std::string to, from;
    uint64_t bytes;
};

std::vector<seen_copy> copies;
int allocations = 0;

void count_copy(Kokkos::Tools::SpaceHandle, const char *to, const void *, Kokkos::Tools::SpaceHandle,
                const char *from, const void *, uint64_t bytes)
{
    copies.push_back({to, from, bytes});
}

void count_allocation(Kokkos::Tools::SpaceHandle, const char *label, const void *, uint64_t)
{
    allocations += std::string(label) == "sumac";
}

struct problem {
    sumac_device *device = nullptr;
    sumac_space *space = nullptr;
    sumac_operator *mass = nullptr;
    sumac_operator_info info = {};

    // Takes over the mesh.
    problem(sumac_mesh *mesh, sumac_kokkos_choice choice)
    {
        const sumac_space_options options = {sizeof options, 2, 1, 0, nullptr, SUMAC_LAGRANGE};
        assert_ok(sumac::open_device(Kokkos::DefaultExecutionSpace(), &device, choice));
        assert_ok(sumac_space_create(mesh, &options, &space));
        sumac_mesh_destroy(mesh);
        copies.clear();
        assert_ok(sumac_operator_create(device, space, sumac_mass(), nullptr, &mass));
        info.size = sizeof info;
        assert_ok(sumac_operator_get_info(mass, &info));
    }

    ~problem()
    {
        sumac_operator_destroy(mass);
        sumac_space_destroy(space);
        sumac_device_destroy(device);
    }
};

void the_five_arrays_take_one_deep_copy_each(void **state)
{
    for (const int rounds : {1, 3}) {
        const problem task(unstructured_mesh(3, rounds, 0.3, 1), SUMAC_KOKKOS_AUTO);
        for (const unsigned update : {1U, 7U, 31U}) {
            const sumac_cell_data_options options = {sizeof options, update, SUMAC_GAUSS, 2,
                                                     SUMAC_FLOAT64,  0};
            sumac_cell_data *data = nullptr;
            copies.clear();
            allocations = 0;
            assert_ok(sumac_cell_data_create(task.device, task.space, &options, &data));
            assert_int_equal(copies.size(), __builtin_popcount(update));
            assert_int_equal(allocations, copies.size());
            for (const seen_copy &copy : copies) assert_string_equal(copy.to.c_str(), "sumac");
            sumac_cell_data_destroy(data);
        }
    }
}

// Beside the setup's geometry, map and lists, the kernels' constants and the parameters are an array each.
void an_operators_deep_copies_depend_on_neither_cells_nor_colors(void **state)
{
    for (const sumac_kokkos_choice choice : {SUMAC_KOKKOS_AUTO, SUMAC_KOKKOS_PORTABLE}) {
        const problem small(box_mesh(3, 1, 0), choice);
        const size_t few = copies.size();
        const problem large(box_mesh(3, 16, 0.2), choice);
        std::printf("deep_copy calls: %zu for 1 cell, %zu for 4096 cells in %d colors\n", few, copies.size(),
                    static_cast<int>(large.info.colors));
        assert_int_equal(copies.size(), few);
        assert_int_equal(copies.size(), large.info.setup_copies + 2);
        uint64_t bytes = 0;
        for (const seen_copy &copy : copies) bytes += copy.bytes;
        assert_in_range(bytes, large.info.setup_bytes, large.info.setup_bytes + 20000);
    }
}

template <class View>
double sum_of(const View &view)
{
    const auto mirror = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
    double sum = 0;
    for (size_t i = 0; i < mirror.size(); i++) sum += mirror.data()[i];
    return sum;
}

void views_are_applied_to_without_a_copy(void **state)
{
    for (const sumac_kokkos_choice choice : {SUMAC_KOKKOS_AUTO, SUMAC_KOKKOS_PORTABLE}) {
        const problem task(box_mesh(3, 3, 0.2), choice);
        const view_of<double *> x("x", task.info.rows), y("y", task.info.rows);
        Kokkos::deep_copy(x, 1.0);
        Kokkos::deep_copy(y, 1.0);
        copies.clear();
        assert_ok(sumac::apply(task.mass, view_of<const double *>(x), y, 3, 2));
        assert_int_equal(copies.size(), 0);
        assert_near(sum_of(y), 3 + 2.0 * task.info.rows, 1e-11); // the cube's volume is 1
    }
}

void views_that_do_not_fit_are_refused(void **state)
{
    const problem task(box_mesh(2, 2, 0), SUMAC_KOKKOS_AUTO);
    const int64_t n = task.info.rows;
    const view_of<double **> pairs("pairs", n, 2);
    const view_of<double *> y("y", n);
    assert_refused(sumac::apply(task.mass, Kokkos::subview(pairs, Kokkos::ALL, 0), y), SUMAC_ERROR_ARGUMENT,
                   "not contiguous");
    assert_refused(sumac::apply(task.mass, pairs, y), SUMAC_ERROR_ARGUMENT, "50");
    assert_refused(sumac::apply(task.mass, view_of<float *>("x", n), y), SUMAC_ERROR_ARGUMENT, "float32");
    assert_refused(sumac::apply(task.mass, y, y), SUMAC_ERROR_ARGUMENT, "overlap");
    assert_refused(sumac::apply(nullptr, y, y), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_refused(sumac_device_set_stream(task.device, y.data()), SUMAC_ERROR_ARGUMENT, "execution space");
}

void an_exception_becomes_a_status(void **state)
{
    const sumac_kokkos_shim *shim = sumac_kokkos_get_shim();
    shim_space *space = nullptr;
    shim_facts facts;
    shim_message message = {};
    void *data = nullptr;
    assert_ok(shim->open(nullptr, &space, &facts, &message));
    assert_int_equal(shim->commit(space, &facts, &data, &message), SUMAC_ERROR_DEVICE);
    assert_int_not_equal(message.text[0], 0);
#ifndef __SANITIZE_ADDRESS__ // which ends the program on such a request
    assert_int_equal(shim->allocate(space, INT64_C(1) << 60, false, &data, &message), SUMAC_ERROR_MEMORY);
#endif
    assert_null(data);
    shim->close(space);
}

void the_host_alone_ends_its_kokkos_and_later_calls_are_refused(void **state)
{
    // What is left after the end cannot be freed, so it stays within reach of a leak checker.
    static sumac_device *late = nullptr;
    sumac_device *device = nullptr;
    sumac_vector *vector = nullptr;
    assert_ok(sumac::open_device(Kokkos::DefaultExecutionSpace(), &device));
    sumac_device_destroy(device);
    assert_true(Kokkos::is_initialized());
    assert_ok(sumac::open_device(Kokkos::DefaultExecutionSpace(), &late));
    Kokkos::finalize();
    assert_refused(sumac_vector_create(late, 3, SUMAC_FLOAT64, &vector), SUMAC_ERROR_DEVICE, "finalized");
    const sumac_kokkos_options options = {sizeof options, sumac_kokkos_get_shim(), nullptr, SUMAC_KOKKOS_AUTO,
                                          nullptr};
    assert_refused(sumac_device_open_kokkos(&options, &device), SUMAC_ERROR_DEVICE, "cannot start again");
    assert_null(device);
}

} // namespace
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks,misc-non-private-member-variables-in-classes)

int main(int argc, char **argv)
{
    Kokkos::initialize(argc, argv);
    Kokkos::Tools::Experimental::set_begin_deep_copy_callback(count_copy);
    Kokkos::Tools::Experimental::set_allocate_data_callback(count_allocation);
    const CMUnitTest tests[] = {
        cmocka_unit_test(the_five_arrays_take_one_deep_copy_each),
        cmocka_unit_test(an_operators_deep_copies_depend_on_neither_cells_nor_colors),
        cmocka_unit_test(views_are_applied_to_without_a_copy),
        cmocka_unit_test(views_that_do_not_fit_are_refused),
        cmocka_unit_test(an_exception_becomes_a_status),
        cmocka_unit_test(the_host_alone_ends_its_kokkos_and_later_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
