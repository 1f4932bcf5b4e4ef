#include "device/cuda/driver.h"

#include <pthread.h>
#include <string.h>

#include "device/cuda/library.h"

static cuda_driver loaded;
static library_outcome outcome;
const cuda_driver *const driver = &loaded;

static sumac_status find_functions(void)
{
    static const struct {
        const char *name;
        int version;
        void *destination;
    } wanted[] = {
#define ENTRY(name, version) {"cu" #name, version, &loaded.name},
        DRIVER_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        void *function = NULL; /* for one that it lacks, a driver may report success and leave this */
        if (loaded.GetProcAddress(wanted[i].name, &function, wanted[i].version,
                                  CU_GET_PROC_ADDRESS_DEFAULT) ||
            !function)
            return FAIL(SUMAC_ERROR_DEVICE, "it lacks %s: one for CUDA 11.8 or newer is needed",
                        wanted[i].name);
        memcpy(wanted[i].destination, &function, sizeof function);
    }
    return SUMAC_OK;
}

static void load(void)
{
    void *library = library_next("SUMAC_CUDA_LIBRARY", (const char *[]){"libcuda.so.1", NULL}, &(int){0});
    sumac_status status = library ? SUMAC_OK : SUMAC_ERROR_DEVICE;
    /* The symbol without a suffix keeps the signature of CUDA 11.3 in all later drivers. */
    library_find(library, "cuGetProcAddress", &loaded.GetProcAddress, &status);
    if (!status) status = find_functions();
    if (status) error_set("no usable NVIDIA driver: %s", sumac_last_error());
    if (!status) status = driver_check(loaded.Init(0), "find a GPU");
    if (!status) status = driver_check(loaded.DriverGetVersion(&loaded.version), "tell its version");
    library_record(&outcome, status);
}

sumac_status driver_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load);
    return library_recall(&outcome);
}

sumac_status driver_check(CUresult result, const char *action)
{
    if (result == CUDA_SUCCESS) return SUMAC_OK;
    const char *text = NULL;
    if (loaded.GetErrorString(result, &text) || !text) text = "unknown error";
    return FAIL(result == CUDA_ERROR_OUT_OF_MEMORY ? SUMAC_ERROR_MEMORY : SUMAC_ERROR_DEVICE,
                "CUDA could not %s: %s (error %d)", action, text, (int)result);
}
