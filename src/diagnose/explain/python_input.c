/* Decoding in Python. */
#include "diagnose/explain/python.h"

static bool may_turn(const struct python *python) {
    return python->resolved->heeds_tag;
}

static void load_array(struct python *python, const struct explanation *explanation) {
    const struct image *input = &explanation->input;
    python_import(python, IMPORT_NUMPY);
    python_line(python, "pixels = np.load(path%s.astype(%s)%s",
                input->rank == 4 ? ", mmap_mode=\"r\")[index]" : ")", python_type(input->picture.shape.type),
                input->rank == 2 ? "[..., None]"
                : input->planar  ? ".transpose(1, 2, 0)"
                                 : "");
}

static void load_deep_color(struct python *python) {
    const int32_t channels = python->picture.shape.channels;
    python_import(python, IMPORT_OPENCV);
    python_line(python,
                "pixels = cv2.imread(path, cv2.IMREAD_UNCHANGED)[..., [%s]]  # Pillow would drop to 8 bits",
                channels == 2   ? "0, 3"
                : channels == 3 ? "2, 1, 0"
                                : "2, 1, 0, 3");
    if (may_turn(python) && python->picture.orientation > 1)
        python->obstacle = "no library turns 16-bit colour upright; add --color rgb";
}

static void load_bands(struct python *python) {
    python_import(python, IMPORT_NUMPY);
    python_import(python, IMPORT_TIFFFILE);
    python_line(python, "with tifffile.TiffFile(path) as file:");
    python_line(python, "    page = file.pages.first");
    python_line(
        python,
        "    assert page.tags.valueof(274, 1) == 1, \"samepix turns this file, and tifffile does not\"");
    python_line(
        python,
        "    pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes[0] == \"S\" else page.asarray()");
    python_line(python, "pixels = np.atleast_3d(pixels)[..., :%d].astype(%s)", python->picture.shape.channels,
                python_type(python->picture.shape.type));
}

static void add_profile(struct python *python) {
    if (python->picture.model == MODEL_PALETTE)
        python->obstacle = "ImageCms does not convert a palette; leave out --to-srgb, or explain an RGB file";
    python_import(python, IMPORT_IO);
    python_import(python, IMPORT_IMAGE_CMS);
    python_line(python, "profile = image.info.get(\"icc_profile\") or b\"\"");
    python_line(python, "mode = image.mode if image.mode == \"CMYK\" else Image.getmodebase(image.mode)");
    python_line(python, "if profile[16:20] == {\"CMYK\": b\"CMYK\", \"L\": b\"GRAY\"}.get(mode, b\"RGB \"):");
    python_line(python, "    source, target = io.BytesIO(profile), ImageCms.createProfile(\"sRGB\")");
    python_line(
        python,
        "    colors = ImageCms.profileToProfile(image.convert(mode), source, target, outputMode=\"RGB\")");
    python_line(python, "    if image.has_transparency_data:");
    python_line(python, "        colors.putalpha(image.convert(\"RGBA\").getchannel(\"A\"))");
    python_line(python, "    image = colors");
}

static void add_draft(struct python *python) {
    const bool has_box = spec_has_box(&python->resize->method);
    const double *box = python->resize->step->resize.method.box;
    if (may_turn(python))
        python_line(python,
                    "width, height = image.size[::-1] if image.getexif().get(274, 1) > 4 else image.size");
    else
        python_line(python, "width, height = image.size");
    python_size(python);
    python->has_drafted = true;
    if (!has_box && !may_turn(python)) {
        python_line(python, "image.draft(None, size)");
        return;
    }
    if (has_box)
        python_list_line(python, "width, height = ", (const double[]){box[2] - box[0], box[3] - box[1]}, 2,
                         "");
    python_line(python, "zoom = max(size[0] / width, size[1] / height)");
    python_line(
        python,
        "shrink = next((s for s in (8, 4, 2) if s * zoom <= 1 and image.format in (\"JPEG\", \"MPO\")), 1)");
    python_line(python, "image.draft(None, (image.width // shrink, image.height // shrink))");
}

