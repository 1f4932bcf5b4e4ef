#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sumac/sumac.h>

void fuzz_write(const char *start, const uint8_t *data, size_t size)
{
    FILE *file = fopen(FUZZ_FILE, "wb");
    if (!file || fputs(start, file) < 0 || fwrite(data, 1, size, file) != size || fclose(file)) abort();
}

void fuzz_read(const char *path)
{
    sumac_mesh *mesh = NULL;
    sumac_mesh_measures measures = {.size = sizeof measures};
    if (sumac_mesh_read(path, &mesh)) {
        if (mesh || strncmp(sumac_last_error(), path, strlen(path)) != 0) abort();
    } else if (sumac_mesh_measure(mesh, &measures)) {
        abort();
    }
    sumac_mesh_destroy(mesh);
}
