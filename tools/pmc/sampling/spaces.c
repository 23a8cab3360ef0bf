/* What each of the command's processes has mapped where. */
#include "internal.h"

#include <elf.h>
#include <link.h>
#include <search.h>

#define VDSO "[vdso]"

struct mapping {
    uint64_t start, end, offset;
    struct image *image; /* NULL for generated code */
};

struct space {
    pid_t process;
    unsigned threads;
    struct mapping *mappings; /* a later one hides what it overlaps */
    size_t count;
    struct image *generated;
};

static void *spaces, *images; /* for tsearch() */

static int by_process(const void *a, const void *b)
{
    return ORDER(((const struct space *)a)->process, ((const struct space *)b)->process);
}

static struct space *space_of(pid_t process)
{
    struct space key = {.process = process, .threads = 1};

    return kept_like(&key, sizeof key, &spaces, by_process);
}

static void space_free(void *space)
{
    free(((struct space *)space)->mappings);
    free(space);
}

void space_exec(pid_t process)
{
    struct space *space = space_of(process);

    free(space->mappings);
    *space = (struct space){.process = process, .threads = 1};
}

void space_fork(pid_t parent, pid_t child)
{
    struct space *from = space_of(parent);
    struct space *to = space_of(child);

    if (from == to) {
        from->threads++;
        return;
    }
    space_exec(child);
    for (size_t i = 0; i < from->count; i++)
        *APPEND(to->mappings, to->count) = from->mappings[i];
}

void space_exit(pid_t process)
{
    struct space *space = space_of(process);

    if (--space->threads == 0) {
        tdelete(space, &spaces, by_process);
        space_free(space);
    }
}

void spaces_clear(void)
{
    tdestroy(spaces, space_free);
    spaces = NULL;
}

static int version_order(const struct stat *a, const struct stat *b)
{
    int order = ORDER(a->st_ino, b->st_ino);

    order = order ? order : ORDER(a->st_mtim.tv_sec, b->st_mtim.tv_sec);
    return order ? order : ORDER(a->st_mtim.tv_nsec, b->st_mtim.tv_nsec);
}

static int by_file(const void *first, const void *second)
{
    const struct image *a = first;
    const struct image *b = second;
    int order = strcmp(a->path, b->path);

    return order ? order : version_order(&a->status, &b->status);
}

/* A 32-bit process has a vDSO that is not this one's. */
static struct image *image_of(const char *path, uint64_t start)
{
    struct image key = {.path = path};
    struct image *image;

    if (strcmp(path, VDSO) == 0 && start <= UINT32_MAX)
        key.path = "[32-bit vdso]";
    else if (strcmp(path, VDSO) != 0 &&
             (path[0] != '/' || path[1] == '/' || pmci_after_name(path, "/memfd:") ||
              pmci_after_name(path, "/dev/zero")))
        return NULL;
    if (path[0] == '/')
        stat(path, &key.status);
    image = kept_like(&key, sizeof key, &images, by_file);
    if (image->path == path)
        image->path = checked(strdup(path));
    return image;
}

void space_map(pid_t process, uint64_t start, uint64_t size, uint64_t offset, const char *path)
{
    struct space *space = space_of(process);
    struct mapping added = {start, start + size, offset, image_of(path, start)};
    size_t kept = 0;

    for (size_t i = 0; i < space->count; i++) {
        if (space->mappings[i].start < added.start || space->mappings[i].end > added.end)
            space->mappings[kept++] = space->mappings[i];
    }
    space->count = kept;
    *APPEND(space->mappings, space->count) = added;
}

/* A process in a container has other files under the same names. */
static char *path_from_here(pid_t process, const char *path)
{
    char *inside = text_of("/proc/%d/root%s", process, path);
    struct stat theirs;
    struct stat ours;

    if (path[0] == '/' && stat(inside, &theirs) == 0 &&
        (stat(path, &ours) != 0 || version_order(&ours, &theirs) != 0))
        return inside;
    free(inside);
    return checked(strdup(path));
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void take_mapping(pid_t process, char *line)
{
    uint64_t start = strtoull(line, &line, 16);
    uint64_t end = strtoull(line + strspn(line, "-"), &line, 16);
    bool is_code = strlen(line) > strlen(" rwxp") && line[3] == 'x';
    uint64_t offset = is_code ? strtoull(line + strlen(" rwxp"), &line, 16) : 0;
    char *path;

    if (!is_code)
        return;
    line[strcspn(line, "\n")] = '\0';
    path = path_from_here(process, line + strcspn(line, "/["));
    space_map(process, start, end - start, offset, path);
    free(path);
}

/* Any thread that still runs has the mappings. */
void space_read(pid_t process)
{
    char *folder = text_of("/proc/%d/task", process);
    struct ids threads = ids_in(folder);
    char *line = NULL;
    size_t size = 0;

    space_of(process)->threads = (unsigned)pmci_max(threads.count, 1);
    for (size_t i = 0; i < threads.count && space_of(process)->count == 0; i++) {
        char *path = text_of("%s/%d/maps", folder, threads.list[i]);
        FILE *maps = fopen(path, "re");

        while (maps && getline(&line, &size, maps) > 0)
            take_mapping(process, line);
        if (maps)
            fclose(maps);
        free(path);
    }
    free(line);
    free(threads.list);
    free(folder);
}

struct spot spot_at(pid_t process, uint64_t address, bool *is_mapped)
{
    struct space *space = space_of(process);

    *is_mapped = false;
    for (size_t i = space->count; !*is_mapped && i-- > 0;) {
        const struct mapping *mapping = &space->mappings[i];

        *is_mapped = address >= mapping->start && address < mapping->end;
        if (*is_mapped && mapping->image)
            return (struct spot){mapping->image, address - mapping->start + mapping->offset};
    }
    if (!space->generated) {
        space->generated = NEW(struct image, 0);
        space->generated->process = process;
    }
    return (struct spot){space->generated, address};
}

int spot_order(struct spot a, struct spot b)
{
    return a.image != b.image ? ORDER((uintptr_t)a.image, (uintptr_t)b.image)
                              : ORDER(a.offset, b.offset);
}

/* Every process has the same vDSO, so this one's is copied into a file. */
static const char *vdso_file(void)
{
    static const char *path;
    const ElfW(Ehdr) *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
    int file = path || !vdso ? -1 : memfd_create("vdso", MFD_CLOEXEC);

    if (file >= 0 && pmci_sys_write(file, (const char *)vdso,
                                    vdso->e_shoff + (size_t)vdso->e_shnum * vdso->e_shentsize) == 0)
        path = text_of("/proc/self/fd/%d", file);
    return path;
}

/* A file that was rebuilt meanwhile would give wrong names. */
const char *image_file(const struct image *image)
{
    struct stat now;

    if (!image->path)
        return NULL;
    if (strcmp(image->path, VDSO) == 0)
        return vdso_file();
    return stat(image->path, &now) == 0 && S_ISREG(now.st_mode) &&
                   version_order(&now, &image->status) == 0
               ? image->path
               : NULL;
}

struct code code_at(struct spot spot, enum detail detail)
{
    const char *file = spot.image ? image_file(spot.image) : NULL;

    if (!spot.image)
        return kernel_code(spot.offset);
    if (!spot.image->path)
        return generated_code(spot.image->process, spot.offset);
    return (struct code){spot.image->path, file ? object_of(file, detail) : NULL, spot.offset,
                         NULL};
}