static void add_fast_dct(struct python *python, bool drafts) {
    if (drafts || python->picture.model == MODEL_CMYK)
        python->obstacle = "no library has the fast DCT together with --draft or CMYK";
    python_import(python, IMPORT_TENSORFLOW);
    python_line(python, "if image.format in (\"JPEG\", \"MPO\"):");
    python_line(python,
                "    decoded = tf.io.decode_jpeg(tf.io.read_file(path), dct_method=\"INTEGER_FAST\")");
    python_line(python,
                "    image.paste(Image.frombytes(image.mode, image.size, decoded.numpy().tobytes()))");
}

/* Only then can the decoder do a part of it. */
static bool resizes_first(const struct python *python) {
    const struct resolved_step *step = python->resolved->steps;
    while (step < python->resize && (step->type->does & PIXEL_BY_PIXEL || step_is_idle(step->step)) &&
           step->type != &region_type)
        step++;
    return step == python->resize && step_resamples(step->step);
}

static void load_with_pillow(struct python *python, const struct explanation *explanation) {
    const struct recipe *recipe = python->resolved->recipe;
    const bool drafts = recipe->draft && explanation_can_shrink(explanation) && resizes_first(python);
    python_import(python, IMPORT_PILLOW);
    if (recipe->decode.allow_truncated) {
        python_import(python, IMPORT_IMAGE_FILE);
        python_line(python, "ImageFile.LOAD_TRUNCATED_IMAGES = True");
    }
    python_line(python, "image = Image.open(path)%s",
                explanation->alpha_is_key                ? ".convert(\"RGBA\")"
                : python->picture.model == MODEL_BILEVEL ? ".convert(\"L\")"
                                                         : "");
    python->in_pillow = true;
    if (drafts)
        add_draft(python);
    if (recipe->decode.dct == DCT_FAST && explanation_has_dct(explanation))
        add_fast_dct(python, drafts);
    if (may_turn(python)) {
        python_import(python, IMPORT_IMAGE_OPS);
        python_line(python, "image = ImageOps.exif_transpose(image)");
    }
    if (codec_of(explanation->input_format)->holds_many_channels)
        python_line(
            python,
            "image = image.convert({\"LAB\": \"RGB\", \"PA\": \"RGBA\"}.get(image.mode, image.mode))");
    if (recipe->decode.to_srgb)
        add_profile(python);

    if (explanation->alpha_is_key && python->is_16_bit)
        python->obstacle = "Pillow misreads the transparent colour of a 16-bit PNG";
    if (explanation->alpha_is_key || (python->is_16_bit && python->picture.model == MODEL_GRAY_ALPHA))
        python_set_model(python, MODEL_RGBA);
    if (python->picture.model == MODEL_BILEVEL)
        python_set_model(python, MODEL_GRAY);
    /* Pillow opens 16-bit colour as 8-bit. */
    python->is_16_bit &= python->picture.model == MODEL_GRAY;
    python->picture.shape.type = python->is_16_bit ? SAMEPIX_U16 : SAMEPIX_U8;
    if (python->is_16_bit)
        python_use_array(python);
}

void python_load(struct python *python, const struct explanation *explanation) {
    const struct resolved *resolved = python->resolved;
    const struct picture *picture = &python->picture;
    const bool is_deep = picture->shape.type != SAMEPIX_U8;
    const bool is_narrowed =
        python->is_16_bit && (picture->model == MODEL_CMYK ||
                              (!model_is_gray(picture->model) && resolved_find(resolved, STEP_COLOR)));
    if (python->resolved->recipe->decode.to_srgb && is_deep)
        python->obstacle = "ImageCms converts only 8-bit images; add --color rgb";
    if (explanation_reads_array(explanation))
        load_array(python, explanation);
    else if (codec_of(explanation->input_format)->holds_many_channels &&
             (picture->model == MODEL_CHANNELS || (is_deep && !is_narrowed)))
        load_bands(python);
    else if (python->is_16_bit && python->picture.model != MODEL_GRAY && !resolved_find(resolved, STEP_COLOR))
        load_deep_color(python);
    else
        load_with_pillow(python, explanation);
}
