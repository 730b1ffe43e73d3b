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
    static struct recipe recipe;
    const struct batch_request request = {
        .recipe = &recipe, .kind = OUTPUT_TREE, .image_format = size % 2 ? FORMAT_PNG : FORMAT_UNKNOWN};
    struct shard shard = {.contents.texts = {(uint8_t *)name.text}};
    const struct entry entry = {.name = 1};
    struct input input = {name.text, name.text, .shard = &shard};
    struct sample samples[] = {
        {ENTRY_MEMBERS, .entry = &entry}, {ENTRY_FILE}, {ENTRY_RECORD, .entry = &entry}};
    const struct job job = {&request, {.inputs = {&input, 1}, .samples = samples, .shard_count = size % 3}};
    for (size_t index = 0; index < COUNT_OF(samples); index++) {
        const struct path key = sample_key(&job, index);
        require(!strchr(base_name(key.text), '.'));
        require_confined(key.text);
        require_confined(output_path(&job, index).text);
    }
    return 0;
}
