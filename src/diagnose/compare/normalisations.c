#include "diagnose/compare/normalisations.h"

const struct normalisation normalisations[NORMALISATIONS] = {
    {"ImageNet's mean and std", {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}},
    {"CLIP's mean and std", {0.48145466, 0.4578275, 0.40821073}, {0.26862954, 0.26130258, 0.27577711}},
    {"a mean and std of 0.5", {0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
    {"values from 0 to 1", {0, 0, 0}, {1, 1, 1}},
    {"values from 0 to 255", {0, 0, 0}, {1 / 255.0, 1 / 255.0, 1 / 255.0}},
};
