/* Whatever a member or a file is called, its key and its place in a tree stay below the output. */
#include "dataset/containers/members.h"
#include "dataset/job/job.h"
#include "target.h"

static void require_confined(const char *name) {
    const struct path wrapped = path_of("/%s/", name);
    require(!strstr(wrapped.text, "/../") && !strstr(wrapped.text, "//"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct path name = path_of("%.*s", (int)size, size ? (const char *)data : "");
    if (!member_field(&(struct tar_member){name.text, .is_file = true}))
        return 0;
    struct shard shard = {.contents.texts = {(uint8_t *)name.text}};
    const struct entry entry = {.name = 1};
    struct input input = {name.text, name.text, .shard = &shard};
    struct item items[] = {{ENTRY_MEMBERS, .entry = &entry}, {ENTRY_FILE}, {ENTRY_RECORD, .entry = &entry}};
    static struct job job = {.holds = MIRRORS | HOLDS_FILES, .prefix = {"out/"}};
    job.request.image_format = size % 2 ? FORMAT_PNG : FORMAT_UNKNOWN;
    job.dataset = (struct dataset){.inputs = {&input, 1}, .items = items, .shard_count = size % 3};
    for (size_t index = 0; index < COUNT_OF(items); index++) {
        const struct path key = sample_key(&job, index);
        require(!strchr(base_name(key.text), '.'));
        require_confined(key.text);
        require_confined(output_path(&job, index).text);
    }
    return 0;
}
