#include "dataset/samples/embedding.h"

#include "codecs/tensor/npy.h"

bool embedding_from_array(struct fields *fields, enum embedding embedding, samepix_error *error) {
    struct source source = {0};
    struct npy_header header;
    fields->embedding = embedding;
    source_open_memory(&source, fields->image.data, fields->image.size);
    if (!npy_read_header(&source, &header, error) ||
        !npy_read_data(&source, &header, &fields->storage, &fields->values, error))
        return false;
    return (header.tensor.rank <= MAX_EMBEDDING_RANK && header.data_bytes) ||
           fail(error, SAMEPIX_BAD_INPUT, "the embedding is empty, or has more than %d axes",
                MAX_EMBEDDING_RANK);
}

bool embedding_encode(const struct recipe *recipe, samepix_type type, struct tensor *values,
                      enum format format, struct buffer *cast, struct buffer *encoded, samepix_error *error) {
    if (recipe_changes_geometry(recipe) || recipe_changes_values(recipe) ||
        (format != FORMAT_NPY && format != FORMAT_RAW))
        return fail(
            error, SAMEPIX_BAD_INPUT,
            "this is an embedding, not an image; it takes no size, colour or range, and is no picture");
    type = type ? type : recipe->branches[0].dtype ? recipe->branches[0].dtype : values->type;
    const size_t bytes = tensor_count(values) * type_size(type);
    if (type != values->type) {
        if (!buffer_reserve(cast, bytes, error))
            return false;
        tensor_convert(values, type, cast->data);
        values->type = type;
        values->data = cast->data;
    }
    return codec_of(format)->write_header(values, encoded, error) &&
           buffer_append(encoded, values->data, bytes, error);
}
