/* sumac devices: what --backend can name on this machine. */
#include <sumac/sumac.h>

#include "command.h"
#include "progress.h"

/* A device that cannot be opened is listed with the reason: that is an answer, not a failure. */
static void list_unavailable(const char *name, json_t *list, report *out)
{
    report_line(out, name, "not available: %s", sumac_last_error());
    json_t *reason = json_of_text(sumac_last_error());
    report_insert(out, list, NULL,
                  json_pack("{ss sb so}", "name", name, "available", false, "reason", reason));
}

static void list_device(const char *name, json_t *list, report *out)
{
    sumac_device *device = NULL;
    sumac_device_info info = {.size = sizeof info};
    if (sumac_device_open(name, &device) || sumac_device_get_info(device, &info)) {
        list_unavailable(name, list, out);
    } else {
        report_line(out, name, "%s, %.1f GiB", info.description, (double)info.memory / (1 << 30));
        json_t *entry =
            json_pack("{ss sb ss so sI}", "name", name, "available", true, "backend", info.backend,
                      "description", json_of_text(info.description), "memory", (json_int_t)info.memory);
        report_insert(out, list, NULL, entry);
    }
    sumac_device_destroy(device);
}

static void list_gpus(json_t *list, report *out)
{
    int count = 0;
    if (sumac_device_count_gpus(&count)) list_unavailable("cuda", list, out);
    for (int gpu = 0; gpu < count; gpu++) {
        char name[24];
        snprintf(name, sizeof name, "cuda:%d", gpu);
        list_device(name, list, out);
    }
}

static outcome run_devices(report *out)
{
    progress_stage("looking for devices");
    sumac_device *picked = NULL;
    sumac_device_info info = {.size = sizeof info};
    outcome result = check(sumac_device_open("auto", &picked));
    if (!result) result = check(sumac_device_get_info(picked, &info));
    if (!result) {
        json_t *list = json_array();
        list_device("cpu", list, out);
        list_gpus(list, out);
        list_device("kokkos", list, out);
        report_json(out, "devices", list);
        report_text(out, "auto", "auto", info.name);
        report_text(out, "version", NULL, sumac_version());
    }
    sumac_device_destroy(picked);
    return result;
}

const command devices_command = {
    "devices", "List the devices that --backend can name", {NULL}, run_devices, false};
