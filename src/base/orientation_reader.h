#ifndef BASE_ORIENTATION_READER_H
#define BASE_ORIENTATION_READER_H

/* Libraries look for the orientation in different places. The first is Pillow before release 13. */
enum orientation_reader { READER_PILLOW, READER_PILLOW_13, READER_OPENCV, READER_TORCHVISION, READER_COUNT };

#endif
