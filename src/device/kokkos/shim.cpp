#include <atomic>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <sumac/kokkos.hpp>

#include "device/kokkos/guard.hpp"

extern "C" const sumac_kokkos_kernels *sumac_builtin_kernels(void);

using namespace sumac_portable;

namespace
{

using byte_view = Kokkos::View<char *, sumac::memory_space>;
using byte_mirror = decltype(Kokkos::create_mirror_view(byte_view()));

template <class Byte, class Memory>
using borrowed = Kokkos::View<Byte *, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

struct allocation {
    byte_view view;
    byte_mirror mirror;
};

} // namespace

struct shim_space {
    execution_space instance;
    std::mutex lock;
    std::map<void *, allocation> allocations; // by the mirror's data while there is one, then by the View's
};

namespace
{

// Kokkos can start only once in a process, so its state is the process's too.
std::mutex start_lock;
std::atomic<bool> has_ended{false};

void end_own_kokkos()
{
    shim_message unheard;
    guarded(SUMAC_ERROR_DEVICE, &unheard, [] { Kokkos::finalize(); });
}

// For the same reason, one that we start ends with the process and not with the last device.
void start_or_join()
{
    const std::lock_guard<std::mutex> hold(start_lock);
#if KOKKOS_VERSION >= 30700
    if (Kokkos::is_finalized()) has_ended = true;
    const auto quietly = Kokkos::InitializationSettings().set_disable_warnings(true);
#else
    Kokkos::InitArguments quietly;
    quietly.disable_warnings = true;
#endif
    if (has_ended) throw std::runtime_error("it has been finalized, and cannot start again");
    if (!Kokkos::is_initialized()) {
        Kokkos::initialize(quietly);
        std::atexit(end_own_kokkos);
    }
    static std::once_flag watched;
    std::call_once(watched, [] { Kokkos::push_finalize_hook([] { has_ended = true; }); });
}

shim_facts describe(const execution_space &instance)
{
    static_assert(Kokkos::SpaceAccessibility<execution_space, sumac::memory_space>::accessible);
    shim_facts facts = {};
#ifdef KOKKOS_ENABLE_CUDA
    facts.kind = SPACE_CUDA;
    facts.gpu = instance.cuda_device();
    facts.stream = instance.cuda_stream();
#else
    static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, sumac::memory_space>::accessible,
                  "this execution space has no memory that the host shares");
    facts.kind = ON_HOST ? SPACE_HOST : SPACE_OTHER;
#endif
    facts.instance = &instance;
    facts.name = execution_space::name();
    facts.version = KOKKOS_VERSION;
    facts.team_size = TEAM_SIZE;
    facts.teams = std::max(1, static_cast<int>(instance.concurrency()) / (ON_HOST ? 1 : 2 * TEAM_SIZE));
    facts.scratch_bytes = Kokkos::TeamPolicy<execution_space>::scratch_size_max(0);
    return facts;
}

sumac_status open_space(const void *instance, shim_space **space, shim_facts *facts, shim_message *message)
{
    return catching(SUMAC_ERROR_DEVICE, message, [&] {
        start_or_join();
        auto made = std::make_unique<shim_space>();
        if (instance) made->instance = *static_cast<const execution_space *>(instance);
        *facts = describe(made->instance);
        *space = made.release();
    });
}

// Once Kokkos has ended it aborts when a View is destroyed, so then the Views are left.
void close_space(shim_space *space)
{
    shim_message unheard;
    guarded(SUMAC_ERROR_DEVICE, &unheard, [&] { delete space; });
}

sumac_status fence(shim_space *space, shim_message *message)
{
    return guarded(SUMAC_ERROR_DEVICE, message, [&] { space->instance.fence(); });
}

// create_mirror_view would fill a new mirror with zeros.
template <class Mirror>
Mirror mirror_of(const byte_view &view)
{
    if constexpr (std::is_same_v<typename Mirror::memory_space, sumac::memory_space>)
        return view;
    else
        return Mirror(Kokkos::view_alloc(Kokkos::WithoutInitializing, "sumac mirror"), view.size());
}

sumac_status allocate(shim_space *space, int64_t bytes, bool mirrored, void **data, shim_message *message)
{
    return guarded(SUMAC_ERROR_MEMORY, message, [&] {
        const byte_view view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "sumac"),
                             static_cast<size_t>(bytes));
        const allocation made = {view, mirrored ? mirror_of<byte_mirror>(view) : byte_mirror()};
        void *key = mirrored ? made.mirror.data() : view.data();
        const std::lock_guard<std::mutex> hold(space->lock);
        space->allocations.emplace(key, made);
        *data = key;
    });
}

sumac_status commit(shim_space *space, void *host, void **data, shim_message *message)
{
    return guarded(SUMAC_ERROR_DEVICE, message, [&] {
        const std::lock_guard<std::mutex> hold(space->lock);
        const allocation &filled = space->allocations.at(host);
        Kokkos::deep_copy(space->instance, filled.view, filled.mirror);
        space->instance.fence();
        auto entry = space->allocations.extract(host);
        entry.mapped().mirror = byte_mirror();
        *data = entry.key() = entry.mapped().view.data();
        space->allocations.insert(std::move(entry));
    });
}

void release(shim_space *space, void *data)
{
    shim_message unheard;
    guarded(SUMAC_ERROR_DEVICE, &unheard, [&] {
        space->instance.fence();
        const std::lock_guard<std::mutex> hold(space->lock);
        space->allocations.erase(data);
    });
}

template <bool TO_HOST>
void copy_bytes(const execution_space &instance, void *to, const void *from, size_t bytes)
{
    using To = std::conditional_t<TO_HOST, Kokkos::HostSpace, sumac::memory_space>;
    using From = std::conditional_t<TO_HOST, sumac::memory_space, Kokkos::HostSpace>;
    Kokkos::deep_copy(instance, borrowed<char, To>(static_cast<char *>(to), bytes),
                      borrowed<const char, From>(static_cast<const char *>(from), bytes));
}

sumac_status copy(shim_space *space, bool to_host, void *to, const void *from, int64_t bytes,
                  shim_message *message)
{
    const auto directed = to_host ? copy_bytes<true> : copy_bytes<false>;
    return guarded(SUMAC_ERROR_DEVICE, message, [&] {
        directed(space->instance, to, from, static_cast<size_t>(bytes));
        // Where the host reaches the memory, the caller goes on to use it.
        if (Kokkos::SpaceAccessibility<Kokkos::HostSpace, sumac::memory_space>::accessible)
            space->instance.fence();
    });
}

} // namespace

const sumac_kokkos_shim *sumac_kokkos_get_shim(void)
{
    static const sumac_kokkos_shim shim = {SUMAC_VERSION_STRING,
                                           sumac_builtin_kernels,
                                           open_space,
                                           close_space,
                                           [] { return Kokkos::is_initialized(); },
                                           fence,
                                           allocate,
                                           commit,
                                           release,
                                           copy};
    return &shim;
}
