/* The releases that the settings of a job's state name. */
#ifndef RECIPE_RELEASES_STORED_H
#define RECIPE_RELEASES_STORED_H

#include "base/io/json.h"
#include "recipe/options.h"

/* Gives each bare library name, which samepix 1.0 and 1.1 stored, the release that it meant to them. Call it
 * on stored settings before they are compared. It changes none that a later release wrote. */
bool stored_settings_name_releases(json_t *settings, samepix_error *error);
/* For --resume, before options_finish(): unless --releases was given, bare names mean the stored releases,
 * and a model runs on the stored back end. A release that --like names still counts. */
bool options_take_stored_releases(struct options *options, json_t *settings, samepix_error *error);

#endif
