/* What TensorFlow's two dialects share. */
#ifndef ENGINE_DIALECTS_TF_H
#define ENGINE_DIALECTS_TF_H

#include "engine/dialects/dialect.h"

#define TF_PACKAGES                                                                                          \
    { "tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tf-nightly", "tf-nightly-cpu" }

extern const struct release tf_releases[];

samepix_window tf_fit_inside(struct extent image, struct extent frame, bool padded);

#endif
