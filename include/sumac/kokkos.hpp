/** @file
 * For applications that use Kokkos: a device on their execution space, and their Views as vectors with no
 * copy. Link the libraries sumac and sumac_kokkos.
 *
 * A View holds double or float, in any rank and layout, and its entries count in the order of memory. One
 * with gaps is refused. One in memory that the device cannot reach does not compile.
 */
#ifndef SUMAC_KOKKOS_HPP
#define SUMAC_KOKKOS_HPP

#include <Kokkos_Core.hpp>
#include <sumac/kokkos.h>
#include <sumac/sumac.h>
#include <type_traits>

namespace sumac
{

/** The memory of a Kokkos device. Only on host and CUDA spaces do the vector kernels run where the operators
 *  do; elsewhere the host runs them, so it must reach the memory too. */
#if defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
using memory_space = Kokkos::SharedSpace;
#else
using memory_space = Kokkos::DefaultExecutionSpace::memory_space;
#endif

/** Work on the device is ordered with the application's own on `space`. */
inline sumac_status open_device(const Kokkos::DefaultExecutionSpace &space, sumac_device **device,
                                sumac_kokkos_choice choice = SUMAC_KOKKOS_AUTO,
                                const sumac_kokkos_kernels *kernels = nullptr)
{
    const sumac_kokkos_options options = {sizeof options, sumac_kokkos_get_shim(), &space, choice, kernels};
    return sumac_device_open_kokkos(&options, device);
}

/** A vector that borrows the View's memory, which must outlive the vector's use. If the View's numbers are
 *  const, use the vector only as an input. */
template <class View>
sumac_status wrap(sumac_device *device, const View &view, sumac_vector **vector)
{
    using number = typename View::non_const_value_type;
    using memory = typename View::memory_space;
    static_assert(std::is_same<number, double>::value || std::is_same<number, float>::value,
                  "a vector holds double or float");
    static_assert(Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, memory>::accessible,
                  "the default execution space cannot reach this View");
    static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, memory>::accessible ||
                      !Kokkos::SpaceAccessibility<Kokkos::HostSpace, memory_space>::accessible,
                  "the host must reach this View too: put it in sumac::memory_space");
    return sumac_kokkos_wrap(device, const_cast<number *>(view.data()), static_cast<int64_t>(view.size()),
                             static_cast<int64_t>(view.span()),
                             std::is_same<number, float>::value ? SUMAC_FLOAT32 : SUMAC_FLOAT64, vector);
}

/** y = alpha A x + beta y. x may hold const numbers. */
template <class In, class Out>
sumac_status apply(sumac_operator *op, const In &x, const Out &y, double alpha = 1, double beta = 0)
{
    static_assert(!std::is_const<typename Out::value_type>::value, "y is written");
    auto info = sized<sumac_operator_info>();
    sumac_vector *from = nullptr, *to = nullptr;
    sumac_status status = sumac_operator_get_info(op, &info);
    if (!status) status = wrap(info.device, x, &from);
    if (!status) status = wrap(info.device, y, &to);
    if (!status) status = sumac_operator_apply_scaled(op, alpha, from, beta, to);
    sumac_vector_destroy(from);
    sumac_vector_destroy(to);
    return status;
}

} // namespace sumac

#endif
