/* Seeded random JPEGs, sound and damaged, through our decoder and through libjpeg-turbo.
 *   check_jpeg_decoder CASES [FIRST_SEED [FOLDER]]   also saves the files, as seeds for the fuzzer */
#include "support/jpeg_judge.h"
#include "support/jpeg_pictures.h"

struct file {
    unsigned char *bytes;
    unsigned long size;
    bool is_ordinary;
};

static void choose_coding(struct random *random, struct jpeg_compress_struct *info) {
    static const int samplings[][2] = {{1, 1}, {1, 1}, {2, 1}, {2, 2}, {2, 2}, {2, 2}, {1, 2}, {4, 1}};
    const int *sampling = samplings[random_from(random, 0, COUNT_OF(samplings) - 1)];
    jpeg_set_defaults(info);
    jpeg_set_quality(info, one_in(random, 4) ? 100 : random_from(random, 1, 99), one_in(random, 2));
    info->comp_info[0].h_samp_factor = sampling[0];
    info->comp_info[0].v_samp_factor = sampling[1];
    for (int index = 0; index < info->num_components; index++) {
        jpeg_component_info *component = &info->comp_info[index];
        component->dc_tbl_no ^= one_in(random, 8);
        component->ac_tbl_no ^= one_in(random, 8);
        component->quant_tbl_no ^= one_in(random, 8);
    }
    info->optimize_coding = one_in(random, 2);
    info->restart_interval =
        one_in(random, 2) ? 0 : (unsigned)random_from(random, 1, one_in(random, 2) ? 4 : 200);
}

static void ignore_message(j_common_ptr info, int level) {
}

static struct file draw_file(struct random *random) {
    struct file file = {0};
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    const struct drawn drawn = draw_picture(random);
    info.err = jpeg_std_error(&errors);
    errors.emit_message = ignore_message;
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &file.bytes, &file.size);
    describe_drawn(&info, drawn);
    choose_coding(random, &info);
    const int across = info.comp_info[0].h_samp_factor, down = info.comp_info[0].v_samp_factor;
    file.is_ordinary = across <= 2 && (drawn.shape.channels == 1 ||
                                       (down <= across && (across == 1 || drawn.shape.width > 4)));
    jpeg_start_compress(&info, TRUE);
    if (one_in(random, 8))
        jpeg_write_icc_profile(&info, drawn.memory.bytes, (unsigned)MIN(image_bytes(drawn.shape), 70000));
    compress_drawn(&info, drawn);
    guarded_free(drawn.memory);
    return file;
}

static void damage(struct random *random, struct file *file) {
    for (int count = random_from(random, 1, 3); count; count--) {
        const int32_t last = (int32_t)file->size - 1;
        const size_t at = (size_t)(one_in(random, 4)   ? random_from(random, MIN(3, last), MIN(600, last))
                                   : one_in(random, 4) ? random_from(random, MAX(last - 8, 0), last)
                                                       : random_from(random, 0, last)),
                     rest = file->size - at;
        switch (random_from(random, 0, 6)) {
        case 0: memset(file->bytes + at, 0xff, MIN((size_t)random_from(random, 1, 3), rest)); break;
        case 1: memcpy(file->bytes + at, "\xff\x00\xff\x00\xff\x00", MIN(6, rest)); break;
        case 2: memmove(file->bytes + at, file->bytes + at + 1, rest - 1); break;
        case 3:
            memcpy(file->bytes + at, "\xff\xd9", MIN(2, rest));
            file->size = at + MIN((size_t)random_from(random, 1, 2), rest);
            break;
        default: file->bytes[at] ^= (unsigned char)(1 << random_from(random, 0, 7));
        }
    }
}

static void save(const char *folder, uint64_t seed, struct file file) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%llu.jpg", folder, (unsigned long long)seed);
    FILE *stream = fopen(path, "wb");
    if (!stream || fwrite(file.bytes, 1, file.size, stream) != file.size || fclose(stream))
        abort();
}

int main(int argc, char **argv) {
    enum { SKIPPED = 77 };
    const uint64_t cases = argc > 1 ? strtoull(argv[1], NULL, 10) : 1000,
                   first = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    int counts[2][VERDICT_EQUAL + 1] = {0};
    if (!jpeg_kernels_for(SAMEPIX_BEST_ISA))
        return SKIPPED;
    for (uint64_t seed = first; seed < first + cases; seed++) {
        struct random random = {seed};
        struct file file = draw_file(&random);
        const bool is_sound = one_in(&random, 2);
        if (!is_sound)
            damage(&random, &file);
        struct trial trial = {.file = {file.bytes, file.size},
                              .row_step = one_in(&random, 6) ? random_from(&random, 2, 70) : 1,
                              .isa = one_in(&random, 5) ? SAMEPIX_SCALAR : SAMEPIX_BEST_ISA,
                              .helpers = one_in(&random, 4) ? random_from(&random, 1, 4) : 0,
                              .allow_truncated = one_in(&random, 2)};
        const uint64_t margins = one_in(&random, 2) ? random_bits(&random) : 0;
        memcpy(trial.margins, &margins, sizeof trial.margins);
        if (argc > 3)
            save(argv[3], seed, file);
        const enum verdict verdict = judge_jpeg(trial);
        free(file.bytes);
        if (verdict == VERDICT_WRONG || (is_sound && file.is_ordinary != (verdict == VERDICT_EQUAL))) {
            printf("seed %llu: %s\n", (unsigned long long)seed,
                   verdict ? "went to the wrong decoder" : "differs");
            return 1;
        }
        counts[is_sound][verdict]++;
    }
    printf("sound: %d equal, %d handed back; damaged: %d equal, %d handed back\n",
           counts[true][VERDICT_EQUAL], counts[true][VERDICT_HANDED_BACK], counts[false][VERDICT_EQUAL],
           counts[false][VERDICT_HANDED_BACK]);
    return !counts[false][VERDICT_EQUAL] || !counts[false][VERDICT_HANDED_BACK];
}
