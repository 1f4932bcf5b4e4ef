/* Physics that is given at run time. */
#include <string.h>
#include <sumac/physics.h>

#include "core/memory.h"
#include "physics/source.h"

/* Without a `text` it reads the file `name`. */
static sumac_status create(const char *name, const char *text, sumac_physics **physics)
{
    physics_source *source = NULL;
    sumac_status status = ALLOCATE(source, 1);
    if (!status)
        status = text
                     ? physics_source_create(SUMAC_OPTIONS(sumac_physics, .file = name, .text = text), source)
                     : physics_source_read(name, source);
    if (status) free(source);
    if (!status) *physics = &source->physics;
    return status;
}

sumac_status sumac_physics_create(const char *name, const char *text, sumac_physics **physics)
{
    if (REQUIRE(physics)) return SUMAC_ERROR_ARGUMENT;
    *physics = NULL;
    return REQUIRE(name) || REQUIRE(text) ? SUMAC_ERROR_ARGUMENT : create(name, text, physics);
}

sumac_status sumac_physics_read(const char *path, sumac_physics **physics)
{
    if (REQUIRE(physics)) return SUMAC_ERROR_ARGUMENT;
    *physics = NULL;
    return REQUIRE(path) ? SUMAC_ERROR_ARGUMENT : create(path, NULL, physics);
}

void sumac_physics_destroy(sumac_physics *physics)
{
    /* One that was built in has loops, and is not ours to free. */
    if (!physics || physics->loops[0][0] || physics->loops[1][0]) return;
    physics_source_free((physics_source *)physics);
    free(physics);
}

/* Without a name, the first trial or test field. */
static const physics_item *find_item(const physics_declaration *declaration, const char *name)
{
    for (physics_role role = 0; role < ROLE_COUNT; role++)
        for (int i = 0; i < declaration->n_items[role]; i++)
            if (name ? !strcmp(declaration->items[role][i].name, name)
                     : role == ROLE_TRIAL || role == ROLE_TEST)
                return &declaration->items[role][i];
    return NULL;
}

sumac_status sumac_physics_get_components(const sumac_physics *physics, const char *name, int dim,
                                          int *components)
{
    if (REQUIRE(components)) return SUMAC_ERROR_ARGUMENT;
    *components = 0;
    if (REQUIRE(physics)) return SUMAC_ERROR_ARGUMENT;
    if (dim != 2 && dim != 3) return FAIL(SUMAC_ERROR_ARGUMENT, "the dimension is %d, not 2 or 3", dim);
    physics_source source;
    sumac_status status = physics_source_create(physics, &source);
    if (status) return status;
    const physics_item *item = find_item(&source.declaration, name);
    if (item)
        *components = physics_components(item, dim);
    else if (name)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "%s declares nothing called '%s'", source.physics.file, name);
    else
        status = FAIL(SUMAC_ERROR_ARGUMENT, "%s has no trial or test field", source.physics.file);
    physics_source_free(&source);
    return status;
}
