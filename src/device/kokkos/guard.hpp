// Keeps Kokkos's exceptions from reaching C.
#pragma once

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <exception>

#include "device/kokkos/shim.h"

namespace sumac_portable
{

using execution_space = Kokkos::DefaultExecutionSpace;
constexpr bool ON_HOST = std::is_same_v<execution_space, Kokkos::DefaultHostExecutionSpace>;

/** Threads in a team. Host spaces do best with one. */
constexpr int TEAM_SIZE = ON_HOST ? 1 : 128;

inline sumac_status refuse(sumac_status status, const char *text, shim_message *message)
{
    std::snprintf(message->text, sizeof message->text, "%s", text);
    return status;
}

/** Gives `failure` if the work throws. */
template <class Work>
sumac_status catching(sumac_status failure, shim_message *message, const Work &work) noexcept
{
    try {
        work();
        return SUMAC_OK;
    } catch (const std::exception &error) {
        return refuse(failure, error.what(), message);
    } catch (...) {
        return refuse(failure, "an unknown exception", message);
    }
}

/** The same for work that needs Kokkos, which would abort if it has ended. */
template <class Work>
sumac_status guarded(sumac_status failure, shim_message *message, const Work &work) noexcept
{
    if (Kokkos::is_initialized()) return catching(failure, message, work);
    return refuse(SUMAC_ERROR_DEVICE, "it has been finalized: use and destroy sumac's objects before that",
                  message);
}

} // namespace sumac_portable
