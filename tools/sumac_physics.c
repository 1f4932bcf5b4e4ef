/* sumac-physics: writes the C files that make a physics part of a program. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "physics/generate.h"

static const char usage[] = "usage: sumac-physics [--prefix TEXT] NAME.c FOLDER\n"
                            "\n"
                            "Writes NAME_physics.h, NAME_physics.c and NAME_physics_{2d,3d}_{f32,f64}.c into "
                            "FOLDER. Compile the five\n"
                            "C files, optimized, into your program. The header declares\n"
                            "\n"
                            "    const sumac_physics *NAME_physics(void);\n"
                            "\n"
                            "With --prefix the function is called TEXTNAME instead.\n";

static const char *const variants[2][2] = {{"_2d_f64", "_2d_f32"}, {"_3d_f64", "_3d_f32"}};

typedef struct {
    physics_source source;
    const char *folder;
    text_buffer stem;     /* of the files */
    text_buffer function; /* that returns the physics */
} job;

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Writes `code` to FOLDER/STEM + variant + suffix, and frees it. */
static sumac_status save(const job *work, const char *variant, const char *suffix, text_buffer *code)
{
    text_buffer path = {0};
    text_append(&path, "%s/%s%s%s", work->folder, work->stem.chars, variant, suffix);
    sumac_status status = code->status ? code->status : path.status;
    if (!status) {
        FILE *file = fopen(path.chars, "w");
        const bool written = file && fputs(code->chars, file) >= 0;
        if (!file || fclose(file) || !written) {
            status = FAIL(SUMAC_ERROR_FILE, "%s: %s", path.chars, strerror(errno));
            if (file) (void)remove(path.chars);
        }
    }
    text_free(&path);
    text_free(code);
    return status;
}

static sumac_status save_header(const job *work)
{
    text_buffer code = {0};
    text_append(&code,
                "#pragma once\n#include <sumac/physics.h>\n\n"
                "SUMAC_BEGIN_C\nconst sumac_physics *%s(void);\nSUMAC_END_C\n",
                work->function.chars);
    return save(work, "", ".h", &code);
}

static sumac_status save_description(const job *work)
{
    const char *function = work->function.chars;
    text_buffer code = {0};
    text_append(&code, "#include <sumac/compiled/physics.h>\n\n#include \"%s.h\"\n\n", work->stem.chars);
    for (int v = 0; v < 4; v++)
        text_append(&code, "sumac_loop_finder %s%s;\n", function, variants[v / 2][v % 2]);
    text_append(&code, "\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n\n");
    text_append(&code, "static const sumac_physics description = {sizeof description,\n");
    physics_generate_string(base_name(work->source.physics.file), &code);
    text_append(&code, ",\n");
    physics_generate_string(work->source.physics.text, &code);
    text_append(&code, ",\n{");
    for (int dim = 2; dim <= 3; dim++) {
        if (physics_has_dimension(&work->source.declaration, dim))
            text_append(&code, "{%s%s, %s%s}, ", function, variants[dim - 2][0], function,
                        variants[dim - 2][1]);
        else
            text_append(&code, "{0, 0}, ");
    }
    text_append(&code, "}};\n\nconst sumac_physics *%s(void)\n{\n    return &description;\n}\n", function);
    return save(work, "", ".c", &code);
}

static sumac_status save_loops(const job *work, int dim, sumac_precision precision)
{
    const char *variant = variants[dim - 2][precision];
    text_buffer finder = {0}, code = {0};
    text_append(&finder, "%s%s", work->function.chars, variant);
    code.status = finder.status;
    if (physics_has_dimension(&work->source.declaration, dim))
        physics_generate_loops(&work->source, dim, precision, finder.chars, &code);
    else
        text_append(&code, "#include <sumac/compiled/physics.h>\n");
    text_free(&finder);
    return save(work, variant, ".c", &code);
}

static sumac_status choose_names(job *work, const char *path, const char *prefix)
{
    const char *name = base_name(path);
    const int length = (int)(strrchr(name, '.') ? (size_t)(strrchr(name, '.') - name) : strlen(name));
    text_append(&work->stem, "%.*s_physics", length, name);
    text_append(&work->function, "%s%.*s%s", prefix ? prefix : "", length, name, prefix ? "" : "_physics");
    if (work->stem.status || work->function.status) return SUMAC_ERROR_MEMORY;
    const char *function = work->function.chars;
    if (function[strspn(function, "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")] ||
        strspn(function, "0123456789"))
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s: '%s' cannot name a C function: rename the file", path,
                    function);
    return SUMAC_OK;
}

static sumac_status run(const char *path, const char *folder, const char *prefix)
{
    job work = {.folder = folder};
    sumac_status status = physics_source_read(path, &work.source);
    if (!status) status = choose_names(&work, path, prefix);
    if (!status) status = save_header(&work);
    if (!status) status = save_description(&work);
    for (int v = 0; v < 4 && !status; v++) status = save_loops(&work, 2 + v / 2, (sumac_precision)(v % 2));
    physics_source_free(&work.source);
    text_free(&work.stem);
    text_free(&work.function);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"prefix", required_argument, NULL, 'p'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *prefix = NULL;
    int letter = 0;
    while ((letter = getopt_long(argc, argv, "h", options, NULL)) == 'p') prefix = optarg;
    if (letter != -1 || argc - optind != 2) {
        (void)fputs(usage, letter == 'h' ? stdout : stderr);
        return letter == 'h' ? 0 : 2;
    }
    if (run(argv[optind], argv[optind + 1], prefix) == SUMAC_OK) return 0;
    (void)fprintf(stderr, "sumac-physics: %s\n", sumac_last_error());
    return 1;
}
